"""The hook's duties towards a vault, carried out through the library's back end."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from memvault.client.backend import Backend
from memvault.client.hook.briefs import destroy_outdated_briefs
from memvault.client.hook.checking import Document
from memvault.client.hook.connection import load_connection
from memvault.client.hook.contact import Contact, Post, review_kept
from memvault.client.hook.witness import Witness
from memvault.domain.errors import Unavailable
from memvault.domain.statements import Era
from memvault.protocol.base import Operation
from memvault.protocol.checkpoints import CHECKPOINT
from memvault.protocol.sessions import FATES, FatesRequest

_AGENTS_SERVER_SECONDS = 15
_OPERATIONS: dict[str, Operation[Any, Any]] = {each.path: each for each in (CHECKPOINT, FATES)}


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
    era = Era.of(local.call(FATES, FatesRequest(events=())).era)
    destroy_outdated_briefs(str(home), era)
    is_trusted = not any(witness.warning() for witness in witnesses(home, local).values())
    return review_kept(str(home), era, _posting(local), None, is_trusted=is_trusted)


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
