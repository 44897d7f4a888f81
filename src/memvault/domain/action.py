"""Something that an agent wants to do outside, which waits for the owner."""

import hashlib
from enum import StrEnum

from memvault.domain.entry import Record
from memvault.domain.freshness import Use


class ActionState(StrEnum):
    WAITING = "waiting"
    CONFIRMED = "confirmed"
    DECLINED = "declined"
    USED = "used"


class Action(Record):
    entry_kind = "action"

    use: Use
    content: str
    """With secrets masked. The digest is of the content as it was given."""
    sha256: str
    memories: tuple[str, ...]
    requested_by: str
    state: ActionState = ActionState.WAITING

    @property
    def is_closed(self) -> bool:
        return self.state in (ActionState.DECLINED, ActionState.USED)


def content_digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()
