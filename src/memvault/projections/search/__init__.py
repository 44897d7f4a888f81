"""The local search index: sealed array segments, and the gate over them."""
