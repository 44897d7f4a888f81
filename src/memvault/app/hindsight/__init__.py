"""Hindsight, as a second recall engine."""
