"""The features, one folder each. They call the core, and register with it in their `feature.py`."""
