"""Agents' sessions: capturing them, remembering what was said, and giving context back."""
