"""What a conversation adds to the search index: how much each memory weighs."""
