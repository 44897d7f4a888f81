"""Each workspace's last brief, sealed, for a session that starts while the server is down."""

import os
from contextlib import suppress
from hashlib import sha256

from memvault.client.hook import files
from memvault.client.hook.sealing import Seal


def keep_brief(home: str, workspace: str, text: str) -> None:
    """An empty one replaces the last too: what was forgotten must not linger here."""
    with suppress(OSError):
        files.remove(_path(home, workspace))
        if text:
            files.write(_path(home, workspace), _seal(home, workspace).close(text.encode()))


def last_brief(home: str, workspace: str) -> str:
    with suppress(OSError):
        if line := files.read(_path(home, workspace)):
            return (_seal(home, workspace).open(line) or b"").decode()
    return ""


def _seal(home: str, workspace: str) -> Seal:
    return Seal(home, f"brief:{workspace}")


def _path(home: str, workspace: str) -> str:
    return os.path.join(home, "briefs", sha256(workspace.encode()).hexdigest()[:32])
