"""The hook's duties towards a vault, carried out through the library's back end.

Draining the hook's spool through the library's back end, local or remote.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memvault.client.backend import Backend
from memvault.domain.operation import Operation
from memvault.domain.statements import Epoch
from memvault.errors import Unavailable
from memvault.features.proofs.api import CHECKPOINT
from memvault.features.sessions.api import CAPTURE, DELIVERIES, CaptureRequest, DeliveriesRequest
from memvault.hook.briefs import destroy_outdated_briefs
from memvault.hook.connection import load_connection
from memvault.hook.contact import Contact, Post, review_kept
from memvault.hook.spool import Spool
from memvault.hook.witness import Document, Witness

_AGENTS_SERVER_SECONDS = 15
_OPERATIONS: dict[str, Operation[Any, Any]] = {each.path: each for each in (CHECKPOINT, DELIVERIES)}


def keep_up(home: Path, backend: Backend) -> int:
    """Check a server's history, and go through this home's caches. Counts the events to send again."""
    with _explained(home):
        if backend.url:
            return Contact(str(home), backend.url, _posting(backend)).check()
        return _review_caches(home, backend)


def accept(home: Path, url: str, backend: Backend) -> int:
    with _explained(home):
        return Contact(str(home), url, _posting(backend)).accept()


def witnesses(home: Path, backend: Backend) -> dict[str, Witness]:
    """By address: of `backend`, if it is a server, and of the agents' server."""
    saved = load_connection(str(home))
    urls = filter(None, (backend.url, saved and saved.url))
    return {url: Witness(str(home), url) for url in urls}


def servers(home: Path, backend: Backend) -> Iterator[tuple[str, Backend]]:
    """The same servers, connected."""
    if backend.url:
        yield backend.url, backend
    saved = load_connection(str(home))
    if saved and saved.url != backend.url:
        from memvault.client.remote import RemoteBackend

        with closing(RemoteBackend(saved.url, saved.token, _AGENTS_SERVER_SECONDS)) as agents:
            yield saved.url, agents


def _review_caches(home: Path, local: Backend) -> int:
    """No checkpoint is kept of a vault in this home: whoever rolls that back could roll back both."""
    if not any((home / folder).exists() for folder in ("briefs", "spool")):
        return 0
    epoch = Epoch.of(local.call(DELIVERIES, DeliveriesRequest(events=())).era)
    destroy_outdated_briefs(str(home), epoch)
    is_trusted = not any(witness.warning() for witness in witnesses(home, local).values())
    return review_kept(str(home), epoch, _posting(local), None, is_trusted=is_trusted)


@contextmanager
def _explained(home: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable(f"This client's files in {home} cannot be used: {error.strerror}.") from None


def _posting(backend: Backend) -> Post:
    def post(path: str, request: Document) -> Document:
        operation = _OPERATIONS[path]
        reply = backend.call(operation, operation.request.model_validate(request))
        return dict(reply.model_dump(mode="json"))

    return post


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
    if is_due and keep_up(home, backend):
        delivered += spool.drain(send)
    return delivered
