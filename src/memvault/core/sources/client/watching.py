"""Keeping folders current. Every round is a whole inventory, so a missed event or an outage loses nothing."""

import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import watchfiles

from memvault.core.sources.client.plan import ImportReport, resolved
from memvault.core.sources.client.scan import TOOL_FOLDERS
from memvault.errors import MemvaultError, NotFound, Unavailable

RESCAN_SECONDS = 60
RETRY_SECONDS = 3
QUIET_MILLISECONDS = 400
"""An editor's save is often several events."""


def watch(
    paths: Sequence[Path], import_once: Callable[[], ImportReport], stop: threading.Event, own_home: Path
) -> Iterator[ImportReport | MemvaultError]:
    """Yields each round's report, or the outage that put it off."""
    for _ in _occasions(paths, stop, own_home.resolve()):
        while not stop.is_set():
            try:
                report = import_once()
            except (Unavailable, NotFound) as outage:
                yield outage
                stop.wait(RETRY_SECONDS)
            else:
                yield report
                break


def _occasions(paths: Sequence[Path], stop: threading.Event, own_home: Path) -> Iterator[None]:
    """At the start, after each change, and now and then in case events were lost."""

    def matters(_: watchfiles.Change, changed: str) -> bool:
        path = Path(changed)
        return TOOL_FOLDERS.isdisjoint(path.parts) and not path.is_relative_to(own_home)

    while not stop.is_set():
        try:
            folders = _folders_by_inode(paths)
            seconds_idle = RESCAN_SECONDS
            for changes in watchfiles.watch(
                *folders.values(),
                watch_filter=matters,
                step=QUIET_MILLISECONDS,
                stop_event=stop,
                rust_timeout=1_000,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                seconds_idle += 1
                if changes or seconds_idle > RESCAN_SECONDS:
                    seconds_idle = 0
                    yield
                if folders != _folders_by_inode(paths):
                    break  # A folder came, went or was replaced: watch what is there now.
        except OSError:  # No watches left, or a file system without events.
            yield
            stop.wait(RETRY_SECONDS)


def _folders_by_inode(paths: Sequence[Path]) -> dict[int, Path]:
    """A file is watched through its folder, since editors replace it when they save."""
    folders = (path.parent if path.is_file() else path for path in map(resolved, paths))
    return {folder.stat().st_ino: folder for folder in folders if folder.is_dir()}
