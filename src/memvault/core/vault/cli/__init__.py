"""The commands that tend the vault itself."""
