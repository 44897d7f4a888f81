"""A package, so that its Hindsight is stopped after its last test."""
