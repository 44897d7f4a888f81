"""The judge where there is no provider. It reads English; any other statement counts as a fact."""

import re

from memvault.domain.conversation import MemoryType, Role, Verdict
from memvault.domain.conversing.subjects import KIN, is_asserted, plain_wording, subject_of
from memvault.domain.prose import stems
from memvault.domain.words import announces_change

RULES_VERSION = "rules/1"
SUBSTANCE_CHARS_MIN = 6
"""For scripts without spaces, where a sentence is one word."""


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?!\w)", re.IGNORECASE)


_PERSONAL = _any_of("I|me|my|we|our")
_OF_ONESELF = _any_of("I|my|we|our")
_CLOSE = rf"(?:{KIN}|twin|child|baby|dog|cat)\b"
_OF_ANOTHER = re.compile(
    rf"(?i:my|our) (?!(?:\w+ )?{_CLOSE})(?:[a-z]+ ){{1,3}}[A-Z][a-z]+ (?:is|has|can|\w+s)\b"
    r"|(?i:my|our) (?:friend|colleague|neighbou?r|client)\b"
    r"|(?!My|Our|The|We)[A-Z][a-z]+ (?:is|has|can?|\w+s)\b"
)
_REQUEST = _any_of(
    r"^\W*(?:(?:please|ok|okay|now),? )?(?:let's|tell|show|give|help|write|explain|recommend|make|find|list)"
)
_PLEASANTRY = _any_of(
    r"^\W*(?:hi|hello|hey|thanks|thank you|ok|okay|haha|lol|ugh|wow|sure|yes|no|bye|good (?:morning|night))"
)
_VITAL = _any_of(
    r"allerg\w+|diagnosed|medication|\w*grams of|\d+ ?mg|diabet\w+|asthma\w*|pregnant|blood (?:type|group)",
    r"disease|disorder|syndrome|intoleran\w+|\w*blind|deaf|disab\w+|wheelchair|surgery|cancer|epilep\w+",
    r"died|passed away|born|birthday|anniversary|phobia|terrified",
    r"remember (?:that|this)|do not forget|promised?",
)
_LIFE_EVENT = _any_of(
    r"married|divorced|graduated|studied|adopted|grew up|inherited|retired|when I was|years ago",
    r"(?:in|since) (?:19|20)\d\d|for \w+ years",
)
_TASTE = _any_of(
    r"I (?:\w+ly |do not |just )?(?:like|love|hate|prefer|enjoy|adore|dislike|loathe)|favourite",
    r"I (?:ca|can|cannot) ?(?:not )?stand|I am (?:not )?(?:keen on|fond of|into|a fan)",
)
_HABIT = _any_of(r"always|never|usually|every|each|on \w+days")
_PASSING = _any_of(
    r"today|tonight|yesterday|tomorrow|earlier|right now|just now|ago|at the weekend",
    r"on \w+day|after (?:breakfast|lunch|dinner|work)|I (?:might|will)",
    r"(?:this|last|next) (?:morning|afternoon|evening|night|week|weekend|month|\w+day)",
    r"I (?:feel|am feeling)|I am (?:so |a bit |really )?(?:tired|hungry|bored|sad|happy|back|off)",
)
_EVERYDAY = _any_of(
    r"(?:I|we|he|she|they|you) (?:just |finally )?(?:went|watched|ate|made|saw|tried|walked|cooked|talked)",
    r"(?:it|that|they) (?:was|were)",
)
"""Any other past that names no recent time may be a life's story, which must not fade."""
_OF_CHANGE = _any_of(
    r"any ?more|no longer|instead|correction|switched|swapped|changed|quit|stopped|sold|closed|cancel+ed",
    r"g[ai]ven? up|bro?ken? up|traded|turned (?:\w+ ){0,3}(?:up|down)|(?:gone|went) (?:up|down|over) to",
    r"(?:am|is|are) (?:up|down) to|(?:I|we) (?:have )?left|no more|(?:got|gotten) rid of|went back to",
    r"(?<!right )(?<!just )now|nowadays|these days|(?:my|our|the) new|actually|after all",
)


def rate(text: str, role: Role, speaker: str, listener: str) -> Verdict:
    subject = subject_of(text, speaker, listener)
    plain = plain_wording(text)
    if role is not Role.ASSISTANT:
        kind, importance = _of_a_person(plain, has_subject=subject is not None)
        if _OF_ANOTHER.match(plain) and not _VITAL.search(plain) and not _PERSONAL.search(plain, 3):
            importance = min(importance, 0.4)
    elif (subject or "").startswith(speaker.casefold()):
        kind, importance = MemoryType.FACT, 0.6
    else:  # What it says of the user is an echo, and no evidence.
        kind, importance = MemoryType.CHATTER, 0.1 if "?" in plain else 0.2
    return Verdict(type=kind, importance=importance, subject=subject and subject[:200], judge=RULES_VERSION)


def _of_a_person(plain: str, *, has_subject: bool) -> tuple[MemoryType, float]:
    lasting = MemoryType.PREFERENCE if _TASTE.search(plain) else MemoryType.FACT
    if has_subject:
        return lasting, 0.8
    if plain.rstrip("\"') ").endswith(("?", "？")) or _REQUEST.match(plain):
        return MemoryType.CHATTER, 0.1
    if _VITAL.search(plain):
        return lasting, 0.9
    if _LIFE_EVENT.search(plain):
        return lasting, 0.7
    is_personal = _PERSONAL.search(plain) is not None
    is_terse = len(stems(plain)) < 2 and (plain.isascii() or len(plain) < SUBSTANCE_CHARS_MIN)
    if not is_personal and (is_terse or _PLEASANTRY.match(plain)):
        return MemoryType.CHATTER, 0.1
    is_lasting = lasting is MemoryType.PREFERENCE or _HABIT.search(plain) or _tells_of_change(plain)
    if not is_lasting and (_PASSING.search(plain) or _EVERYDAY.search(plain)):
        return MemoryType.EVENT, 0.4
    return lasting, 0.65 if _OF_ONESELF.search(plain) else 0.5


def _tells_of_change(plain: str) -> bool:
    return is_asserted(plain) and bool(announces_change(plain) or _OF_CHANGE.search(plain))
