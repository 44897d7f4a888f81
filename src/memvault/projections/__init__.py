"""State that follows the ledger and can be rebuilt from it."""
