"""Sealed segments on disk. Any of them may vanish or be wrong: the ledger can give it again."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memvault.core.search.segment import Segment
from memvault.disk import replace_file
from memvault.domain.forgetting import Purge
from memvault.store.sealing import BrokenSeal
from memvault.store.store import Store

_NAME = re.compile(r"(\d+)-(\d+)\.segment")


class SegmentFiles:
    def __init__(self, store: Store, workspace: str, recipe: str) -> None:
        self._directory = index_directory(store) / workspace
        self._ledger = store.ledger
        self._key = store.keyring.disposable(index_subject(workspace))
        self._recipe = recipe
        # Read after the key, so that what is saved under a new key never holds what a purge removed.
        self.last_purge = store.ledger.last_of_kind(Purge, workspace)

    def load(self, after: int) -> list[Segment]:
        """The longest unbroken run of saved segments from `after`."""
        segments: list[Segment] = []
        for (start, through), path in sorted(
            self._saved().items(), key=lambda item: (item[0][0], -item[0][1])
        ):
            if start == after and (segment := self._open(path, start, through)):
                segments.append(segment)
                after = through
        return segments

    def save(self, segments: Sequence[Segment]) -> None:
        """Write those that are not on disk, then remove the files that they replace."""
        if not segments:
            return
        saved = self._saved()
        for segment in segments:
            if saved.pop((segment.after, segment.through), None) is None:
                sealed = self._key.seal(segment.to_bytes(), self._identity(segment.after, segment.through))
                replace_file(
                    self._directory / f"{segment.after}-{segment.through}.segment", sealed, durable=False
                )
        for (_, through), path in saved.items():
            if through <= segments[-1].through:
                path.unlink(missing_ok=True)

    def _saved(self) -> dict[tuple[int, int], Path]:
        names = ((_NAME.fullmatch(path.name), path) for path in self._directory.glob("*.segment"))
        return {(int(match[1]), int(match[2])): path for match, path in names if match}

    def _open(self, path: Path, after: int, through: int) -> Segment | None:
        with suppress(FileNotFoundError, BrokenSeal):
            plain = self._key.unseal(path.read_bytes(), self._identity(after, through))
            return Segment.from_bytes(plain, after, through)
        path.unlink(missing_ok=True)
        return None

    def _identity(self, after: int, through: int) -> str:
        # With the chain's hash in it, a segment opens only beside the ledger that it was made from.
        chain_hash = self._ledger.head(through).hash.hex()
        return f"segment {after} {through} {self._recipe} {self.last_purge} {chain_hash}"


def index_directory(store: Store) -> Path:
    return store.directory / "index"


def index_subject(workspace: str) -> str:
    """The name of the segments' key, which every purge in the workspace destroys."""
    return f"index {workspace}"
