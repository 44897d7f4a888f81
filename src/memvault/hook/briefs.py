"""Each workspace's last brief, sealed, for a session that starts while the server is down.

A file is named for its workspace, its vault, and what that vault had forgotten by then.
"""

import os
from contextlib import suppress
from hashlib import sha256

from memvault.disk import names_in, read_if_present, remove_if_present, replace_file
from memvault.domain.statements import Epoch
from memvault.hook.seal import Seal
from memvault.text.secrets.finding import mask_secrets


def keep_brief(home: str, workspace: str, text: str, epoch: Epoch) -> None:
    """An empty one replaces the last too: what was forgotten must not linger here."""
    with suppress(OSError):
        for path in _paths(home, workspace):
            remove_if_present(path)
        if text:
            path = os.path.join(home, "briefs", f"{_stem(workspace)}.{epoch.vault}.{epoch.forgetting}")
            replace_file(path, _seal(home, workspace).close(text.encode()))


def last_brief(home: str, workspace: str) -> str:
    with suppress(OSError):
        for line in filter(None, map(read_if_present, _paths(home, workspace))):
            return mask_secrets(
                (_seal(home, workspace).open(line) or b"").decode()
            )  # It may be an older hook's.
    return ""


def destroy_outdated_briefs(home: str, epoch: Epoch) -> None:
    """Every brief of this vault from an earlier epoch: any of them may quote a shared workspace."""
    destroy_briefs(home, epoch.vault, sparing=epoch.forgetting)


def destroy_briefs(home: str, vault: str, sparing: str | None = None) -> None:
    for path in _paths(home):
        marks = os.path.basename(path).split(".")[1:]
        if vault in marks and sparing not in marks:
            remove_if_present(path)


def _seal(home: str, workspace: str) -> Seal:
    return Seal(home, f"brief:{workspace}")


def _stem(workspace: str) -> str:
    return sha256(workspace.encode()).hexdigest()[:32]


def _paths(home: str, workspace: str | None = None) -> list[str]:
    """Drafts come last."""
    folder, stem = os.path.join(home, "briefs"), "" if workspace is None else _stem(workspace)
    return [os.path.join(folder, name) for name in reversed(names_in(folder)) if stem in name]
