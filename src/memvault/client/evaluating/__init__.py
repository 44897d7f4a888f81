"""Scoring recall on questions whose evidence is known."""
