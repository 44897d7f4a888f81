"""Generative providers. A vault uses exactly one, or none, and never falls back to another."""
