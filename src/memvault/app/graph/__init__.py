"""The temporal graph."""
