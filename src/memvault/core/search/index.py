"""Keeping each workspace's corpus at the head of the ledger."""

import logging
import shutil
import threading
from collections.abc import Iterator
from itertools import islice

from memvault.core.search.corpus import Corpus
from memvault.core.search.segment import FOLLOWED_KINDS, Segment
from memvault.core.search.segment_files import SegmentFiles, index_directory
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.domain.ids import IdKind, id_from_number
from memvault.models.catalogue import MULTILINGUAL_VERSION
from memvault.store.store import Store
from memvault.text.secrets.finding import RULES_VERSION
from memvault.text.terms import TERMS_VERSION

LAYOUT_VERSION = 5
BATCH_ENTRIES = 2_000
SAVED_SIZE_MIN = 128
"""A smaller tail is quicker to replay from the ledger than to save after every write."""
MERGED_SIZE_MAX = 65_536
"""Bounds the pause and the memory of one merge."""

logger = logging.getLogger(__name__)


class SearchIndex:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._corpora: dict[str, tuple[str, Corpus]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def corpus(self, workspace: str, model: str | None) -> Corpus:
        """Everything written so far, with the vectors of `model`."""
        head = self._store.ledger.last_position(workspace)
        # Catching up can meet damage, which changes the recipe.
        while (corpus := self._held(workspace, self._recipe(model))).through < head:
            with self._locks.setdefault(workspace, threading.Lock()):
                recipe = self._recipe(model)
                if (corpus := self._held(workspace, recipe)).through < head:
                    self._corpora[workspace] = recipe, self._catch_up(corpus, workspace, model, recipe, head)
        return corpus

    def discard(self) -> None:
        self._corpora.clear()
        shutil.rmtree(index_directory(self._store), ignore_errors=True)

    def _recipe(self, model: str | None) -> str:
        return (
            f"{LAYOUT_VERSION} {TERMS_VERSION} {RULES_VERSION} {model}{self._store.damage.findings().stamp}"
        )

    def _held(self, workspace: str, recipe: str) -> Corpus:
        held = self._corpora.get(workspace)
        return held[1] if held and held[0] == recipe else Corpus()

    def _catch_up(self, corpus: Corpus, workspace: str, model: str | None, recipe: str, head: int) -> Corpus:
        files = SegmentFiles(self._store, workspace, recipe)
        if corpus.through < files.last_purge:
            corpus = Corpus()
        new = [] if corpus.segments else files.load(after=0)
        segments = [*corpus.segments, *new]
        for segment in self._replay(workspace, model, segments[-1].through if segments else 0, head):
            new.append(segment.without_search_data())
            _push(segments, segment)
        if self._has_loose_ends(corpus, new):
            self._store.damage.survey()
        if recipe != self._recipe(model):
            return Corpus()
        last_worth_saving = max((i for i, s in enumerate(segments) if s.size >= SAVED_SIZE_MIN), default=-1)
        try:
            files.save(segments[: last_worth_saving + 1])
        except OSError as error:  # A full disk must not stop recall.
            logger.warning("The search index could not be saved: %s", error.strerror)
        return corpus.extended(new, segments)

    def _has_loose_ends(self, corpus: Corpus, new: list[Segment]) -> bool:
        """A damaged column can hide an entry from the replay. What refers to that entry gives it away."""
        sources = (id_from_number(IdKind.SOURCE, int(each)) for each in corpus.unknown_sources(new))
        return corpus.lacks_versions(new) or not all(map(self._store.keyring.was_destroyed, sources))

    def _replay(self, workspace: str, model: str | None, after: int, head: int) -> Iterator[Segment]:
        entries = self._store.ledger.follow(FOLLOWED_KINDS, workspace, after, head)
        while after < head:
            batch = list(islice(entries, BATCH_ENTRIES))
            through = batch[-1].position if len(batch) == BATCH_ENTRIES else head
            yield Segment.of(batch, after, through, model)
            after = through


@per_vault
def index_of(vault: OpenVault) -> SearchIndex:
    return SearchIndex(vault.store)


def corpus_of(vault: OpenVault, workspace: str) -> Corpus:
    model = MULTILINGUAL_VERSION if vault.is_multilingual(workspace) else vault.vector_model()
    return index_of(vault).corpus(workspace, model)


def _push(segments: list[Segment], segment: Segment) -> None:
    """Merge neighbours of like size, so that there are few segments and each row is merged few times."""
    while segments and segments[-1].size <= min(2 * segment.size + 1, MERGED_SIZE_MAX - segment.size):
        segment = segments.pop().followed_by(segment)
    segments.append(segment)
