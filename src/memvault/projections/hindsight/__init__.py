"""A copy of what may be recalled, kept in Hindsight."""
