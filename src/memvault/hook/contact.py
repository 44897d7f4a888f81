"""What a client keeps of a vault, and lets go of when it is in touch with it.

It keeps each workspace's last brief, for a session that starts while the server is down, and the events that
were delivered, until a backup covers them. Each file is named for the vault's epoch. In a later epoch a brief
is destroyed, and the vault is asked about the events again, by id. So it is about those that were set aside.
"""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256

from memvault.disk import names_in, read_if_present, remove_if_present, replace_file
from memvault.domain.statements import Epoch, vault_mark
from memvault.hook.cleaning import Event
from memvault.hook.seal import Seal
from memvault.hook.spool import (
    ASIDE,
    BATCH_EVENTS_MAX,
    KEPT,
    WAITING,
    Segments,
    aside_since,
    has_passed,
    kept_in,
)
from memvault.hook.witness import Document, Seen, Witness, after_seeing
from memvault.text.secrets.finding import mask_secrets

AskStates = Callable[[list[dict[str, str]]], list[str]]

_NAME_KEYS = ("workspace", "session", "id")
_NAME = r"(?!\s*$)[^\x00-\x1f\x7f-\x9f]{1,200}"
_DOUBTED = "doubted"
"""In place of an epoch's backup, so that its segments are gone through again once the vault is trusted."""

Post = Callable[[str, Document], Document]

CHECKPOINT_PATH, DELIVERIES_PATH = "/v1/checkpoint", "/v1/capture/fates"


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
            brief = _seal(home, workspace).open(line) or b""
            return mask_secrets(brief.decode())  # It may be an older hook's.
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


class KeptEvents:
    """The delivered events that no backup covers yet, and those that were set aside."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._segments = Segments(os.path.join(home, "spool"))

    def is_behind(self, epoch: Epoch, *, is_trusted: bool) -> bool:
        return bool(self._outdated(_as_named(epoch, is_trusted)))

    def review(self, epoch: Epoch, ask: AskStates, deadline: float | None, *, is_trusted: bool) -> int:
        """Destroy what was forgotten or backed up, put what is missing back in line, and count that.

        A vault that is not trusted is believed only about what it forgot. What the deadline leaves over
        is taken up by the next call.
        """
        epoch = _as_named(epoch, is_trusted)
        if not self._outdated(epoch):
            return 0
        missing = 0
        with suppress(BlockingIOError), self._segments.locked("drain", deadline):
            for name in self._outdated(epoch):
                if has_passed(deadline):
                    break
                if name.endswith(ASIDE):
                    self._review_aside(name, epoch, ask)
                else:
                    missing += self._review_segment(name, epoch, ask, is_trusted)
        return missing

    def discard(self, vault: str) -> None:
        for name in self._of(vault):
            with self._segments.locked():
                self._segments.remove(name)

    def _of(self, vault: str) -> list[str]:
        return [name for name in self._segments.names(KEPT) if f".{vault}-" in name]

    def _outdated(self, epoch: Epoch) -> list[str]:
        names = (*self._of(epoch.vault), *self._segments.names(ASIDE))
        return [name for name in names if not name.endswith((kept_in(epoch), aside_since(epoch)))]

    def _states(self, name: str, ask: AskStates) -> dict[bytes, str]:
        """By line. One that is damaged, or was rejected for its names, cannot be asked about."""
        seal = Seal(self._home, "spool")
        opened = {line: seal.open(line) for line in self._segments.read(name)}
        events = {line: json.loads(content) for line, content in opened.items() if content}
        named = {line: event for line, event in events.items() if _is_named(event)}
        names = [{key: event[key] for key in _NAME_KEYS} for event in named.values()]
        answers = [
            state
            for start in range(0, len(names), BATCH_EVENTS_MAX)
            for state in ask(names[start : start + BATCH_EVENTS_MAX])
        ]
        return dict(zip(named, answers, strict=True))

    def _review_aside(self, name: str, epoch: Epoch, ask: AskStates) -> None:
        """These are the only copies, so nothing but a purge destroys one."""
        states = self._states(name, ask)
        with self._segments.locked():
            staying = [line for line in self._segments.read(name) if states.get(line) != "forgotten"]
            self._segments.split(name, {aside_since(epoch): staying})

    def _review_segment(self, name: str, epoch: Epoch, ask: AskStates, is_trusted: bool) -> int:
        states = {
            line: state if is_trusted or state in ("forgotten", "out_of_reach") else "held"
            for line, state in self._states(name, ask).items()
        }
        missing = [line for line, state in states.items() if state == "missing"]
        held = [line for line, state in states.items() if state == "held"]
        with self._segments.locked():
            if name not in self._segments.names(KEPT):  # It was shed meanwhile.
                return 0
            self._segments.split(name, {WAITING: missing, kept_in(epoch): held})
        return len(missing)


def _is_named(event: Event) -> bool:
    names = map(event.get, _NAME_KEYS)
    return all(isinstance(name, str) and re.fullmatch(_NAME, name) for name in names)


def _as_named(epoch: Epoch, is_trusted: bool) -> Epoch:
    return epoch if is_trusted else epoch._replace(backup=_DOUBTED)


class Contact:
    """A client in touch with one server: it checks the history, and goes through what is kept.

    Errors of `post` pass through. Each step counts the kept events that it put back in line.
    """

    def __init__(self, home: str, url: str, post: Post) -> None:
        self._home, self._post = home, post
        self._kept = KeptEvents(home)
        self.witness = Witness(home, url)

    def follow(self, epoch: Epoch, deadline: float | None = None) -> int:
        """After any reply that names its epoch. It asks nothing of the server, unless the epoch is new."""
        destroy_outdated_briefs(self._home, epoch)
        is_behind = self._kept.is_behind(epoch, is_trusted=not self.witness.seen().alarm)
        return self.check(deadline) if is_behind else 0

    def check(self, deadline: float | None = None) -> int:
        return self._check_against(self.witness.seen(), deadline)

    def accept(self) -> int:
        """Trust the vault as it is now. Call after a check, which leaves every kept event in doubt."""
        before = self.witness.seen().checkpoint
        missing = self._check_against(Seen(), None)
        now = self.witness.seen().checkpoint
        if before and now and before["public_key"] != now["public_key"]:
            # No purge of the earlier vault could reach these again, and they are not for this one.
            self._kept.discard(vault_mark(before["public_key"]))
            destroy_briefs(self._home, vault_mark(before["public_key"]))
        return missing

    def _check_against(self, seen: Seen, deadline: float | None) -> int:
        since_size = seen.checkpoint["size"] if seen.checkpoint else 0
        reply = self._post(CHECKPOINT_PATH, {"since_size": since_size})
        epoch = Epoch.of(reply["era"])
        destroy_outdated_briefs(self._home, epoch)
        seen = after_seeing(seen, reply)
        self.witness.save(seen)
        return review_kept(self._home, epoch, self._post, deadline, is_trusted=not seen.alarm)


def review_kept(home: str, epoch: Epoch, post: Post, deadline: float | None, *, is_trusted: bool) -> int:
    def ask(events: list[dict[str, str]]) -> list[str]:
        return list(post(DELIVERIES_PATH, {"events": events})["fates"])

    return KeptEvents(home).review(epoch, ask, deadline, is_trusted=is_trusted)
