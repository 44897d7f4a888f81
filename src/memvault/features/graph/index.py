"""Keeping each workspace's graph at the head of the ledger, and sealed on disk beside the search index."""

import logging
from contextlib import suppress
from dataclasses import fields
from itertools import islice
from pathlib import Path
from typing import Any

import safetensors.numpy

from memvault.core.search.index import index_directory, index_subject
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.disk import replace_file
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

logger = logging.getLogger(__name__)


def _catch_up(graph: Graph, changes: Changes) -> Graph:
    store, ledger, workspace, head = changes.store, changes.store.ledger, changes.workspace, changes.through
    # Read after the head, so that nothing that a purge removed is numbered with the key that follows it.
    key = store.keyring.disposable(index_subject(workspace))
    rulings = [entry.record for entry in ledger.current(Ruling, workspace, head)]
    naming = (each for each in rulings if each.kind in _NAMING and each.state is RulingState.RATIFIED)
    versions = f"{LAYOUT_VERSION} {RULES_VERSION}{changes.damage}"
    recipe = key.fingerprint(versions, *(each.model_dump_json() for each in naming)).hex()
    if graph.recipe != recipe:
        graph = _load(store, workspace, Graph(Numbering(key), recipe))
    entries, vocabulary = ledger.follow(FOLLOWED_KINDS, workspace, graph.through, head), Vocabulary(rulings)
    paced = changes.giving_way if head - graph.through > BATCH_ENTRIES else iter
    while graph.through < head:  # Saved as it goes, since a command may end before it does.
        batch = list(paced(islice(entries, BATCH_ENTRIES)))
        through = batch[-1].position if len(batch) == BATCH_ENTRIES else head
        graph = graph.extended(*enrich(ledger, paced(batch), graph.numbering, vocabulary), through)
        try:
            _save(store, workspace, graph)
        except OSError as error:  # A full disk must not stop a query.
            logger.warning("The graph could not be saved: %s", error.strerror)
    return graph


graph_in = Follower(Graph(Numbering(Key.generate())), _catch_up)
"""Call it outside a write, since the graph may be saved."""


def discard_graphs(vault: OpenVault) -> None:
    for workspace in workspace_names(vault):
        graph_in.discard(vault, workspace)
        for path in _saved(vault.store, workspace).values():
            path.unlink(missing_ok=True)


def mark_of(store: Store, graph: Graph, position: int) -> str:
    """Equal for two graphs only if their edges up to `position` are, whatever was restored or purged."""
    chain_hash = store.ledger.head(position).hash.hex()
    return graph.numbering.key.fingerprint("mark", graph.recipe, chain_hash).hex()


def _load(store: Store, workspace: str, empty: Graph) -> Graph:
    for through, path in sorted(_saved(store, workspace).items(), reverse=True):
        with suppress(FileNotFoundError, BrokenSeal):
            plain = empty.numbering.key.unseal(path.read_bytes(), mark_of(store, empty, through))
            arrays = safetensors.numpy.load(plain)
            edges, notes = (
                kind(*(arrays[f"{name}.{column.name}"] for column in fields(kind)))
                for name, kind in _TABLES.items()
            )
            return empty.extended(edges, notes, through)
        path.unlink(missing_ok=True)
    return empty


def _save(store: Store, workspace: str, graph: Graph) -> None:
    saved = _saved(store, workspace)
    if graph.through - max(saved, default=0) <= UNSAVED_ENTRIES_MAX:
        return
    arrays = {
        f"{each}.{name}": array for each in _TABLES for name, array in vars(getattr(graph, each)).items()
    }
    sealed = graph.numbering.key.seal(safetensors.numpy.save(arrays), mark_of(store, graph, graph.through))
    replace_file(index_directory(store) / workspace / f"{graph.through}.graph", sealed, durable=False)
    for path in saved.values():
        path.unlink(missing_ok=True)


def _saved(store: Store, workspace: str) -> dict[int, Path]:
    paths = (index_directory(store) / workspace).glob("*.graph")
    return {int(path.stem): path for path in paths if path.stem.isdecimal()}
