"""Keeping a replica and the vault alike: take the vault's listing, then push the spool."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from memvault.client.backend import Backend
from memvault.client.mount.changes import PathChange, SyncAction, SyncStep, plan, stays_here
from memvault.client.mount.control import Backlog, Trouble
from memvault.client.mount.replica import CACHE_BYTES_MAX, Replica
from memvault.domain.contract import Contract
from memvault.domain.fields import MIB
from memvault.domain.files import Forgotten, is_within
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.errors import Forbidden, MemvaultError, NotFound, Unauthenticated, Unavailable
from memvault.features.files import api as files
from memvault.features.files.api import FileContent, FileInfo, FileKind, FileListing

READ_SECONDS_MAX = 25
PASS_SECONDS_MAX = 10
"""A long backlog must not keep remote changes from arriving."""
PREFETCH_SECONDS_MAX = 1
PREFETCHED_FILE_BYTES_MAX = MIB
NOTICES_MAX = 100


class Syncer:
    """Takes the vault's listing into a replica, and delivers its changes.

    Any thread may `read`. One alone calls the rest.
    """

    def __init__(self, replica: Replica, backend: Backend, workspace: str, contract: Contract) -> None:
        self.replica = replica
        self.contract = contract
        self.workspace = workspace
        self.notices: deque[Trouble] = deque(maxlen=NOTICES_MAX)
        if lost := replica.spool.lost_lines:
            reason = f"{lost:,} undelivered change(s) were damaged on this machine's disk, and are lost."
            self.notices.append(Trouble(path="/", reason=reason))
        self.outage: str | None = None
        self._backend = backend
        self._readers = ThreadPoolExecutor(4)
        self._last_purge: int | None = None
        self._refused_at: dict[str, int | None] = {}
        self._delivered: dict[str, str | None] = {}
        """The version that this mount last wrote, for a file that has been open since before that."""

    def backlog(self) -> Backlog:
        with self.replica.lock:
            backlog = Backlog.of(self.replica.changes)
            return backlog.model_copy(update={"notices": tuple(self.notices), "outage": self.outage})

    def read(self, operation: Operation[RequestT, ReplyT], **fields: object) -> ReplyT:
        """A server that accepts and hangs must not hang whoever reads the mount."""
        request = operation.request.model_validate({"workspace": self.workspace, **fields})
        reply = self._readers.submit(self._backend.call, operation, request)
        try:
            return reply.result(READ_SECONDS_MAX)
        except TimeoutError:
            reply.cancel()
            raise Unavailable(f"The vault did not answer within {READ_SECONDS_MAX} seconds.") from None

    def fetch(self, origin: FileInfo) -> FileContent:
        """The cache holds only exact bytes. A token asks each time, since what it may read can change."""
        with self.replica.lock:
            content = self.replica.cache.contents.get(origin.sha256)
        if content is not None and self.contract.is_owner:
            return FileContent(file=origin, content=content)
        try:
            fetched = self.read(files.READ_FILE, path=origin.path)
        except Unavailable:
            if content is None:
                raise
            return FileContent(file=origin, content=content)
        with self.replica.lock:
            if not fetched.is_masked:
                self.replica.cache.put(fetched.file.sha256, fetched.content)
        return fetched

    def sync(self, is_ready: Callable[[str], bool] = lambda path: True) -> bool:
        """One pass, which says whether it got anywhere."""
        try:
            self.refresh()
            has_moved_on = self._push(is_ready)
        except (MemvaultError, OSError) as error:
            self.outage = str(error)
            self._refused_at.clear()  # A server that was restarted may have other settings.
            return False
        self.outage = None
        return has_moved_on

    def drain(self) -> Backlog:
        self._refused_at.clear()
        while self.sync():
            pass
        return self.backlog()

    def refresh(self) -> None:
        replica = self.replica
        try:
            listing = self.read(files.LIST_FILES, recursive=True, unless_position=replica.position)
        except (Unauthenticated, Forbidden):  # A revoked token reads nothing more.
            with replica.lock:
                replica.follow(FileListing(entries=(), position=replica.position or 0))
                replica.position = None
            raise
        with replica.lock:
            if listing.position != replica.position:
                replica.follow(listing)
                if not self.contract.is_owner:
                    replica.cache.keep_only(())
            if listing.last_purge != self._last_purge:
                self._drop_editor_files(listing.last_purge)

    def prefetch(self) -> None:
        """So that the owner can go on reading during an outage."""
        replica, deadline = self.replica, time.monotonic() + PREFETCH_SECONDS_MAX
        with replica.lock:
            known = replica.remote.values() if self.contract.is_owner and self._backend.url else ()
            wanted = [i for i in known if not i.is_folder and i.sha256 not in replica.cache.contents]
        for info in wanted:
            if self.outage or time.monotonic() > deadline or replica.cache.size_bytes > CACHE_BYTES_MAX // 2:
                return
            if info.size_bytes <= PREFETCHED_FILE_BYTES_MAX:
                try:
                    self.fetch(info)
                except Unavailable:
                    return
                except MemvaultError:  # Whoever opens it is told.
                    continue

    def close(self) -> None:
        self._readers.shutdown(wait=False, cancel_futures=True)

    def _drop_editor_files(self, last_purge: int) -> None:
        """Any that is older than a purge may hold what was purged."""
        changes = self.replica.changes.items()
        older = [path for path, c in changes if stays_here(path, c) and c.seen_position < last_purge]
        if older:
            self.replica.spool.record(dict.fromkeys(older))
        self._last_purge = last_purge

    def _push(self, is_ready: Callable[[str], bool]) -> bool:
        replica, deadline, has_moved_on = self.replica, time.monotonic() + PASS_SECONDS_MAX, False
        with replica.lock:
            steps = plan(replica.changes, replica.remote) if replica.changes else []
        for step in steps:
            if due := self._begin(step, is_ready):
                has_moved_on |= self._attempt(due)
            if has_moved_on and time.monotonic() > deadline:
                break
        with replica.lock:
            replica.spool.tidy()
            replica.changed_at = {p: at for p, at in replica.changed_at.items() if p in replica.changes}
        return has_moved_on

    def _begin(self, step: SyncStep, is_ready: Callable[[str], bool]) -> SyncStep | None:
        replica, change = self.replica, step.change
        with replica.lock:
            is_refused = change.refusal and self._refused_at.get(step.path, -1) == replica.position
            if is_refused or replica.changes.get(step.path) is not change or not is_ready(step.path):
                return None
            replica.changed_at.pop(step.path, None)
            if step.action is SyncAction.WRITE and change.sha256 not in change.replaces:
                # Should the reply be lost, the next save must not take this one for another machine's.
                change = change.knowing(change.sha256)
                replica.spool.record({step.path: change})
        return step._replace(change=change)

    def _attempt(self, step: SyncStep) -> bool:
        take = {
            SyncAction.SETTLE: lambda step: self._replace(step, None),
            SyncAction.FETCH: self._fetch,
            SyncAction.REMOVE_FILE: self._remove,
            SyncAction.MOVE: self._move,
            SyncAction.REMOVE_FOLDER: self._remove,
            SyncAction.WRITE: self._write,
            SyncAction.MAKE_FOLDER: self._make_folder,
        }
        try:
            return take[step.action](step)
        except (Unavailable, Unauthenticated):
            raise
        except Forgotten as cause:
            return self._drop(step, f"dropped. {cause}")
        except MemvaultError as cause:
            if step.change.kind is None:
                return self._drop(step, f"not removed. {cause}")
            self._refused_at[step.path] = self.replica.position
            self._replace(step, step.change.but(refusal=str(cause)))
            return False

    def _fetch(self, step: SyncStep) -> bool:
        assert step.origin is not None
        fetched = self.fetch(step.origin)
        if fetched.is_masked:
            raise Forbidden(f"{step.origin.path} holds what this token may not read, so it cannot go there.")
        with self.replica.lock:
            return self._replace(step, self.replica.spooled(step.change, fetched.content).but(refusal=None))

    def _remove(self, step: SyncStep) -> bool:
        replica = self.replica
        with replica.lock:
            is_folder = step.action is SyncAction.REMOVE_FOLDER
            inner = (p for p in replica.changes if p != step.path and is_within(p, step.path))
            if is_folder and any(path in replica.remote for path in inner):
                return False
        with suppress(NotFound):
            self._send(files.REMOVE_FILE, path=step.path, replaces=self._known(step))
        with replica.lock:
            replica.remote.pop(step.path, None)
        return True

    def _move(self, step: SyncStep) -> bool:
        assert step.origin is not None
        self._send(files.MOVE_FILE, path=step.origin.path, to=step.path, replace=False)
        with self.replica.lock:
            self.replica.remote.pop(step.origin.path, None)
            self.replica.note(step.origin.model_copy(update={"path": step.path}))
        return True

    def _write(self, step: SyncStep) -> bool:
        replica, change = self.replica, step.change
        with replica.lock:
            if replica.changes.get(step.path) is not change:
                return False
            content = replica.spool.content(change.sha256 or "")
        written = self._send(
            files.WRITE_FILE,
            path=step.path,
            content=content,
            replaces=self._known(step),
            **change.model_dump(include={"seen_position", "modified_at", "executable"}),
        )
        with replica.lock:
            replica.note(written.file)
            replica.cache.put(written.file.sha256, content)
            self._delivered[step.path] = change.sha256
            if there := replica.remote.get(step.path):  # After a conflict too: the other version is unread.
                replica.last_read[there.source_id] = change.sha256
            if written.is_conflict:
                self._notice(step, f"changed elsewhere too. This machine's version is {written.file.path}.")
            self._replace(step, None)
        return True

    def _make_folder(self, step: SyncStep) -> bool:
        self._send(files.MAKE_FOLDER, path=step.path, exist_ok=True)
        with self.replica.lock:
            self.replica.note(FileInfo(path=step.path, kind=FileKind.FOLDER))
        return True

    def _known(self, step: SyncStep) -> tuple[str, ...]:
        return step.change.knowing(self._delivered.get(step.path)).replaces

    def _send(self, operation: Operation[RequestT, ReplyT], **fields: object) -> ReplyT:
        return self._backend.call(
            operation, operation.request.model_validate({"workspace": self.workspace, **fields})
        )

    def _replace(self, step: SyncStep, change: PathChange | None) -> bool:
        """Unless the path was changed again meanwhile."""
        with self.replica.lock:
            if is_current := self.replica.changes.get(step.path) is step.change:
                self.replica.spool.record({step.path: change}, durable=change is not None)
        return is_current

    def _drop(self, step: SyncStep, reason: str) -> bool:
        self._notice(step, reason)
        return self._replace(step, None)

    def _notice(self, step: SyncStep, reason: str) -> None:
        with self.replica.lock:
            self.notices.append(Trouble(path=step.path, reason=reason))
