"""A valid-time interval from the words that were given for its ends."""

from datetime import datetime

from memvault.domain.errors import InvalidInput
from memvault.domain.relative_dates import resolve_time


def stated_interval(
    valid_from: str | None, valid_to: str | None, said_at: datetime, default_start: datetime
) -> tuple[datetime, datetime | None]:
    """Relative words count from `said_at`, in its zone."""
    start = _resolve("valid_from", valid_from, said_at) or default_start
    end = _resolve("valid_to", valid_to, said_at)
    if end is not None and end <= start:
        raise InvalidInput(f"valid_to: {end.isoformat()} is not after the start, {start.isoformat()}.")
    return start, end


def _resolve(field: str, words: str | None, said_at: datetime) -> datetime | None:
    try:
        return None if words is None else resolve_time(words, said_at)
    except InvalidInput as error:
        raise InvalidInput(f"{field}: {error}") from None


def if_said_in(text: str, words: str | None) -> str | None:
    """A date decides what supersedes, and no verifier sees it. So a model may only point at one."""
    return words if words and words.casefold() in text.casefold() else None
