"""The Markdown vault: its format, its names, and keeping a folder of it in step."""

REVOKED_MARKER = "last revocation"
"""It changes when something is revoked, of which no folder of pages may keep a copy."""
ELSEWHERE_MARKER = "pages elsewhere"
"""Set once a folder outside the home has been synced."""
