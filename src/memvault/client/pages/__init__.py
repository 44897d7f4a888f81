"""Pages on the owner's machine: bringing an Obsidian vault in, and the export beside the pages."""
