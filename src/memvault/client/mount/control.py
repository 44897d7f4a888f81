"""Asking a running mount how it stands, or to drain or search, over a socket that only its user can reach.

It answers with its own token.
"""

import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path

from memvault.client.mount.changes import PathChange, stays_here
from memvault.domain.operation import ErrorDetail, Reply
from memvault.domain.value import Value
from memvault.errors import MemvaultError, Unavailable, error_from_code, whereabouts
from memvault.features.files.api import Matches, SearchFilesRequest


class Trouble(Reply):
    """Something that went wrong with one path."""

    path: str
    reason: str


class Backlog(Reply):
    """What a mount has yet to deliver, and why."""

    waiting: int = 0
    """Changes that are in the spool, and not yet in the vault."""
    refused: tuple[Trouble, ...] = ()
    """These stay in the spool, and are tried again."""
    editor_files: int = 0
    """Swap and backup files, which stay on this machine."""
    notices: tuple[Trouble, ...] = ()
    """Conflicts, and changes that were undone or dropped."""
    outage: str | None = None

    @classmethod
    def of(cls, changes: Mapping[str, PathChange]) -> "Backlog":
        refused = tuple(Trouble(path=path, reason=c.refusal) for path, c in changes.items() if c.refusal)
        local = sum(stays_here(path, change) and not change.refusal for path, change in changes.items())
        return cls(waiting=len(changes) - len(refused) - local, refused=refused, editor_files=local)

    @property
    def is_delivered(self) -> bool:
        return not (self.waiting or self.refused)

    def troubles(self) -> Iterator[str]:
        yield from (f"{each.path}: refused, and kept on this machine. {each.reason}" for each in self.refused)
        yield from (f"{each.path}: {each.reason}" for each in self.notices)


class MountStatus(Backlog):
    """How one mount stands."""

    workspace: str
    path: str
    url: str | None = None
    pid: int | None = None
    """Of the process that serves it, if one does."""


class MountQuestion(Value):
    """What a command asks of a running mount."""

    drain: bool = False
    search: SearchFilesRequest | None = None


class MountAnswer(Value):
    """A running mount's reply."""

    status: MountStatus | None = None
    matches: Matches | None = None
    error: ErrorDetail | None = None


def ask(socket: Path | None, question: MountQuestion) -> MountAnswer:
    try:
        with Client(str(socket), "AF_UNIX") as connection:
            connection.send_bytes(question.model_dump_json().encode())
            answer = MountAnswer.model_validate_json(connection.recv_bytes())
    except (OSError, EOFError):
        raise Unavailable("The mount does not answer. `memvault mount` starts it again.") from None
    if answer.error:
        raise error_from_code(answer.error.code, answer.error.message)
    return answer


@contextmanager
def answering(answer: Callable[[MountQuestion], MountAnswer]) -> Iterator[Path]:
    socket = Path(tempfile.mkdtemp(prefix="memvault-")) / "mount"  # A home's path may be too long for one.
    try:
        with Listener(str(socket), "AF_UNIX", backlog=16) as listener:
            threading.Thread(target=_accept, args=(listener, answer), daemon=True).start()
            yield socket
    finally:
        shutil.rmtree(socket.parent, ignore_errors=True)


def remove_socket(socket: Path | None) -> None:
    """Of a mount that was killed."""
    if socket:
        with suppress(OSError):
            socket.unlink()
            socket.parent.rmdir()


def _accept(listener: Listener, answer: Callable[[MountQuestion], MountAnswer]) -> None:
    with suppress(OSError):
        while connection := listener.accept():
            threading.Thread(target=_reply, args=(connection, answer), daemon=True).start()


def _reply(connection: Connection, answer: Callable[[MountQuestion], MountAnswer]) -> None:
    with connection, suppress(OSError, EOFError):
        question = connection.recv_bytes()
        try:
            reply = answer(MountQuestion.model_validate_json(question))
        except MemvaultError as error:
            reply = MountAnswer(error=ErrorDetail(code=error.code, message=str(error)))
        except Exception as error:  # Its text could quote a file.
            reply = MountAnswer(error=ErrorDetail(code="failed", message=f"Unexpected {whereabouts(error)}."))
        connection.send_bytes(reply.model_dump_json().encode())
