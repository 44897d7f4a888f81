"""Mounting and unmounting, and the process that serves a mount: FUSE in one thread, syncing in another."""

import errno
import logging
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from memvault.children import PYTHON
from memvault.client.backend import Backend, open_backend
from memvault.client.mount.control import (
    Backlog,
    MountAnswer,
    MountQuestion,
    MountStatus,
    answering,
    ask,
    remove_socket,
)
from memvault.client.mount.filesystem import MARKER, Filesystem
from memvault.client.mount.fuse import binding, run_fuse
from memvault.client.mount.places import MountFolder, MountRecord, known_mounts, resolved
from memvault.client.mount.replica import Replica
from memvault.client.mount.syncing import Syncer
from memvault.core.vault.settings import Settings
from memvault.domain.fields import checked_input
from memvault.domain.operation import Request, WorkspaceRequest
from memvault.errors import InvalidInput, MemvaultError, NotFound, Unavailable, whereabouts
from memvault.features.access.api import WHOAMI
from memvault.features.files.api import SEARCH_FILES, SET_MEMORY_PATHS, SetMemoryPathsRequest

POLL_SECONDS = 3
SETTLE_SECONDS = 1
"""A path is pushed once it has been left alone for this long, by when a save's temporary files are gone."""
DELAY_SECONDS_MAX = 10
"""For one that stays open, or keeps changing."""
DRAIN_SECONDS_MAX = 30

logger = logging.getLogger(__name__)

START_POLL_SECONDS = 0.05
WRONG_CALL = 2


class MountServer:
    """Serves one mount, and keeps it in sync."""

    def __init__(self, syncer: Syncer, place: MountFolder, record: MountRecord) -> None:
        self._syncer = syncer
        self._place = place
        self._record = record
        self._files = Filesystem(syncer)
        self._drains: list[threading.Event] = []
        self._woken = threading.Event()
        self._is_ending = False

    def run(self, home: Path, on_ready: Callable[[], None]) -> Backlog:
        """Until it is unmounted. It drains before it returns."""
        syncing = threading.Thread(target=self._keep_syncing, name="sync", daemon=True)
        with answering(self._answer) as socket:
            self._place.keep(self._record.model_copy(update={"socket": socket}))
            syncing.start()
            try:
                run_fuse(self._files, self._record.path, home, on_ready)
            finally:
                self._is_ending = True
                self._woken.set()
                syncing.join()
        return self._syncer.drain()

    def _keep_syncing(self) -> None:
        polled_at = 0.0
        while not self._is_ending:
            self._woken.clear()
            try:
                if self._drains:
                    self._drain()
                elif time.monotonic() > polled_at + POLL_SECONDS or self._has_work():
                    while self._syncer.sync(self._is_ready) and not (self._is_ending or self._drains):
                        pass
                    polled_at = time.monotonic()
                    self._syncer.prefetch()
            except Exception as error:  # Its text could quote a file.
                logger.error("Syncing failed with %s", whereabouts(error))
                self._syncer.outage = f"Unexpected {whereabouts(error)}."
            self._woken.wait(SETTLE_SECONDS / 2)

    def _drain(self) -> None:
        asked = [self._drains.pop() for _ in range(len(self._drains))]
        try:
            self._syncer.drain()
        finally:
            for done in asked:
                done.set()

    def _has_work(self) -> bool:
        return not self._syncer.outage and self._syncer.backlog().waiting > 0

    def _is_ready(self, path: str) -> bool:
        changed, now = self._syncer.replica.changed_at.get(path), time.monotonic()
        if changed is None or now > changed.first + DELAY_SECONDS_MAX:
            return True
        return now > changed.last + SETTLE_SECONDS and not self._files.is_being_written(path)

    def _answer(self, question: MountQuestion) -> MountAnswer:
        if question.drain:
            self._drains.append(done := threading.Event())
            self._woken.set()
            done.wait(DRAIN_SECONDS_MAX)
        search = question.search and question.search.model_dump(exclude={"workspace"})
        return MountAnswer(
            matches=self._syncer.read(SEARCH_FILES, **search) if search else None,
            status=status_of(self._record, self._syncer.backlog(), os.getpid()),
        )


def status_of(record: MountRecord, backlog: Backlog, pid: int | None = None) -> MountStatus:
    return MountStatus(
        **dict(backlog), workspace=record.workspace, path=str(record.path), url=record.url, pid=pid
    )


def serve_mount(
    settings: Settings,
    workspace: str,
    path: Path,
    *,
    for_agent: bool = False,
    memory_paths: Sequence[str] | None = None,
    on_ready: Callable[[], None] = lambda: None,
) -> MountStatus:
    """Serve a mount in this process, until it is unmounted."""
    binding()
    with checked_input():
        workspace = WorkspaceRequest(workspace=workspace).workspace
    with _connected(settings, workspace, for_agent=for_agent) as backend:
        record = MountRecord(workspace=workspace, url=backend.url, path=resolved(path), for_agent=for_agent)
        place = MountFolder.of(settings.home, record)
        with place.held(), closing(_syncer(place, backend, workspace)) as syncer:
            syncer.refresh()
            if earlier := place.record():
                _clear_away(earlier)
            record = record.model_copy(update={"made_folder": _prepare(record.path)})
            try:
                if memory_paths is not None:
                    _choose_memory(settings, workspace, memory_paths)
                return status_of(record, MountServer(syncer, place, record).run(settings.home, on_ready))
            finally:
                _finish(place, record, syncer.backlog())


def start_mount(arguments: Sequence[str], path: Path) -> None:
    """Run `memvault mount --foreground` on its own, and wait until it has mounted `path`."""
    path, command = resolved(path), [*PYTHON, "-m", "memvault", "mount", "--foreground"]
    if os.path.exists(f"{path}{MARKER}"):  # noqa: PTH110 - A killed mount makes `Path.exists` raise.
        raise InvalidInput(f"path: a workspace is mounted at {path} already.")
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [*command, "--path", str(path), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        while not os.path.exists(f"{path}{MARKER}"):  # noqa: PTH110
            if process.poll() is not None:
                errors.seek(0)
                message = errors.read().decode(errors="replace").replace("Error: ", "").strip()
                raise (InvalidInput if process.returncode == WRONG_CALL else MemvaultError)(message)
            time.sleep(START_POLL_SECONDS)


def unmount(settings: Settings, name: str | None) -> MountStatus:
    """By its path or its workspace. It drains, also for a mount that was killed."""
    place, record = _named(settings.home, name)
    last = None
    if place.is_served():
        with suppress(Unavailable):
            last = ask(record.socket, MountQuestion(drain=True)).status
        _detach(record.path)
    with place.held(wait=True):
        backlog = Backlog.of(place.spool().changes)
        if last:
            backlog = backlog.model_copy(update={"notices": last.notices, "outage": last.outage})
        elif not backlog.is_delivered:
            backlog = _drained(settings, place, record)
        _finish(place, record, backlog)
    return status_of(record, backlog)


def mounts(home: Path, *, drain: bool = False) -> Iterator[MountStatus]:
    for place, record in known_mounts(home):
        status = None
        with suppress(Unavailable):
            status = ask(record.socket, MountQuestion(drain=drain)).status if place.is_served() else None
        yield status or status_of(record, Backlog.of(place.spool().changes))


@contextmanager
def _connected(settings: Settings, workspace: str, *, for_agent: bool) -> Iterator[Backend]:
    if for_agent:
        from memvault.client.mcp.backends import AgentBackends

        with closing(AgentBackends(settings)) as agents:
            yield agents.connect(workspace)[0]
    else:
        with closing(open_backend(settings)) as backend:
            yield backend


def _choose_memory(settings: Settings, workspace: str, paths: Sequence[str]) -> None:
    """The owner's choice, also where the mount is for an agent."""
    with closing(open_backend(settings)) as backend, checked_input():
        backend.call(SET_MEMORY_PATHS, SetMemoryPathsRequest(workspace=workspace, paths=tuple(paths)))


def _syncer(place: MountFolder, backend: Backend, workspace: str) -> Syncer:
    return Syncer(Replica(place.spool()), backend, workspace, backend.call(WHOAMI, Request()).contract)


def _drained(settings: Settings, place: MountFolder, record: MountRecord) -> Backlog:
    try:
        with _connected(settings, record.workspace, for_agent=record.for_agent) as backend:
            if backend.url != record.url:
                raise Unavailable(
                    f"They are for {record.url or 'the vault in this home'}, which is not in use."
                )
            with closing(_syncer(place, backend, record.workspace)) as syncer:
                return syncer.drain()
    except MemvaultError as error:
        return Backlog.of(place.spool().changes).model_copy(update={"outage": str(error)})


def _named(home: Path, name: str | None) -> tuple[MountFolder, MountRecord]:
    known, path = list(known_mounts(home)), resolved(Path(name or os.curdir))
    found = [each for each in known if each[1].path == path]
    found = found or [each for each in known if name in (None, each[1].workspace)]
    found = [each for each in found if each[0].is_served()] or found
    if not found:
        raise NotFound(f"Nothing is mounted{f' as {name!r}' if name else ''}. See `memvault mounts`.")
    if len({record.path for _, record in found}) > 1:
        raise InvalidInput(f"Name one of these: {', '.join(str(record.path) for _, record in found)}.")
    return found[0]


def _prepare(path: Path) -> bool:
    """Says whether it had to make the folder."""
    try:
        if is_new := not path.exists():
            path.mkdir(parents=True)
        if os.path.ismount(path) or any(path.iterdir()):
            raise InvalidInput(f"path: {path} is not empty, and a mount would hide what is in it.")
    except OSError as error:
        raise InvalidInput(f"path: {path} cannot be used: {error.strerror}.") from None
    return is_new


def _finish(place: MountFolder, record: MountRecord, backlog: Backlog) -> None:
    _clear_away(record)
    if backlog.is_delivered:
        place.retire()


def _clear_away(record: MountRecord) -> None:
    """A write to a bare folder would seem to work, and reach no vault."""
    remove_socket(record.socket)
    try:
        os.statvfs(record.path)
    except OSError as error:
        if error.errno in (errno.ENOTCONN, errno.ENXIO):  # Its process was killed.
            _detach(record.path, force=True)
    if record.made_folder:
        with suppress(OSError):
            record.path.rmdir()


def _detach(path: Path, *, force: bool = False) -> None:
    if helper := shutil.which("fusermount3") or shutil.which("fusermount"):
        command = [helper, "-uz" if force else "-u"]
    else:
        command = ["umount", "-f"] if force else ["umount"]
    done = subprocess.run([*command, str(path)], capture_output=True, text=True, errors="replace")
    if done.returncode and (force or os.path.ismount(path)):
        cause = done.stderr.strip().rpartition(": ")[2]
        raise Unavailable(f"{path} stays mounted: {cause}. Leave the folder, and close its files.")
