"""The last checkpoint that this client saw at a server's address, and what it made of the ones since."""

import json
import os
import time
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from memvault.client.hook import files
from memvault.client.hook.checking import Document, discrepancy, is_announced, is_signed

CHECK_SECONDS = 60
_WAY_OUT = "If you know why, run `memvault checkpoint --accept`."
_UNREADABLE = "The checkpoint that this client had saved cannot be read, so a rollback could go unnoticed."


class Seen(NamedTuple):
    checkpoint: Document | None = None
    """The last that was trusted. It stays while there is an alarm, which ends if that ledger comes back."""
    restored_at_micros: int = 0
    alarm: str | None = None
    news: str | None = None
    """Of a restore, until a session's start has shown it."""


class Witness:
    def __init__(self, home: str, url: str) -> None:
        address = url.removeprefix("http://").rstrip("/")
        self._path = os.path.join(home, "checkpoints", sha256(address.encode()).hexdigest()[:32])

    def is_due(self) -> bool:
        try:
            return not 0 <= time.time() - os.path.getmtime(self._path) < CHECK_SECONDS
        except OSError:
            return True

    def seen(self) -> Seen:
        try:
            saved = files.read(self._path)
        except OSError:
            return Seen(alarm=_UNREADABLE)
        if saved is None:
            return Seen()
        content = saved.partition(b"\n")[0]
        return Seen(**json.loads(content)) if saved == _with_checksum(content) else Seen(alarm=_UNREADABLE)

    def warning(self) -> str | None:
        alarm = self.seen().alarm
        return f"{alarm} {_WAY_OUT}" if alarm else None

    def take_news(self) -> str | None:
        seen = self.seen()
        if seen.news:
            with suppress(OSError):
                self.save(seen._replace(news=None))
        return seen.news

    def save(self, seen: Seen) -> None:
        files.write(self._path, _with_checksum(json.dumps(seen._asdict()).encode()))


def after_seeing(seen: Seen, reply: Document) -> Seen:
    """`reply` answers for a checkpoint since that of `seen`."""
    if seen.alarm == _UNREADABLE:
        return seen
    now, restoration = reply["checkpoint"], reply["restoration"]
    is_same_vault = is_signed(now) and (seen.checkpoint or now)["public_key"] == now["public_key"]
    # Only a restore that is news excuses anything, or one restore would cover every later rollback.
    if (
        is_same_vault
        and restoration
        and restoration["at_micros"] > seen.restored_at_micros
        and is_announced(restoration, now["public_key"])
    ):
        news = f"The vault was restored from the backup {restoration['backup']}."
        return Seen(now, restoration["at_micros"], news=news if seen.checkpoint else None)
    alarm = discrepancy(seen.checkpoint, reply)
    return seen._replace(checkpoint=seen.checkpoint if alarm else now, alarm=alarm)


def _with_checksum(content: bytes) -> bytes:
    return b"%s\n%s\n" % (content, sha256(content).hexdigest().encode())
