"""The commands that recall, ask, query, derive and replay."""
