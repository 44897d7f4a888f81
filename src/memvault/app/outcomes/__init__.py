"""Learning from outcomes: episodes, usefulness, and what is consolidated and derived from memory."""
