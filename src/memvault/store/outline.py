"""The ledger as a client sees it from outside: its Merkle tree, and its turning points."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

from memvault.domain.entry import Record
from memvault.domain.growing_tree import GrowingTree
from memvault.store.chain import GENESIS_HASH
from memvault.store.database import Database


class TreeHead(NamedTuple):
    size: int
    root: bytes
    consistency: list[bytes]


class Outline:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._growing = threading.Lock()
        self._tree, self._last_leaf = GrowingTree(), GENESIS_HASH

    def tree_head(self, since_size: int) -> TreeHead:
        """Hashes only the entries that are new since the last call."""
        with self._growing:
            if self._hash_at(self._tree.size) != self._last_leaf:  # The file was changed under us.
                self._tree, self._last_leaf = GrowingTree(), GENESIS_HASH
            sql = "SELECT hash FROM entries WHERE position > ? ORDER BY position"
            if leaves := [leaf for (leaf,) in self._database.execute(sql, (self._tree.size,))]:
                self._tree.extend(leaves)
                self._last_leaf = leaves[-1]
            return TreeHead(self._tree.size, self._tree.root(), self._tree.consistency_proof(since_size))

    def hash_of_last(self, kinds: Sequence[type[Record]]) -> bytes:
        """Of the newest entry of these kinds, in any workspace."""
        sql = "SELECT max(position) FROM entries WHERE kind = ?"
        return self._hash_at(max(self._database.value(sql, (kind.entry_kind,)) or 0 for kind in kinds))

    def _hash_at(self, position: int) -> bytes:
        sql = "SELECT hash FROM entries WHERE position = ?"
        return self._database.value(sql, (position,)) or GENESIS_HASH
