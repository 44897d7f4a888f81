"""The models that a query runs with, their versions for its receipt, and notices of those lacking."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from memvault.core.search.ranking import Rerank
from memvault.core.search.signals import EmbedQuery
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.errors import Unavailable

if TYPE_CHECKING:
    from memvault.models.embedder import Embedder


@dataclass
class QueryModels:
    """By the name of each workspace. Without its models, one is searched by keyword."""

    embed: dict[str, EmbedQuery] = field(default_factory=dict)
    rerank: dict[str, Rerank] = field(default_factory=dict)
    embedder: str | None = None
    reranker: str | None = None
    notices: list[str] = field(default_factory=list)


def no_vector(text: str) -> None:
    return None


def query_models(vault: OpenVault, workspaces: Iterable[str], *, embeds: bool, reranks: bool) -> QueryModels:
    ids = {name: vault.store.workspace_id(name) for name in workspaces}
    models, by_version = QueryModels(), dict[str, EmbedQuery]()
    for name, workspace in ids.items() if embeds else ():
        try:
            embedder = _embedder(vault, workspace)
        except Unavailable as cause:
            models.notices = [f"Keyword recall only: {cause}"]
        else:
            embed = cache(vault.precedence.standing_aside()(embedder.embed_query))
            models.embed[name] = by_version.setdefault(embedder.version, embed)
    models.embedder = "+".join(sorted(by_version)) or None
    # The reranker reads English alone.
    if reranks and (english := [name for name in ids if not vault.is_multilingual(ids[name])]):
        _add_reranker(vault, models, english)
    return models


def _embedder(vault: OpenVault, workspace: str) -> "Embedder":
    try:
        embedder = vault.embedder_of(workspace).get()
    except Unavailable as cause:
        raise Unavailable(f"{cause}. `memvault doctor` fetches the model.") from None
    if not vault.is_multilingual(workspace) and vault.vector_model() not in (None, embedder.version):
        raise Unavailable("the embedder has changed. `memvault jobs` embeds it all again.")
    return embedder


def _add_reranker(vault: OpenVault, models: QueryModels, workspaces: Sequence[str]) -> None:
    try:
        reranker = vault.reranker.fetch()  # Whoever asks for `deep` has agreed to wait.
    except Unavailable as cause:
        models.notices.append(f"Ranked as `fast` does: {cause}.")
        return

    @vault.precedence.standing_aside()
    def rerank(question: str, positions: Sequence[int]) -> list[float]:
        entries = (vault.ledger.at_any(MEMORY_KINDS, position) for position in positions)
        return reranker.relevance(question, [entry.record.indexed_text if entry else "" for entry in entries])

    models.rerank, models.reranker = dict.fromkeys(workspaces, rerank), reranker.version
