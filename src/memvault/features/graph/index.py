"""Keeping each workspace's graph at the head of the ledger, from a cursor that is saved with its edges."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any

import safetensors.numpy

from memvault.core.search.index import index_directory, index_subject
from memvault.disk import replace_file
from memvault.domain.entry import Entry, Record
from memvault.domain.names import Ruling, RulingKind, RulingState, Vocabulary
from memvault.features.graph.edges import FOLLOWED_KINDS, Edges, Graph, Notes, Numbering, enrich
from memvault.store.sealing import BrokenSeal, Key
from memvault.store.store import Store
from memvault.text.secrets.finding import RULES_VERSION

LAYOUT_VERSION = 3
BATCH_ENTRIES = 5_000
UNSAVED_ENTRIES_MAX = 512
"""A shorter tail is quicker to read from the ledger again than to save after every write."""

_NAMING = (RulingKind.SUBJECT_ALIAS, RulingKind.SPLIT)
_TABLES: dict[str, Any] = {"edges": Edges, "notes": Notes}

Pacing = Callable[[Iterable[Entry[Record]]], Iterator[Entry[Record]]]
"""Lets a long backlog be worked through without slowing questions."""

logger = logging.getLogger(__name__)


class GraphIndex:
    def __init__(self, store: Store, giving_way: Pacing = iter) -> None:
        self._store = store
        self._giving_way = giving_way
        self._graphs: dict[str, Graph] = {}
        self._stamps: dict[str, str] = {}
        self._locks: dict[str, threading.Lock] = {}

    def of(self, workspace: str) -> Graph:
        """Call outside a write, which could still be rolled back."""
        head = self._store.ledger.last_position(workspace)
        if not head:
            return Graph(Numbering(Key.generate()))
        with self._locks.setdefault(workspace, threading.Lock()):
            graph = self._graphs.get(workspace)
            while graph is None or graph.through < head or self._stamps[workspace] != self._stamp():
                self._stamps[workspace] = self._stamp()  # Catching up can meet damage, and change it.
                graph = self._graphs[workspace] = self._catch_up(graph, workspace, head)
            return graph

    def discard(self, workspace: str) -> None:
        self._graphs.pop(workspace, None)
        for path in self._saved(workspace).values():
            path.unlink(missing_ok=True)

    def mark(self, graph: Graph, position: int) -> str:
        """Equal for two graphs only if their edges up to `position` are, whatever was restored or purged."""
        chain_hash = self._store.ledger.head(position).hash.hex()
        return graph.numbering.key.fingerprint("mark", graph.recipe, chain_hash).hex()

    def _stamp(self) -> str:
        return self._store.damage.findings().stamp

    def _catch_up(self, graph: Graph | None, workspace: str, head: int) -> Graph:
        ledger = self._store.ledger
        # Read after the head, so that nothing that a purge removed is numbered with the key that follows it.
        key = self._store.keyring.disposable(index_subject(workspace))
        rulings = [entry.record for entry in ledger.current(Ruling, workspace, head)]
        naming = (each for each in rulings if each.kind in _NAMING and each.state is RulingState.RATIFIED)
        versions = f"{LAYOUT_VERSION} {RULES_VERSION}{self._stamps[workspace]}"
        recipe = key.fingerprint(versions, *(each.model_dump_json() for each in naming)).hex()
        if graph is None or graph.recipe != recipe:
            graph = self._load(workspace, Graph(Numbering(key), recipe))
        entries, vocabulary = (
            ledger.follow(FOLLOWED_KINDS, workspace, graph.through, head),
            Vocabulary(rulings),
        )
        paced = self._giving_way if head - graph.through > BATCH_ENTRIES else iter
        while graph.through < head:  # Saved as it goes, since a command may end before it does.
            batch = list(paced(islice(entries, BATCH_ENTRIES)))
            through = batch[-1].position if len(batch) == BATCH_ENTRIES else head
            graph = graph.extended(*enrich(ledger, paced(batch), graph.numbering, vocabulary), through)
            try:
                self._save(workspace, graph)
            except OSError as error:  # A full disk must not stop a query.
                logger.warning("The graph could not be saved: %s", error.strerror)
        return graph

    def _load(self, workspace: str, empty: Graph) -> Graph:
        for through, path in sorted(self._saved(workspace).items(), reverse=True):
            with suppress(FileNotFoundError, BrokenSeal):
                plain = empty.numbering.key.unseal(path.read_bytes(), self.mark(empty, through))
                arrays = safetensors.numpy.load(plain)
                edges, notes = (
                    kind(*(arrays[f"{name}.{column.name}"] for column in fields(kind)))
                    for name, kind in _TABLES.items()
                )
                return empty.extended(edges, notes, through)
            path.unlink(missing_ok=True)
        return empty

    def _save(self, workspace: str, graph: Graph) -> None:
        saved = self._saved(workspace)
        if graph.through - max(saved, default=0) <= UNSAVED_ENTRIES_MAX:
            return
        arrays = {
            f"{table}.{name}": array
            for table in _TABLES
            for name, array in vars(getattr(graph, table)).items()
        }
        sealed = graph.numbering.key.seal(safetensors.numpy.save(arrays), self.mark(graph, graph.through))
        replace_file(
            index_directory(self._store) / workspace / f"{graph.through}.graph", sealed, durable=False
        )
        for path in saved.values():
            path.unlink(missing_ok=True)

    def _saved(self, workspace: str) -> dict[int, Path]:
        paths = (index_directory(self._store) / workspace).glob("*.graph")
        return {int(path.stem): path for path in paths if path.stem.isdecimal()}
