"""The vault's workspaces, and who may read which. A workspace comes into being at its first write."""

from typing import NamedTuple

from memvault.core.vault.state import NO_WORKSPACE, Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Contract
from memvault.domain.entry import Workspace
from memvault.store.ledger import Write


class _Workspaces(NamedTuple):
    by_id: dict[str, Workspace]
    """In the order of their last change."""
    shared: tuple[str, ...]


def _advance(held: _Workspaces, changes: Changes) -> _Workspaces:
    if not (changed := {entry.subject: entry.record for entry in changes.of(Workspace)}):
        return held
    by_id = {each: record for each, record in held.by_id.items() if each not in changed} | changed
    return _Workspaces(by_id, tuple(record.name for record in by_id.values() if record.shared))


_workspaces = Follower(_Workspaces({}, ()), _advance)


def ensure_workspace(vault: OpenVault, write: Write, name: str) -> str:
    workspace = vault.store.workspace_id(name)
    is_unnamed = workspace != name and vault.ledger.latest(Workspace, workspace) is None
    if is_unnamed and not vault.store.keyring.is_damaged(workspace):
        write.append(workspace, Workspace(name=name))
    return workspace


def workspace_names(vault: OpenVault) -> dict[str, str]:
    """By id. One whose name damage has taken goes by its id."""
    names = {each: record.name for each, record in _workspaces(vault, NO_WORKSPACE).by_id.items()}
    unnamed = vault.store.damage.findings().subjects_lacking(Workspace.entry_kind)
    return {each: each for each in unnamed} | names


def shared_with(vault: OpenVault, contract: Contract) -> tuple[str, ...]:
    shared = _workspaces(vault, NO_WORKSPACE).shared
    return tuple(name for name in shared if contract.reads_shared or contract.names(name))


def require_readable(vault: OpenVault, contract: Contract, workspace: str) -> None:
    if not contract.names(workspace) and workspace not in shared_with(vault, contract):
        contract.require_workspace(workspace)
