"""The `memvault` command."""
