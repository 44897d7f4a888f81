"""Hindsight as an engine. Its texts are never served: they only lead back to the ids of memories."""

from collections.abc import Callable

from memvault.core.memory.views import Viewer
from memvault.core.search.segment import direction
from memvault.core.vault.vault import OpenVault
from memvault.features.hindsight.connection import api_of, bank_of
from memvault.features.hindsight.documents import tags_readable_by
from memvault.models.embedder import Embedder
from memvault.text.prose import words
from memvault.text.secrets.finding import mask_secrets

QUERY_BYTES_MAX = 500
"""Hindsight takes 500 tokens, and a token is at least a byte."""
FACTS_JUDGED_MAX = 40
COSINE_MIN = 0.4


def propose(vault: OpenVault, viewer: Viewer, workspace_name: str, text: str, limit: int) -> list[str]:
    query = mask_secrets(text).replace("\0", " ").encode()[:QUERY_BYTES_MAX].decode(errors="ignore")
    if not words(query):  # It would answer with an error.
        return []
    workspace = vault.store.workspace_id(workspace_name)
    recalled = api_of(vault).recall(
        bank_of(vault, workspace),
        query,
        tags_readable_by(viewer.gate.contract),
        vault.settings.hindsight.deadline_seconds,
    )
    is_near = _nearness_to(vault.embedder_of(workspace).get(), text)
    facts = (fact for fact in recalled.results[: min(2 * limit, FACTS_JUDGED_MAX)] if is_near(fact.text))
    return list(dict.fromkeys(memory for fact in facts for memory in recalled.documents_behind(fact)))


def _nearness_to(embedder: Embedder, question: str) -> Callable[[str], bool]:
    """It fills its reply however little fits, and its scores depend on its models. So ours is the judge."""
    asked = direction(embedder.embed_query(question))
    return lambda text: bool(asked @ direction(embedder.embed_query(text)) >= COSINE_MIN)
