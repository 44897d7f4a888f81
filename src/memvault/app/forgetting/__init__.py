"""Forgetting: revoking, purging and holds."""
