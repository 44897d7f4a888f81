"""The process that serves one mount: FUSE in its main thread, and syncing beside it."""

import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

from memvault.client.mount.control import Answer, Backlog, MountStatus, Question, answering
from memvault.client.mount.filesystem import Filesystem
from memvault.client.mount.fuse import run_fuse
from memvault.client.mount.places import MountRecord, Place
from memvault.client.mount.syncing import Syncer
from memvault.errors import whereabouts
from memvault.features.files.api import SEARCH_FILES

POLL_SECONDS = 3
SETTLE_SECONDS = 1
"""A path is pushed once it has been left alone for this long, by when a save's temporary files are gone."""
DELAY_SECONDS_MAX = 10
"""For one that stays open, or keeps changing."""
DRAIN_SECONDS_MAX = 30

logger = logging.getLogger(__name__)


class MountServer:
    def __init__(self, syncer: Syncer, place: Place, record: MountRecord) -> None:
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

    def _answer(self, question: Question) -> Answer:
        if question.drain:
            self._drains.append(done := threading.Event())
            self._woken.set()
            done.wait(DRAIN_SECONDS_MAX)
        search = question.search and question.search.model_dump(exclude={"workspace"})
        return Answer(
            matches=self._syncer.read(SEARCH_FILES, **search) if search else None,
            status=status_of(self._record, self._syncer.backlog(), os.getpid()),
        )


def status_of(record: MountRecord, backlog: Backlog, pid: int | None = None) -> MountStatus:
    return MountStatus(
        **dict(backlog), workspace=record.workspace, path=str(record.path), url=record.url, pid=pid
    )
