"""Holding a vault to the history that this client has seen, and letting go of what the vault forgot.

The hook's modules do the work. This says when, for the library and the commands alike, and loads no Pydantic.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memvault.domain.statements import Epoch
from memvault.errors import MemvaultError, Unavailable
from memvault.hook.connection import load_connection
from memvault.hook.contact import DELIVERIES_PATH, Contact, Post, destroy_outdated_briefs, review_kept
from memvault.hook.witness import CHECK_SECONDS, Witness

logger = logging.getLogger(__name__)


class HistoryWatch:
    """One home's watch on the server at `url`, or, without one, on the vault in that home."""

    def __init__(self, home: Path, url: str | None, post: Post) -> None:
        self._home, self._url, self._post = str(home), url, post
        self.has_warned = False
        self._next_look = 0.0
        """On the monotonic clock. Until then, an ordinary call costs nothing more."""

    def keep_up(self) -> int:
        """Check a server's history, and go through this home's caches. Counts the events to send again."""
        with self._explained():
            return Contact(self._home, self._url, self._post).check() if self._url else self._review_caches()

    def accept(self) -> int:
        """Trust the server as it is now. Counts the events to send again."""
        assert self._url, "only a server's history is watched"
        with self._explained():
            return Contact(self._home, self._url, self._post).accept()

    def after_call(self, *, outdates_clients: bool = False) -> None:
        """Keeps up if that is due, and logs an alarm once."""
        if outdates_clients:
            self._try_to_keep_up()
        if not self._url or time.monotonic() < self._next_look:
            return
        self._next_look = time.monotonic() + CHECK_SECONDS
        witness = Witness(self._home, self._url)
        if witness.is_due():
            self._try_to_keep_up()
        if not self.has_warned and (warning := witness.warning()):
            self.has_warned = True
            logger.warning("memvault: %s", warning)

    def warnings(self) -> tuple[str, ...]:
        """For a caller that shows them itself, so they are not logged too."""
        self.has_warned = True
        self._try_to_keep_up()
        return self._alarms()

    def _try_to_keep_up(self) -> None:
        with suppress(MemvaultError):  # The caller's own operation succeeded. `doctor` reports this.
            self.keep_up()

    def _alarms(self) -> tuple[str, ...]:
        """About this server, and about the agents'."""
        saved = load_connection(self._home)
        urls = filter(None, (self._url, saved and saved.url))
        return tuple(dict.fromkeys(filter(None, (Witness(self._home, url).warning() for url in urls))))

    def _review_caches(self) -> int:
        """No checkpoint is kept of a vault in this home: whoever rolls that back could roll back both."""
        if not any(Path(self._home, folder).exists() for folder in ("briefs", "spool")):
            return 0
        epoch = Epoch.of(self._post(DELIVERIES_PATH, {"events": []})["era"])
        destroy_outdated_briefs(self._home, epoch)
        return review_kept(self._home, epoch, self._post, None, is_trusted=not self._alarms())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Unavailable(
                f"This client's files in {self._home} cannot be used: {error.strerror}."
            ) from None
