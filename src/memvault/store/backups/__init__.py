"""Backup folders: writing, checking, pruning and restoring them."""
