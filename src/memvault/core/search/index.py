"""Keeping each workspace's corpus at the head of the ledger, and its segments sealed on disk.

A saved segment may vanish or be wrong at any time, since the ledger can give it again.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memvault.core.search.corpus import Corpus
from memvault.core.search.gate import Gate
from memvault.core.search.segment import FOLLOWED_KINDS, Segment
from memvault.core.vault.api import (
    REBUILD,
    RebuildReply,
)
from memvault.core.vault.dispatch import handles
from memvault.core.vault.projections import projections
from memvault.core.vault.state import Changes, Follower, discard_followers
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.disk import replace_file
from memvault.domain.contract import OWNER_CONTRACT, Caller
from memvault.domain.entry import IdKind, id_from_number
from memvault.domain.forgetting import Purge
from memvault.domain.operation import Request
from memvault.models.catalogue import MULTILINGUAL_VERSION
from memvault.store.sealing import BrokenSeal
from memvault.store.store import Store
from memvault.text.secrets.finding import RULES_VERSION
from memvault.text.terms import TERMS_VERSION

LAYOUT_VERSION = 7
BATCH_ENTRIES = 2_000
SAVED_SIZE_MIN = 128
"""A smaller tail is quicker to replay from the ledger than to save after every write."""
MERGED_SIZE_MAX = 65_536
"""Bounds the pause and the memory of one merge."""

_NAME = re.compile(r"(\d+)-(\d+)\.segment")

logger = logging.getLogger(__name__)


def corpus_of(vault: OpenVault, workspace: str) -> Corpus:
    """All that has been written so far. Call outside a write, since segments may be saved."""
    return corpus_with(vault, workspace, vector_model_of(vault, workspace))


def vector_model_of(vault: OpenVault, workspace: str) -> str | None:
    """The version of the embedder whose vectors the workspace is searched by."""
    return MULTILINGUAL_VERSION if vault.is_multilingual(workspace) else vault.vector_model()


def _catch_up(corpus: Corpus, changes: Changes) -> Corpus:
    if not changes.has_any(*FOLLOWED_KINDS):
        return corpus
    store = changes.store
    recipe = f"{LAYOUT_VERSION} {TERMS_VERSION} {RULES_VERSION} {changes.version}{changes.damage}"
    files = SegmentFiles(store, changes.workspace, recipe)
    if corpus.through < files.last_purge:  # It came after the follower looked, and the key is a new one.
        corpus = Corpus()
    new = [] if corpus.segments else files.load(after=0)
    segments = [*corpus.segments, *new]
    for segment in _replay(changes, after=segments[-1].through if segments else 0):
        new.append(segment.without_search_data())
        _push(segments, segment)
    if _has_loose_ends(store, corpus, new):
        store.damage.survey()
    if store.damage.findings().stamp != changes.damage:
        return Corpus()  # The follower starts again.
    last_worth_saving = max((i for i, s in enumerate(segments) if s.size >= SAVED_SIZE_MIN), default=-1)
    try:
        files.save(segments[: last_worth_saving + 1])
    except OSError as error:  # A full disk must not stop recall.
        logger.warning("The search index could not be saved: %s", error.strerror)
    return corpus.extended(new, segments)


corpus_with = Follower(Corpus(), _catch_up)
"""As `corpus_of`, for a caller that has looked up the model already."""


def _replay(changes: Changes, after: int) -> Iterator[Segment]:
    entries = changes.store.ledger.follow(FOLLOWED_KINDS, changes.workspace, after, changes.through)
    while after < changes.through:
        batch = list(islice(entries, BATCH_ENTRIES))
        through = batch[-1].position if len(batch) == BATCH_ENTRIES else changes.through
        yield Segment.of(batch, after, through, changes.version)
        after = through


def _push(segments: list[Segment], segment: Segment) -> None:
    """Merge neighbours of like size, so that there are few segments and each row is merged few times."""
    while segments and segments[-1].size <= min(2 * segment.size + 1, MERGED_SIZE_MAX - segment.size):
        segment = segments.pop().followed_by(segment)
    segments.append(segment)


def _has_loose_ends(store: Store, corpus: Corpus, new: Sequence[Segment]) -> bool:
    """A damaged column can hide an entry from the replay. What refers to that entry gives it away."""
    sources = (id_from_number(IdKind.SOURCE, int(each)) for each in corpus.unknown_sources(new))
    return corpus.lacks_versions(new) or not all(map(store.keyring.was_destroyed, sources))


class SegmentFiles:
    """One workspace's saved segments. Those of another recipe, or from before a purge, do not open."""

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


def recallable_count(vault: OpenVault, workspace: str) -> int:
    position, now = vault.ledger.head().position, vault.ledger.now()
    return Gate(corpus_of(vault, workspace), OWNER_CONTRACT).allow(position, now).count


@handles(REBUILD)
def rebuild(vault: OpenVault, caller: Caller, request: Request) -> RebuildReply:
    """Throws every projection away. They are made again from the ledger, with no parser or model."""
    discard_followers(vault)
    for projection in projections():
        projection.discard(vault)
    counts = [recallable_count(vault, workspace) for workspace in workspace_names(vault)]
    return RebuildReply(workspaces=len(counts), memories=sum(counts))
