"""Opening a view of one workspace for one caller."""

from datetime import datetime

from memvault.app.claims.vocabulary import vocabulary_of
from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry
from memvault.domain.errors import NotFound
from memvault.domain.memory import Memory
from memvault.projections.search.gate import Gate


def open_viewer(
    vault: OpenVault, contract: Contract, workspace_name: str, known_at: datetime | None = None
) -> Viewer:
    """Call outside a write: the index must follow only what is committed."""
    workspace = vault.store.workspace_id(workspace_name)
    clock = known_at or vault.ledger.now()
    position = vault.ledger.position_at(clock)
    gate = Gate(vault.corpus(workspace), contract, vault.ledger.now())
    vocabulary = vocabulary_of(vault, workspace, position)
    return Viewer(
        vault.ledger,
        vault.store.snapshots,
        gate,
        vocabulary,
        position,
        clock,
        clock,
        vault.settings.half_life_days,
    )


def find_memory(viewer: Viewer, memory_id: str) -> Entry[Memory]:
    entry = viewer.find(memory_id)
    if entry is None:
        raise unknown_memory(memory_id)
    return entry


def unknown_memory(memory_id: str) -> NotFound:
    return NotFound(f"id: this workspace has no memory {memory_id}. `memvault recall --json` shows ids.")
