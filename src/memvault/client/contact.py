"""The hook's duties towards a vault, carried out through a back end: watching its history, and delivery."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from memvault.client.backend import Backend
from memvault.client.history import HistoryWatch
from memvault.domain.operation import Operation
from memvault.features.proofs.api import CHECKPOINT
from memvault.features.sessions.api import CAPTURE, DELIVERIES, CaptureRequest
from memvault.hook.connection import load_connection
from memvault.hook.spool import Spool
from memvault.hook.witness import Document, Witness

_AGENTS_SERVER_SECONDS = 15
_OPERATIONS: dict[str, Operation[Any, Any]] = {each.path: each for each in (CHECKPOINT, DELIVERIES)}


def history_watch(home: Path, backend: Backend) -> HistoryWatch:
    def post(path: str, request: Document) -> Document:
        operation = _OPERATIONS[path]
        reply = backend.call(operation, operation.request.model_validate(request))
        return dict(reply.model_dump(mode="json"))

    return HistoryWatch(home, backend.url, post)


def servers(home: Path, backend: Backend) -> Iterator[tuple[str, Backend]]:
    """By address: `backend`, if it is a server, and the agents' server."""
    if backend.url:
        yield backend.url, backend
    saved = load_connection(str(home))
    if saved and saved.url != backend.url:
        from memvault.client.remote import RemoteBackend

        with closing(RemoteBackend(saved.url, saved.token, _AGENTS_SERVER_SECONDS)) as agents:
            yield saved.url, agents


def drain_spool(home: Path, backend: Backend, *, thorough: bool = False) -> int:
    """Deliver every waiting event, and count those that the vault now holds.

    Kept events that the vault has lost go too. With nothing waiting, a server is asked about those
    once a minute, unless `thorough`.
    """

    def send(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        reply = backend.call(CAPTURE, CaptureRequest(events=tuple(events)))
        return [captured.model_dump(mode="json") for captured in reply.events]

    spool = Spool(str(home))
    delivered = spool.drain(send)
    is_due = thorough or delivered or not backend.url or Witness(str(home), backend.url).is_due()
    if is_due and history_watch(home, backend).keep_up():
        delivered += spool.drain(send)
    return delivered
