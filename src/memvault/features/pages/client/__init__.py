"""The library's methods for pages, and the migration of an Obsidian vault on this machine."""
