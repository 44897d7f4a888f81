"""Long-term memory for AI agents that can prove every answer."""

TYPE_CHECKING = False  # Importing `typing` for this would slow the hook, which passes through here.
if TYPE_CHECKING:
    from memvault.client.library import Vault
    from memvault.core.sources.client.plan import ImportPlan, ImportReport
    from memvault.domain.query import Query, Receipt
    from memvault.errors import MemvaultError
    from memvault.features.conversations.client import Conversations
    from memvault.features.proofs.checking import check_proof

__all__ = [
    "Conversations",
    "ImportPlan",
    "ImportReport",
    "MemvaultError",
    "Query",
    "Receipt",
    "Vault",
    "check_proof",
]

_MODULE_BY_NAME = {
    "Conversations": "memvault.features.conversations.client",
    "ImportPlan": "memvault.core.sources.client.plan",
    "ImportReport": "memvault.core.sources.client.plan",
    "MemvaultError": "memvault.errors",
    "Query": "memvault.domain.query",
    "Receipt": "memvault.domain.query",
    "Vault": "memvault.client.library",
    "check_proof": "memvault.features.proofs.checking",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'memvault' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULE_BY_NAME[name]), name)
