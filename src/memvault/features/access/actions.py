"""External actions. The owner's confirmation is bound to the exact content, and can be used once."""

import secrets

from memvault.core.memory.views import find_memory, open_viewer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace, workspace_names
from memvault.domain.contract import Action, ActionState, Caller, content_digest
from memvault.domain.entry import Entry, IdKind
from memvault.domain.freshness import CHECKS, EXTERNAL_USES, Use
from memvault.domain.operation import WorkspaceRequest
from memvault.errors import Forbidden, InvalidInput, NotFound
from memvault.features.access.api import (
    DECIDE_ACTION,
    LIST_ACTIONS,
    REDEEM_ACTION,
    REQUEST_ACTION,
    ActionsReply,
    ActionView,
    DecideActionRequest,
    RedeemActionRequest,
    RequestActionRequest,
)
from memvault.text.secrets.finding import mask_secrets


@handles(REQUEST_ACTION)
def request_action(vault: OpenVault, caller: Caller, request: RequestActionRequest) -> ActionView:
    use = request.use or next(iter(caller.contract.external_uses), Use.EXTERNAL_DRAFT)
    if use not in EXTERNAL_USES:
        raise InvalidInput(f"use: an action is for {' or '.join(EXTERNAL_USES)}.")
    action = Action(
        use=use,
        content=mask_secrets(request.content),
        sha256=content_digest(request.content),
        memories=request.memories,
        requested_by=caller.name,
    )
    _require_sound_grounds(vault, caller, request.workspace, action)
    action_id = vault.store.id_for(IdKind.ACTION, caller.id, request.workspace, request.idempotency_key)
    with vault.ledger.writing("action", action_id) as write:
        if not write.is_repeat:
            write.append(
                action_id,
                action,
                workspace=ensure_workspace(vault, write, request.workspace),
                parent=caller.id,
            )
    entry = _find(vault, caller, request.workspace, action_id)
    if entry.record.sha256 != action.sha256:
        raise InvalidInput("idempotency_key: it was used for other content.")
    return _view(entry)


@handles(LIST_ACTIONS)
def list_actions(vault: OpenVault, caller: Caller, request: WorkspaceRequest) -> ActionsReply:
    entries = vault.ledger.current(Action, vault.store.workspace_id(request.workspace))
    return ActionsReply(
        actions=tuple(
            _view(entry) for entry in entries if caller.contract.is_owner or entry.parent == caller.id
        ),
        waiting_elsewhere=_waiting_elsewhere(vault, request.workspace) if caller.contract.is_owner else (),
    )


@handles(DECIDE_ACTION)
def decide_action(vault: OpenVault, caller: Caller, request: DecideActionRequest) -> ActionView:
    with vault.ledger.writing("decide action", request.id, request.idempotency_key) as write:
        entry = _find(vault, caller, request.workspace, request.id)
        if write.is_repeat:
            return _view(entry)
        if entry.record.state is ActionState.USED:
            raise InvalidInput(f"id: {request.id} has been used already.")
        if request.sha256 and entry.record.state is ActionState.DECLINED:
            raise InvalidInput(
                "This action was declined, and stays so. To allow it, have the agent ask again."
            )
        if request.sha256 not in (None, entry.record.sha256):
            raise InvalidInput("sha256: it is not that of this action's content.")
        return _view(
            write.revise(
                entry,
                entry.record.but(state=ActionState.CONFIRMED if request.sha256 else ActionState.DECLINED),
            )
        )


@handles(REDEEM_ACTION)
def redeem_action(vault: OpenVault, caller: Caller, request: RedeemActionRequest) -> ActionView:
    """A second delivery is refused on purpose: better an action that is not taken than one taken twice."""
    _require_sound_grounds(
        vault, caller, request.workspace, _find(vault, caller, request.workspace, request.id).record
    )
    with vault.ledger.writing("redeem", request.id, secrets.token_hex(16)) as write:
        entry = _find(vault, caller, request.workspace, request.id)
        if entry.record.state is not ActionState.CONFIRMED:
            raise Forbidden(f"The action is {entry.record.state}, not confirmed.")
        if content_digest(request.content) != entry.record.sha256:
            raise Forbidden("The owner confirmed other content than this.")
        return _view(write.revise(entry, entry.record.but(state=ActionState.USED)))


def _require_sound_grounds(vault: OpenVault, caller: Caller, workspace: str, action: Action) -> None:
    viewer = open_viewer(vault, caller.contract.for_use(action.use), workspace)
    for memory_id in action.memories:
        status = viewer.view(find_memory(viewer, memory_id)).status
        if status not in CHECKS[action.use].statuses:
            raise Forbidden(f"{memory_id} is {status}, and {action.use} takes only what is fresh.")


def _waiting_elsewhere(vault: OpenVault, here: str) -> tuple[str, ...]:
    return tuple(
        name
        for workspace, name in workspace_names(vault).items()
        if name != here
        and any(each.record.state is ActionState.WAITING for each in vault.ledger.current(Action, workspace))
    )


def _find(vault: OpenVault, caller: Caller, workspace: str, action_id: str) -> Entry[Action]:
    entry = vault.ledger.latest(Action, action_id)
    if (
        entry
        and entry.workspace == vault.store.workspace_id(workspace)
        and (caller.contract.is_owner or entry.parent == caller.id)
    ):
        return entry
    raise NotFound(f"id: there is no action {action_id}.")


def _view(entry: Entry[Action]) -> ActionView:
    return ActionView(id=entry.subject, **dict(entry.record))
