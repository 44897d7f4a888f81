"""A workspace comes into being at its first write."""

from memvault.app.vault import OpenVault
from memvault.domain.contract import Contract
from memvault.domain.entry import Workspace
from memvault.store.ledger import Write


def ensure_workspace(vault: OpenVault, write: Write, name: str) -> str:
    workspace = vault.store.workspace_id(name)
    if vault.ledger.latest(Workspace, workspace) is None and not vault.store.keyring.is_damaged(workspace):
        write.append(workspace, Workspace(name=name))
    return workspace


def workspace_names(vault: OpenVault) -> dict[str, str]:
    """By id."""
    return {entry.subject: entry.record.name for entry in vault.ledger.current(Workspace, None)}


def shared_with(vault: OpenVault, contract: Contract) -> tuple[str, ...]:
    shared = (entry.record.name for entry in vault.ledger.current(Workspace, None) if entry.record.shared)
    return tuple(name for name in shared if contract.reads_shared or contract.names(name))


def require_readable(vault: OpenVault, contract: Contract, workspace: str) -> None:
    if not contract.names(workspace) and workspace not in shared_with(vault, contract):
        contract.require_workspace(workspace)
