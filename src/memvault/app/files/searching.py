"""Searching files by meaning: recall's gate and ranking, over the passages under one path."""

from collections.abc import Mapping, Sequence

import numpy as np

from memvault.app.dispatch import handles
from memvault.app.files.tree import Tree, state_of
from memvault.app.query_models import no_vector, query_models
from memvault.app.sieve import Sieve
from memvault.app.vault import OpenVault
from memvault.app.viewing import open_viewer
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.ids import id_number
from memvault.domain.memory import Memory
from memvault.domain.paths import PROFILE, plain_path
from memvault.domain.prose import stems
from memvault.projections.search.evidence import EmbedQuery
from memvault.projections.search.gate import Allowed
from memvault.projections.search.ranking import rank
from memvault.protocol.files import SEARCH_FILES, Match, Matches, SearchFilesRequest

LINES_EMBEDDED_MAX = 40


@handles(SEARCH_FILES)
def search_files(vault: OpenVault, caller: Caller, request: SearchFilesRequest) -> Matches:
    tree, path = Tree(vault, caller.contract, request.workspace), plain_path(request.path)
    files = [] if path == PROFILE else tree.files_at(path)
    paths = {file.subject: state_of(file).path for file in files if state_of(file).is_memory}
    if not paths:
        return Matches(matches=(), notices=(f"No file at {path} is memory, and only those are searched.",))
    viewer = open_viewer(vault, tree.contract, request.workspace)
    claims = vault.claims.of(tree.workspace).claims
    allowed = _passages_of(viewer.gate.allow(viewer.position, viewer.as_of), list(paths), list(claims))
    models = query_models(vault, [request.workspace], embeds=True, reranks=False)
    embed, statuses = models.embed.get(request.workspace, no_vector), tree.contract.checks_of(None).statuses
    sieve = Sieve(viewer, statuses, has_folds=False)  # A duplicate in another file is a match of its own.
    ranking = sieve.ranked(
        allowed, request.limit, lambda among, count: rank(among, request.query, embed, count)
    )
    found = ((vault.ledger.at(Memory, hit.position), hit.score) for hit in ranking.hits)
    matches = [_match(entry, score, paths, request.query, embed) for entry, score in found if entry]
    vault.store.reads.add(caller.id, {match.memory_id for match in matches}, vault.clock())
    return Matches(matches=tuple(matches), notices=tuple(models.notices))


def _match(
    entry: Entry[Memory], score: float, paths: Mapping[str, str], query: str, embed: EmbedQuery
) -> Match:
    evidence, lines = entry.record.evidence[0], entry.record.text.split("\n")
    locator, nearest = evidence.locator, _nearest_line(lines, query, embed)
    return Match(
        path=paths[evidence.source],
        line=min(locator.lines[0] + nearest, locator.lines[1]) if locator.lines else locator.page or 1,
        text=lines[nearest],
        passage=entry.record.text,
        locator=locator,
        memory_id=entry.subject,
        score=score,
    )


def _passages_of(allowed: Allowed, sources: Sequence[str], claims: Sequence[str]) -> Allowed:
    if not allowed.count:
        return allowed
    memories = allowed.corpus.memories
    of_sources = np.isin(memories.source, np.array(list(map(id_number, sources)), np.uint64))
    is_claim = np.isin(memories.memory, np.array(list(map(id_number, claims)), np.uint64))
    return allowed.only(memories.position[of_sources & ~is_claim].tolist())


def _nearest_line(lines: Sequence[str], query: str, embed: EmbedQuery) -> int:
    """By meaning. Without a model, or among too many lines, by the words that they share."""
    filled, asked = [index for index, line in enumerate(lines) if line.strip()], embed(query)
    if asked is None or not 1 < len(filled) <= LINES_EMBEDDED_MAX:
        return max(filled, key=lambda index: len(stems(query) & stems(lines[index])))
    return max(filled, key=lambda index: _direction(asked) @ _direction(embed(lines[index]) or asked))


def _direction(vector: bytes) -> np.ndarray:
    values = np.frombuffer(vector, np.int8).astype(np.float32)
    return values / max(float(np.linalg.norm(values)), 1.0)
