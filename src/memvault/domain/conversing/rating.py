"""From what a sentence of a chat probably is, to the verdict on it."""

from collections.abc import Mapping
from enum import StrEnum

from memvault.domain.conversation import MemoryType, Role, Verdict

STANDING_MIN = 0.3
"""Below a half: a fact that fades is a worse error than talk that stays."""
SUBJECT_IMPORTANCE = 0.8
UNJUDGED = Verdict(type=MemoryType.FACT, importance=0.5, judge="none")
"""What no model could read must not fade."""


class Gist(StrEnum):
    VITAL = "vital"
    """An allergy, an illness, a loss."""
    IDENTITY = "identity"
    """Who the speaker is: name, age, home, work, family."""
    FACT = "fact"
    PREFERENCE = "preference"
    LISTENER = "listener"
    """A fact about whoever is spoken to."""
    ASIDE = "aside"
    """A fact about someone at a distance."""
    EVENT = "event"
    CHATTER = "chatter"


_WORTH = {
    Gist.VITAL: (MemoryType.FACT, 1.0),
    Gist.IDENTITY: (MemoryType.FACT, 0.85),
    Gist.FACT: (MemoryType.FACT, 0.65),
    Gist.PREFERENCE: (MemoryType.PREFERENCE, 0.65),
    Gist.LISTENER: (MemoryType.FACT, 0.5),
    Gist.ASIDE: (MemoryType.FACT, 0.35),
    Gist.EVENT: (MemoryType.EVENT, 0.4),
    Gist.CHATTER: (MemoryType.CHATTER, 0.1),
}
_WORTH_FROM_AN_ASSISTANT = dict.fromkeys(Gist, (MemoryType.CHATTER, 0.15)) | {
    Gist.IDENTITY: (MemoryType.FACT, 0.6)
}
"""Only who it is lasts. What it says of the user is an echo, and no evidence."""


def rate(chances: Mapping[Gist, float], role: Role, judge: str) -> Verdict:
    """First whether it stands. On that side, the likeliest gist's type and the importance to expect."""
    worth = _WORTH_FROM_AN_ASSISTANT if role is Role.ASSISTANT else _WORTH
    stands = sum(chance for gist, chance in chances.items() if worth[gist][0].is_standing) >= STANDING_MIN
    side = {gist: chance for gist, chance in chances.items() if worth[gist][0].is_standing == stands}
    kind, _ = worth[max(side, key=side.__getitem__)]
    importance = sum(chance * worth[gist][1] for gist, chance in side.items()) / sum(side.values())
    return Verdict(type=kind, importance=round(importance, 2), judge=judge)


def on_subject(verdict: Verdict, subject: str | None, role: Role, speaker: str) -> Verdict:
    """What has a subject stands, unless an assistant says it of someone else."""
    if subject is None:
        return verdict
    if role is not Role.ASSISTANT:
        kind = verdict.type if verdict.type.is_standing else MemoryType.FACT
        importance = max(verdict.importance, SUBJECT_IMPORTANCE)
    else:
        gist = Gist.IDENTITY if subject.startswith(speaker.casefold()) else Gist.LISTENER
        kind, importance = _WORTH_FROM_AN_ASSISTANT[gist]
    return Verdict(type=kind, importance=importance, subject=subject[:200], judge=verdict.judge)
