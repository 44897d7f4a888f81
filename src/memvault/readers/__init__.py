"""Bytes to located passages, one module per format."""
