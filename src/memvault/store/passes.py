"""Passes are kept beside the vault, by their hash, so that one outlasts a restart and a restore."""

import hashlib
import secrets
from datetime import datetime
from pathlib import Path

from pydantic import AwareDatetime, ValidationError

from memvault.disk import sync_directory
from memvault.domain.leaps import DRIFT
from memvault.domain.value import Value
from memvault.store.files import DRAFT_PREFIX, replace_file
from memvault.store.home import Home

PASS_PREFIX = "mvp_"


class Issued(Value):
    caller: str
    """The id of the token that it stands for."""
    once: bool
    expires_at: AwareDatetime
    issued_at: AwareDatetime | None = None


class Passes:
    def __init__(self, home: Home) -> None:
        self._directory = home.path / "passes"

    def issue(self, issued: Issued, now: datetime) -> str:
        for path in self._directory.glob("*"):
            if not path.name.startswith(DRAFT_PREFIX) and _valid(path, now) is None:
                path.unlink(missing_ok=True)
        secret = PASS_PREFIX + secrets.token_urlsafe(32)
        replace_file(self._path(secret), issued.model_dump_json().encode())
        return secret

    def use(self, secret: str, now: datetime) -> Issued | None:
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

    def _path(self, secret: str) -> Path:
        return self._directory / hashlib.blake2s(secret.encode(errors="replace")).hexdigest()


def _valid(path: Path, now: datetime) -> Issued | None:
    try:
        issued = Issued.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    is_from_a_leap = issued.issued_at is not None and issued.issued_at > now + DRIFT
    return issued if now < issued.expires_at and not is_from_a_leap else None
