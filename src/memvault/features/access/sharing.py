"""Who reads what: the caller, its workspaces, the shared ones, and who was served a memory."""

from memvault.core.memory.views import unknown_memory
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace, shared_with, workspace_names
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Caller, Token
from memvault.domain.entry import Workspace
from memvault.domain.operation import Request, WorkspaceRequest
from memvault.features.access.api import (
    READERS,
    SHARE,
    WHOAMI,
    WORKSPACE,
    WORKSPACES,
    CallerReply,
    Reader,
    ReadersReply,
    ReadersRequest,
    ShareRequest,
    WorkspacesReply,
    WorkspaceView,
)
from memvault.store.markers import ACCESS_MARKER


@handles(WHOAMI)
def whoami(vault: OpenVault, caller: Caller, request: Request) -> CallerReply:
    return CallerReply(
        name=caller.name,
        contract=caller.contract,
        shared_workspaces=shared_with(vault, caller.contract),
        has_provider=vault.provider is not None,
    )


@handles(WORKSPACES)
def list_workspaces(vault: OpenVault, caller: Caller, request: Request) -> WorkspacesReply:
    shared = shared_with(vault, caller.contract)
    names = sorted(
        name for name in workspace_names(vault).values() if caller.contract.names(name) or name in shared
    )
    return WorkspacesReply(
        workspaces=tuple(show_workspace(vault, caller, WorkspaceRequest(workspace=name)) for name in names)
    )


@handles(WORKSPACE)
def show_workspace(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> WorkspaceView:
    workspace = vault.store.workspace_id(request.workspace)
    entry, position = vault.ledger.latest(Workspace, workspace), vault.ledger.head().position
    now = vault.ledger.now()
    allowed = Gate(corpus_of(vault, workspace), caller.contract, now).allow(position, now)
    return WorkspaceView(
        name=request.workspace, shared=bool(entry and entry.record.shared), memories=allowed.count
    )


@handles(SHARE)
def share(vault: OpenVault, caller: Caller, request: ShareRequest) -> WorkspaceView:
    with vault.ledger.writing_once("share", request.workspace, request.idempotency_key) as write:
        if not write.is_repeat:
            entry = vault.ledger.latest(Workspace, ensure_workspace(vault, write, request.workspace))
            if entry and entry.record.shared != request.shared:
                write.revise(entry, entry.record.but(shared=request.shared))
                vault.store.markers.set(ACCESS_MARKER, write.head.hash)
    return show_workspace(vault, caller, request)


@handles(READERS)
def readers(vault: OpenVault, caller: Caller, request: ReadersRequest) -> ReadersReply:
    if not any(
        vault.ledger.has(kind, request.id) for kind in MEMORY_KINDS
    ):  # A purged one can still be asked about.
        raise unknown_memory(request.id)

    def name_of(reader: str) -> str:
        token = vault.ledger.latest(Token, reader)
        return token.record.name if token else reader

    return ReadersReply(
        readers=tuple(
            Reader(name=name_of(r.reader), times=r.times, first=r.first, last=r.last)
            for r in vault.store.reads.of(request.id)
        )
    )
