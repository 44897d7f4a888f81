"""Jobs that run in other processes."""
