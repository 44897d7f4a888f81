"""A Codex login that several processes share.

Its refresh token works once, and two Codex processes that renew at the same time both present it. So a call
gets the refresh token only while it holds `auth.lock`, which Hindsight also takes before it renews.
"""

import base64
import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from memvault.disk import try_lock
from memvault.domain.local_paths import local_path
from memvault.models.providers.base import LoginExpired, ProviderOutage

RENEWAL = "Run `codex login`, or on a server `memvault provider login`, as the user that runs memvault."
FILE_NAME = "auth.json"
EARLY_SECONDS = 600
"""Codex renews a token some minutes before it expires."""
LOCK_POLL_SECONDS = 0.05

T = TypeVar("T")
Document = dict[str, Any]
_DOCUMENT = TypeAdapter(Document)


def login_file() -> Path:
    return local_path(os.environ.get("CODEX_HOME") or "~/.codex") / FILE_NAME


@dataclass(frozen=True)
class Login:
    file: Path
    call_seconds: float

    def use(self, home: Path, call: Callable[[], T]) -> T:
        """Make a call whose Codex has its home in `home`."""
        seen = self._read()
        if not seen.get("tokens"):  # An API key is never renewed.
            return self._with_link(home, call)
        if _expiry(seen) > time.time() + self.call_seconds + EARLY_SECONDS:
            with suppress(LoginExpired):  # The vendor can end a token early.
                return _with_copy(home, seen, call)
        with self.locked():
            try:
                if self._read() == seen:
                    return self._with_link(home, call)
            except ProviderOutage:  # Codex can renew a refused token, and still give up on the call.
                if self._read() == seen:
                    raise
            renewed = self._read()
        return _with_copy(home, renewed, call)

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            lock = self.file.with_suffix(".lock").open("a")
        except OSError as error:
            cause = f"{self.file.parent} must be writable, for Codex to renew its login: {error.strerror}."
            raise LoginExpired(cause) from None
        with lock:
            deadline = time.monotonic() + self.call_seconds
            while not try_lock(lock.fileno()):
                if time.monotonic() > deadline:
                    raise ProviderOutage("Another process is still renewing the Codex login.")
                time.sleep(LOCK_POLL_SECONDS)
            yield

    def _read(self) -> Document:
        try:
            return _DOCUMENT.validate_json(self.file.read_bytes())
        except (OSError, ValidationError):
            in_file = 'If it uses the system keyring, first set `cli_auth_credentials_store = "file"` for it.'
            raise LoginExpired(f"Codex has no login in {self.file}. {RENEWAL} {in_file}") from None

    def _with_link(self, home: Path, call: Callable[[], T]) -> T:
        """A renewal is then saved at once, even if this process is killed."""
        link = home / FILE_NAME
        link.unlink(missing_ok=True)
        link.symlink_to(self.file)
        try:
            return call()
        finally:
            if link.exists() and not link.is_symlink():  # Renewed by replacing the link.
                shutil.copyfile(link, self.file)


def _with_copy(home: Path, login: Document, call: Callable[[], T]) -> T:
    copy = home / FILE_NAME
    copy.unlink(missing_ok=True)
    tokens = login.get("tokens")
    copy.write_text(json.dumps(login | {"tokens": tokens and {**tokens, "refresh_token": ""}}))
    return call()


def _expiry(login: Document) -> float:
    """Of the access token. Zero if it does not say."""
    try:
        claims = login["tokens"]["access_token"].split(".")[1]
        return float(json.loads(base64.urlsafe_b64decode(claims + "=="))["exp"])
    except (ValueError, LookupError, TypeError, AttributeError):
        return 0
