"""The temporal graph: keyed numbers that lead to ledger entries, and the walks over them."""
