"""The values that several capabilities share, and every kind of record that the ledger stores.

A **value** is frozen, and a **record** is a value with an `entry_kind`. Kinds and their fields are stored, so
they never change their names, and a new field has a default. Nothing here does I/O. A rule that only one
capability uses lives in that capability. `agents`, `statements`, `captions`, `classification` and `engines`
need only the standard library, since the hook and the quickest commands load them.
"""
