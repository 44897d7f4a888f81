"""Proofs: what the vault signs, so that others need not take its word.

A *checkpoint* is the signed Merkle root of the ledger. It holds no content, and a later one proves that the
ledger has only grown. A *proof* is a bundle of one answer, the entries that it rests on and their paths to
a checkpoint (`proving`). `checking` needs only that bundle and the public key: no vault, server or model. A
bundle holds no file with a secret or a revoked part.
"""
