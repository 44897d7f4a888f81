"""The Markdown vault: which pages there are, what they say, and what an edit of one means."""
