"""Local models and the files they load."""
