"""The one door to every operation: the contract is checked here, whatever the interface."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import Any

from memvault.core.vault.registry import features
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import require_readable
from memvault.domain.clock import DRIFT
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import IdKind
from memvault.domain.journal import Line, Section
from memvault.domain.memory_view import Conflict, Considered, MemoryView
from memvault.domain.operation import Operation, Reply, ReplyT, RequestT, WorkspaceRequest
from memvault.errors import MemvaultError
from memvault.store.browser_sessions import BrowserSessions
from memvault.store.database import explained_storage_errors
from memvault.store.timekeeping import lead

Handler = Callable[[OpenVault, Caller, RequestT], ReplyT]

_NEVER_KEPT_WAITING = (Right.READ, Right.CAPTURE, Right.WORK)
_handlers: dict[Operation[Any, Any], Handler[Any, Any]] = {}


def handles(
    operation: Operation[RequestT, ReplyT],
) -> Callable[[Handler[RequestT, ReplyT]], Handler[RequestT, ReplyT]]:
    def register(handler: Handler[RequestT, ReplyT]) -> Handler[RequestT, ReplyT]:
        _handlers[operation] = handler
        return handler

    return register


def handler_of(operation: Operation[RequestT, ReplyT]) -> Handler[RequestT, ReplyT]:
    if operation not in _handlers:
        import_module(f"memvault.{operation.handler_module}")  # A command loads only what it runs.
    return _handlers[operation]


def perform(
    vault: OpenVault, caller: Caller, operation: Operation[RequestT, ReplyT], request: RequestT
) -> ReplyT:
    caller.contract.require(operation.right)
    follow_the_clock(vault)
    is_brief = operation.right in (Right.READ, Right.CAPTURE)
    with explained_storage_errors(), vault.store.database.one_request() if is_brief else nullcontext():
        if isinstance(request, WorkspaceRequest) and operation.right is Right.READ:
            require_readable(vault, caller.contract, request.workspace)
        elif isinstance(request, WorkspaceRequest):
            caller.contract.require_workspace(request.workspace)
        changes = vault.store.database.changes
        reply = _despite_damage(vault, lambda: handler_of(operation)(vault, caller, request))
        if operation.right not in _NEVER_KEPT_WAITING:
            for feature in features():
                feature.after_operation(vault, operation)
        if vault.store.database.changes != changes:
            vault.store.acknowledged.settle()
    vault.store.reads.add(caller.id, set(_memories_in(reply)), vault.clock())
    return reply


def follow_the_clock(vault: OpenVault) -> None:
    """If it is back from a leap. Nothing fails for want of this: time then stands at the last entry's."""
    with suppress(MemvaultError), explained_storage_errors():
        BrowserSessions(vault.home).follow_the_clock(vault.clock())  # They must see it before it goes back.
        if lead(vault.ledger, vault.clock()) > DRIFT:
            for feature in features():
                feature.follow_the_clock(vault)


def _despite_damage(vault: OpenVault, handle: Callable[[], ReplyT]) -> ReplyT:
    """An operation that meets damage midway may trip over what it read before. It then starts again."""
    damage = vault.store.damage
    known = damage.findings()
    try:
        return handle()
    except Exception:
        if damage.findings() == known:
            raise
        return handle()
    finally:
        damage.save()


def _memories_in(value: object) -> Iterator[str]:
    """Whatever a reply shows of a memory, it shows with its id."""
    if isinstance(value, MemoryView | Conflict | Considered):
        yield value.id
        yield from _memories_in(getattr(value, "conflicts", ()))
    elif isinstance(value, Line):
        yield from (cited for cited in value.cites if cited.startswith(IdKind.MEMORY))
    elif isinstance(value, tuple | Reply | Section):
        for part in value if isinstance(value, tuple) else vars(value).values():
            yield from _memories_in(part)
