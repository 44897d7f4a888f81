"""Finding and masking secrets. Standard library only, since the hook imports it."""
