"""A workspace comes into being at its first write."""

from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Contract
from memvault.domain.entry import Workspace
from memvault.store.ledger import Write


def ensure_workspace(vault: OpenVault, write: Write, name: str) -> str:
    workspace = vault.store.workspace_id(name)
    is_unnamed = workspace != name and vault.ledger.latest(Workspace, workspace) is None
    if is_unnamed and not vault.store.keyring.is_damaged(workspace):
        write.append(workspace, Workspace(name=name))
    return workspace


def workspace_names(vault: OpenVault) -> dict[str, str]:
    """By id. One whose name damage has taken goes by its id."""
    names = {entry.subject: entry.record.name for entry in vault.ledger.current(Workspace, None)}
    unnamed = vault.store.damage.findings().subjects_lacking(Workspace.entry_kind)
    return {each: each for each in unnamed} | names


def shared_with(vault: OpenVault, contract: Contract) -> tuple[str, ...]:
    shared = (entry.record.name for entry in vault.ledger.current(Workspace, None) if entry.record.shared)
    return tuple(name for name in shared if contract.reads_shared or contract.names(name))


def require_readable(vault: OpenVault, contract: Contract, workspace: str) -> None:
    if not contract.names(workspace) and workspace not in shared_with(vault, contract):
        contract.require_workspace(workspace)
