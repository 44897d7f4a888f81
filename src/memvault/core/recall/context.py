"""What one request reads from: a moment of the ledger, its workspaces behind their gates, and the models."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import NamedTuple, Self

from memvault.core.memory.catalogue import vocabulary_of
from memvault.core.memory.revocations import RevokedWords
from memvault.core.memory.views import Viewer
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_with, vector_model_of
from memvault.core.search.ranking import Rerank
from memvault.core.search.signals import EmbedQuery
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Contract
from memvault.domain.query import At
from memvault.errors import Unavailable
from memvault.models.catalogue import MULTILINGUAL_VERSION
from memvault.store.chain import Head


def no_vector(text: str) -> None:
    return None


class QueryModels(NamedTuple):
    """The models that a workspace is searched with. Without any, it is searched by keyword."""

    embed: EmbedQuery = no_vector
    rerank: Rerank | None = None
    embedder: str | None = None
    """Its version, for the receipt."""
    reranker: str | None = None
    notices: tuple[str, ...] = ()
    """Of those that are lacking."""


class OpenWorkspace(NamedTuple):
    """One workspace of a request."""

    name: str
    id: str
    vector_model: str | None
    gate: Gate
    models: QueryModels = QueryModels()


@dataclass(frozen=True)
class ReadContext:
    """All that one request needs to know before it selects anything. Each part is looked up once."""

    vault: OpenVault
    head: Head
    clock: datetime
    workspaces: tuple[OpenWorkspace, ...]

    @classmethod
    def open(cls, vault: OpenVault, contract: Contract, names: Iterable[str]) -> Self:
        """At the present, and with no model yet. Call outside a write."""
        now, head = vault.ledger.present()

        def workspace(name: str) -> OpenWorkspace:
            own_id = vault.store.workspace_id(name)
            model = vector_model_of(vault, own_id)
            return OpenWorkspace(name, own_id, model, Gate(corpus_with(vault, own_id, model), contract, now))

        with vault.precedence.taken():
            return cls(vault, head, now, tuple(map(workspace, dict.fromkeys(names))))

    def at(self, head: Head, clock: datetime) -> Self:
        """At an earlier moment, under today's permissions."""
        return replace(self, head=head, clock=clock)

    def with_models(self, *, embeds: bool, reranks: bool) -> Self:
        """Workspaces of one embedder share it, so that a question is embedded once."""
        versions = dict.fromkeys(each.vector_model for each in self.workspaces)
        models = {each: query_models(self.vault, each, embeds=embeds, reranks=reranks) for each in versions}
        workspaces = tuple(each._replace(models=models[each.vector_model]) for each in self.workspaces)
        return replace(self, workspaces=workspaces)

    @property
    def embedder(self) -> str | None:
        return "+".join(sorted({each.models.embedder or "" for each in self.workspaces} - {""})) or None

    @property
    def reranker(self) -> str | None:
        return next(filter(None, (each.models.reranker for each in self.workspaces)), None)

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys(notice for each in self.workspaces for notice in each.models.notices))

    @property
    def permits_anything(self) -> bool:
        return any(each.gate.permits_anything for each in self.workspaces)

    def permits(self, memory_id: str) -> bool:
        """Whether it still exists, and the caller may see it."""
        entry = self.vault.ledger.latest_any(MEMORY_KINDS, memory_id)
        return entry is not None and any(each.gate.permits(entry.position) for each in self.workspaces)

    def viewer(self, workspace: OpenWorkspace, at: At, half_life_days: float | None) -> Viewer:
        ledger, position, clock = self.vault.ledger, self.head.position, at.known_at or self.clock
        if at.known_at:
            position = min(position, ledger.position_at(at.known_at))
        return Viewer(
            ledger,
            self.vault.store.snapshots,
            workspace.gate,
            vocabulary_of(self.vault, workspace.id, position),
            RevokedWords(self.vault, workspace.id),
            position,
            clock,
            at.as_of or clock,
            half_life_days,
        )


def query_models(
    vault: OpenVault, vector_model: str | None, *, embeds: bool = True, reranks: bool = False
) -> QueryModels:
    """For a workspace whose vectors are those of `vector_model`."""
    is_multilingual = vector_model == MULTILINGUAL_VERSION and vault.settings.embedder is None
    models = _with_embedder(vault, vector_model, is_multilingual) if embeds else QueryModels()
    # The reranker reads English alone.
    return _with_reranker(vault, models) if reranks and not is_multilingual else models


def _with_embedder(vault: OpenVault, vector_model: str | None, is_multilingual: bool) -> QueryModels:
    try:
        embedder = (vault.multilingual if is_multilingual else vault.embedder).get()
    except Unavailable as cause:
        return QueryModels(notices=(f"Keyword recall only: {cause}. `memvault doctor` fetches the model.",))
    if vector_model not in (None, embedder.version):
        changed = "the embedder has changed. `memvault jobs` embeds it all again."
        return QueryModels(notices=(f"Keyword recall only: {changed}",))
    embed = cache(vault.precedence.standing_aside()(embedder.embed_query))
    return QueryModels(embed=embed, embedder=embedder.version)


def _with_reranker(vault: OpenVault, models: QueryModels) -> QueryModels:
    try:
        reranker = vault.reranker.fetch()  # Whoever asks for `deep` has agreed to wait.
    except Unavailable as cause:
        return models._replace(notices=(*models.notices, f"Ranked as `fast` does: {cause}."))

    @vault.precedence.standing_aside()
    def rerank(question: str, positions: Sequence[int]) -> list[float]:
        entries = vault.ledger.at_each(MEMORY_KINDS, positions)
        texts = [entries[each].record.indexed_text if each in entries else "" for each in positions]
        return reranker.relevance(question, texts)

    return models._replace(rerank=rerank, reranker=reranker.version)
