"""A decision holds for a source or a memory as it was shown, and is refused once that has changed."""

from collections.abc import Callable
from datetime import datetime

from memvault.app.vault import OpenVault
from memvault.domain.entry import Entry, R
from memvault.domain.errors import InvalidInput
from memvault.domain.memory import Memory
from memvault.domain.source import Source


def require_unchanged_source(vault: OpenVault, source: Entry[Source], since: datetime | None) -> None:
    def state(each: Source) -> object:
        return each.snapshot, each.revoked, each.on_hold, each.sensitivity, each.domain, each.reliability

    _require_unchanged(vault, source, since, state, source.record.label)


def require_unchanged_memory(vault: OpenVault, memory: Entry[Memory], since: datetime | None) -> None:
    def state(each: Memory) -> object:
        return each.text, each.is_revoked, each.withdrawal, each.valid_to

    _require_unchanged(vault, memory, since, state, memory.subject)


def _require_unchanged(
    vault: OpenVault, entry: Entry[R], since: datetime | None, state: Callable[[R], object], name: str
) -> None:
    """Every version counts: what was reinstated and revoked again is not what was shown."""
    if since is None or entry.recorded_at == since:
        return
    versions = vault.ledger.history(type(entry.record), entry.subject)
    shown = [each for each in versions if each.recorded_at <= since][-1:]
    later = [each for each in versions if each.recorded_at > since]
    if not shown or any(state(each.record) != state(shown[0].record) for each in later):
        raise InvalidInput(
            f"{name} has changed since it was shown, so it is left as it is. Look again, and then decide."
        )
