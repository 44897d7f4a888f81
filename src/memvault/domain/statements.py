"""What a vault signs and tells its clients about its history. Standard library only: the hook reads it too.

The Merkle tree has the shape and hashes of RFC 9162, so that other tools can check its proofs.
"""

import json
import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

EPOCH_PATTERN = "^([0-9a-f]{12})-([0-9a-f]{12})-([0-9]{1,20})$"


class Epoch(NamedTuple):
    """A mark of a vault's purges, restores and backups. Clients go through what they keep when it changes."""

    vault: str
    forgetting: str
    """Changes with each purge, restore, revocation and change of access."""
    backup: str

    def __str__(self) -> str:
        return "-".join(self)

    @classmethod
    def of(cls, text: str) -> "Epoch":
        """Strict, because an epoch becomes part of a file's name."""
        match = re.fullmatch(EPOCH_PATTERN, text)
        if match is None:
            raise ValueError("not an epoch")
        return cls(*match.groups())


def vault_mark(public_key: str) -> str:
    return public_key[:12]


def checkpoint_statement(size: int, root: str) -> bytes:
    return f"memvault checkpoint 1\n{size}\n{root}\n".encode()


def restoration_statement(backup: str, entries: int, at_micros: int) -> bytes:
    return f"memvault restoration 1\n{backup}\n{entries}\n{at_micros}\n".encode()


def root(leaves: Sequence[bytes]) -> bytes:
    if len(leaves) <= 1:
        return sha256(b"\0" + leaves[0] if leaves else b"").digest()
    split = _split(len(leaves))
    return _node(root(leaves[:split]), root(leaves[split:]))


def is_consistent(old_size: int, old_root: bytes, size: int, new_root: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 < old_size <= size:
        return old_size == 0 and not proof
    remaining = list(proof)

    def roots(start: int, end: int) -> tuple[bytes, bytes]:
        if old_size == end:
            shared = remaining.pop() if start else old_root
            return shared, shared
        middle, sibling = start + _split(end - start), remaining.pop()
        if old_size <= middle:
            old, new = roots(start, middle)
            return old, _node(new, sibling)
        old, new = roots(middle, end)
        return _node(sibling, old), _node(sibling, new)

    try:
        return roots(0, size) == (old_root, new_root) and not remaining
    except IndexError:
        return False


def _split(size: int) -> int:
    """The largest power of two below `size`."""
    return 1 << (size - 1).bit_length() - 1


def _node(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


def inclusion_proofs(leaves: Sequence[bytes], indexes: Iterable[int]) -> dict[int, list[bytes]]:
    """For each of these leaves, its siblings on the way up. One pass over the tree serves them all."""
    proofs: dict[int, list[bytes]] = {index: [] for index in indexes}
    level, height = [root([leaf]) for leaf in leaves], 0
    while len(level) > 1:
        for index, proof in proofs.items():
            sibling = (index >> height) ^ 1
            proof += level[sibling : sibling + 1]
        unpaired = level[len(level) & ~1 :]
        level, height = [*map(_node, level[::2], level[1::2]), *unpaired], height + 1
    return proofs


def is_included(leaf: bytes, index: int, size: int, tree_root: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 <= index < size:
        return False
    node, last, remaining = root([leaf]), size - 1, list(reversed(proof))
    while last:
        if index ^ 1 <= last:
            if not remaining:
                return False
            node = _node(remaining.pop(), node) if index % 2 else _node(node, remaining.pop())
        index, last = index // 2, last // 2
    return node == tree_root and not remaining


def canonical_json(document: object) -> bytes:
    """The one spelling of a document that is signed or hashed. Stored signatures depend on it."""
    return json.dumps(document, sort_keys=True, separators=(",", ":")).encode()
