"""Long-term memory for AI agents that can prove every answer."""
