"""The Markdown vault: its format, its names, and keeping a folder of it in step."""

ELSEWHERE_MARKER = "pages elsewhere"
"""Set once a folder outside the home has been synced."""
