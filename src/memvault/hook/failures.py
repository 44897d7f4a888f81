"""What went wrong where nobody was looking, kept to be shown once. Never holds content.

Each topic keeps its own latest failure, so that a server that is down cannot hide a loss.
"""

import os
import time
from contextlib import suppress

from memvault.disk import make_private_directory, private, read_if_present, remove_if_present

CAPTURE, DELIVERY, FULL, SET_ASIDE, CONTACT = _TOPICS = (
    "capture",
    "delivery",
    "full",
    "set-aside",
    "contact",
)
_SHOWN = ".shown"
_UNWRITTEN = "Events may be missing: the disk was full."


class Failures:
    """The latest failure of each topic, as files in the home."""

    def __init__(self, home: str) -> None:
        self._folder = os.path.join(home, "hook-failures")

    def note(self, topic: str, message: str) -> None:
        path = os.path.join(self._folder, topic)
        with suppress(OSError):
            if topic == DELIVERY and read_if_present(path + _SHOWN) == message.encode():
                return  # Still the same outage.
            make_private_directory(self._folder)
            # Written in place: a full disk still takes an empty file, which then says as much.
            with open(path, "wb", opener=private) as file:
                file.write(message.encode(errors="replace"))

    def resolve(self, topic: str) -> None:
        with suppress(OSError):
            remove_if_present(os.path.join(self._folder, topic))
            remove_if_present(os.path.join(self._folder, topic + _SHOWN))

    def take_unseen(self) -> list[str]:
        messages = []
        for topic in _TOPICS:
            path = os.path.join(self._folder, topic)
            with suppress(OSError):
                os.replace(path, path + _SHOWN)
                messages.append(_message(path + _SHOWN))
        return messages

    def last(self) -> str | None:
        """With its time, whether or not it was shown."""
        try:
            with os.scandir(self._folder) as entries:
                moment, path = max((entry.stat().st_mtime, entry.path) for entry in entries)
            return f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(moment))} {_message(path)}"
        except (OSError, ValueError):
            return None


def _message(path: str) -> str:
    return (read_if_present(path) or b"").decode(errors="replace") or _UNWRITTEN
