"""Putting one question to several engines, and merging what they propose."""
