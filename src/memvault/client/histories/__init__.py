"""Past conversations, from the files that agents and chat services keep."""
