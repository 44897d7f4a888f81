"""The client's side of backups: the library's methods, and pulling a copy."""
