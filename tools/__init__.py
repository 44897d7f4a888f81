"""What keeps the repository in order. None of it is in the wheel."""
