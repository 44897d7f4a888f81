"""Long-term memory for AI agents that can prove every answer."""

TYPE_CHECKING = False  # Importing `typing` for this would slow the hook, which passes through here.
if TYPE_CHECKING:
    from memvault.client.conversations import Conversations
    from memvault.client.importing.plan import ImportPlan, ImportReport
    from memvault.client.library import Vault
    from memvault.client.proofs import check_proof
    from memvault.domain.errors import MemvaultError
    from memvault.domain.query import Query, Receipt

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
    "Conversations": "memvault.client.conversations",
    "ImportPlan": "memvault.client.importing.plan",
    "ImportReport": "memvault.client.importing.plan",
    "MemvaultError": "memvault.domain.errors",
    "Query": "memvault.domain.query",
    "Receipt": "memvault.domain.query",
    "Vault": "memvault.client.library",
    "check_proof": "memvault.client.proofs",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULE_BY_NAME:
            raise AttributeError(f"module 'memvault' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULE_BY_NAME[name]), name)
