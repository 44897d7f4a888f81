"""The ledger as a client sees it from outside: its Merkle tree, and its turning points."""

import json
import threading
from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import count
from typing import NamedTuple

from memvault.domain import statements as merkle
from memvault.domain.entry import Record
from memvault.store.chain import GENESIS_HASH
from memvault.store.database import Database

_HASH_BYTES = 32


class GrowingTree:
    """The Merkle tree of `statements`. It keeps the hash of every complete subtree, to hash none twice."""

    def __init__(self) -> None:
        self._levels = [bytearray()]
        """Level `n` holds the roots of the subtrees of `2**n` leaves, end to end."""

    @property
    def size(self) -> int:
        return len(self._levels[0]) // _HASH_BYTES

    def extend(self, leaves: Iterable[bytes]) -> None:
        self._levels[0] += b"".join(merkle.root([leaf]) for leaf in leaves)
        for height in count(1):
            if self.size >> height == 0:
                return
            if height == len(self._levels):
                self._levels.append(bytearray())
            below, level = self._levels[height - 1], self._levels[height]
            for index in range(len(level) // _HASH_BYTES, self.size >> height):
                level += _node(below[2 * index * _HASH_BYTES : 2 * (index + 1) * _HASH_BYTES])

    def root(self) -> bytes:
        return self._root(0, self.size) if self.size else merkle.root([])

    def consistency_proof(self, old_size: int) -> list[bytes]:
        """The old tree's last complete subtree, then its siblings on the way up."""
        if not 0 < old_size < self.size:
            return []
        width = old_size & -old_size
        start = old_size - width
        proof = [self._root(start, old_size)] if start else []
        while width < self.size:
            sibling = start ^ width
            if sibling < self.size:
                proof.append(self._root(sibling, min(sibling + width, self.size)))
            start, width = start & ~width, 2 * width
        return proof

    def _root(self, start: int, end: int) -> bytes:
        height = (end - start).bit_length() - 1
        offset, middle = (start >> height) * _HASH_BYTES, start + (1 << height)
        complete = bytes(self._levels[height][offset : offset + _HASH_BYTES])
        return complete if middle == end else _node(complete + self._root(middle, end))


def _node(children: bytes | bytearray) -> bytes:
    return sha256(b"\1" + children).digest()


class TreeHead(NamedTuple):
    """The tree's size and root, with the proof that it grew from an earlier size."""

    size: int
    root: bytes
    consistency: list[bytes]


class LedgerOutline:
    """The ledger's hashes, which tell nothing of its content."""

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
        sql = """SELECT hash FROM entries WHERE position =
            (SELECT max(position) FROM entries WHERE kind IN (SELECT value FROM json_each(?)))"""
        return self._database.value(sql, (json.dumps([kind.entry_kind for kind in kinds]),)) or GENESIS_HASH

    def _hash_at(self, position: int) -> bytes:
        sql = "SELECT hash FROM entries WHERE position = ?"
        return self._database.value(sql, (position,)) or GENESIS_HASH
