"""The last checkpoint that this client saw at a server's address, and how it judges the next against it.

A server's word is taken for nothing: each signature and each proof is checked here.
"""

import json
import os
import time
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from memvault.disk import read_if_present, replace_file
from memvault.domain import statements as merkle
from memvault.domain.statements import checkpoint_statement, restoration_statement

Document = dict[str, Any]
"""As in `features.proofs.api`, which the hook cannot afford to import."""

UNSIGNED = "The signature on the vault's checkpoint does not hold."

CHECK_SECONDS = 60
_WAY_OUT = "If you know why, run `memvault checkpoint --accept`."
_UNREADABLE = "The checkpoint that this client had saved cannot be read, so a rollback could go unnoticed."


def is_signed(checkpoint: Document) -> bool:
    statement = checkpoint_statement(checkpoint["size"], checkpoint["root"])
    return _holds(checkpoint["signature"], statement, checkpoint["public_key"])


def is_announced(restoration: Document, public_key: str) -> bool:
    statement = restoration_statement(restoration["backup"], restoration["entries"], restoration["at_micros"])
    return _holds(restoration["signature"], statement, public_key)


def discrepancy(earlier: Document | None, reply: Document) -> str | None:
    """None if the ledger has only grown since `earlier`."""
    now = reply["checkpoint"]
    if not is_signed(now):
        return UNSIGNED
    if earlier is None:
        return None
    if now["public_key"] != earlier["public_key"]:
        return "This is another vault than the one that signed the earlier checkpoint."
    if now["size"] < earlier["size"]:
        return f"The vault was rolled back: it had {earlier['size']:,} entries, and has {now['size']:,}."
    old_root, root, *proof = map(bytes.fromhex, (earlier["root"], now["root"], *reply["consistency"]))
    if not merkle.is_consistent(earlier["size"], old_root, now["size"], root, proof):
        return f"The vault was rewritten: its first {earlier['size']:,} entries are not what they were."
    return None


def _holds(signature: str, statement: bytes, public_key: str) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey  # Few hooks need it.

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
        key.verify(bytes.fromhex(signature), statement)
    except (InvalidSignature, ValueError):
        return False
    return True


class Seen(NamedTuple):
    """What a client knows of one server's history."""

    checkpoint: Document | None = None
    """The last that was trusted. It stays while there is an alarm, which ends if that ledger comes back."""
    restored_at_micros: int = 0
    alarm: str | None = None
    news: str | None = None
    """Of a restore, until a session's start has shown it."""


class Witness:
    """The file in which a client keeps what it has seen of one server."""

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
            saved = read_if_present(self._path)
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
        replace_file(self._path, _with_checksum(json.dumps(seen._asdict()).encode()))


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
