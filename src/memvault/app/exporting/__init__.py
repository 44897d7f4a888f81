"""Giving a vault out in plain form, and filling an empty one from that."""
