"""Browser sessions are kept beside the vault, by their hash, so that one outlasts a restart and a restore."""

import hashlib
import secrets
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import AwareDatetime, ValidationError

from memvault.disk import DRAFT_PREFIX, make_private_directory, replace_file, sync_directory
from memvault.domain.value import Value
from memvault.store.home import Home

BROWSER_SESSION_PREFIX = "mvp_"
CLOCK_SLACK = timedelta(minutes=1)


class Issued(Value):
    """One browser session, as it is stored."""

    caller: str
    """The id of the token that it stands for."""
    once: bool
    expires_at: AwareDatetime


class BrowserSessions:
    """The sign-ins of browsers, kept by their hash beside the vault."""

    def __init__(self, home: Home) -> None:
        self._directory = home.path / "passes"
        self._last_seen = home.path / "passes.seen"

    def follow_the_clock(self, now: datetime) -> None:
        """A clock that goes back ends every pass, since nothing then says how old one is."""
        if not self._directory.exists():
            return
        with suppress(FileNotFoundError, ValueError):
            seen = datetime.fromisoformat(self._last_seen.read_text())
            if abs(now - seen) <= CLOCK_SLACK:
                return
            if now < seen:
                self._end_where(lambda path: True)
        with suppress(OSError):  # A full disk signs nobody out.
            replace_file(self._last_seen, now.isoformat().encode(), durable=False)

    def issue(self, issued: Issued, now: datetime) -> str:
        make_private_directory(self._directory)
        self.follow_the_clock(now)
        self._end_where(lambda path: _valid(path, now) is None)
        secret = BROWSER_SESSION_PREFIX + secrets.token_urlsafe(32)
        replace_file(self._path(secret), issued.model_dump_json().encode())
        return secret

    def use(self, secret: str, now: datetime) -> Issued | None:
        self.follow_the_clock(now)
        issued = _valid(self._path(secret), now)
        return None if issued and issued.once and not self.end(secret) else issued

    def end(self, secret: str) -> bool:
        """Of several who race to end it, one is told that it did."""
        try:
            self._path(secret).unlink()
        except FileNotFoundError:
            return False
        sync_directory(self._directory)
        return True

    def _end_where(self, is_over: Callable[[Path], bool]) -> None:
        for path in self._directory.glob("*"):
            if not path.name.startswith(DRAFT_PREFIX) and is_over(path):
                path.unlink(missing_ok=True)
        sync_directory(self._directory)

    def _path(self, secret: str) -> Path:
        return self._directory / hashlib.blake2s(secret.encode(errors="replace")).hexdigest()


def _valid(path: Path, now: datetime) -> Issued | None:
    try:
        issued = Issued.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    return issued if now < issued.expires_at else None
