"""The hook, its spool and project identity. Standard library and `cryptography` only."""
