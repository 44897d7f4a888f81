"""The journal: roll-ups of what happened, discovery notes and injected thoughts."""
