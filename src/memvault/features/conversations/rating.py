"""From what a sentence of a chat probably is, to the verdict on it.

What an English statement is about, where that has one value at a time: a home, a job, a favourite.

A wrong subject ends a true fact, so whatever is in doubt gets none.

Cutting a message so that each fact is a memory of its own, and can end without taking another along.

The local judge of conversations: a linear head on the session model. `training/` makes its weights.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from memvault.disk import file_sha256
from memvault.domain.conversation import MemoryType, Role, Verdict
from memvault.models.session_model import SessionModel
from memvault.text.phrases import Phrases
from memvault.text.prose import folded, sentences

STANDING_MIN = 0.3
"""Below a half: a fact that fades is a worse error than talk that stays."""
SUBJECT_IMPORTANCE = 0.8
UNJUDGED = Verdict(type=MemoryType.FACT, importance=0.5, judge="none")
"""What no model could read must not fade."""

_CONTRACTIONS = (
    (r"\b(I)'?m\b", r"\1 am"),
    (r"\b(we|you)'re\b", r"\1 are"),
    (r"\b(I|we|you)'ve\b", r"\1 have"),
    (r"\b(name|number|address|birthday)'s\b", r"\1 is"),
    (r"(\w)n't\b", r"\1 not"),
    (r"^\W*(?:and|but) (?=(?:am|work|live|drive)\b)", "I "),
    (r"\bfavorite\b", "favourite"),
    (r"\bcolor\b", "colour"),
)
_NOT_SO = Phrases(r"""
    \w+'(?:d|ll) | too\W*$ | if | might | maybe | perhaps | would | could | wish | hope | want | plan(?:ning)?
  | going to | will | thinking | imagine | pretend | suppose | dream[te]d? | almost | nearly | also | as well
  | another | other | second
""")
_BYGONE = Phrases("used to | when i was | as a (?:child|kid) | years ago | back then")
_DENIED = Phrases("not | never")
_ENDED = Phrases("no longer | any ?more")

_NOT_A_NAME = r"(?:I|He|She|It|They|We|You|This|That|Who|What|Everyone|Nobody|Someone|People|The|My|Our|A)\b"
_NAME = rf"(?-i:(?!{_NOT_A_NAME})[A-ZÀ-Þ][^\W\d_]+)"
_KIN = (
    "mother|mum|mom|father|dad|parents|wife|husband|partner|girlfriend|boyfriend|sister|brother|son|daughter"
)
_WHO = rf"(?P<who>I|we|you|the user|(?:my|our|your) (?:{_KIN})|{_NAME}(?: {_NAME})?)"
_WHOSE = rf"(?P<who>my|our|your|the user's|{_NAME}'s)"
_ADVERBS = r"(?: (?:am|are|is|have|has|do|does|not|now|just|recently|finally|currently|actually|no longer))*"
_TRADES = (
    "teacher|nurse|doctor|engineer|developer|programmer|designer|lawyer|accountant|chef|student|manager"
    "|driver|mechanic|architect|dentist|pharmacist|scientist|journalist|electrician|plumber|carpenter"
    "|librarian|paramedic|consultant|analyst|therapist|professor|farmer|pilot|vet|barista|waiter|waitress"
)
_PLACE = r"(?!(?:an?|the|my|our|fear|hope|denial|peace|bed)\b)\w"
_STATEMENTS = (
    ("home", rf"(?:lives?|living|based|settled) in {_PLACE}|(?:moved|relocated)(?: back| house)? to {_NAME}"),
    ("dwelling", r"(?:lives?|living) in an? |moved (?:in)?to an? (?:\w+ )?(?:flat|apartment|house|cottage)"),
    ("job", rf"work(?:s|ing)? as |\w+ a (?:new )?job as |an? (?:\w+ )?(?:{_TRADES})\W*(?:$|now|at |in )"),
    ("job", r"(?:retired|unemployed)\W*(?:$|now)|(?:quit|lost|left) (?:my|his|her) job"),
    ("employer", rf"(?:work(?:s|ing)?|\w+ a (?:new )?job) (?:at|for) {_NAME}"),
    ("age", r"(?:turned |(?<=am )|(?<=is ))\d{1,3}(?: years old|\W*$| now| today| yesterday| last )"),
    ("weight", r"(?:weighs? (?:about |around )?|(?:up|down) to )\d+ ?(?:kilos|kg|lbs?|stone)"),
    ("name", rf"go(?:es)? by {_NAME}"),
    ("car", r"driv(?:es?|ing) an? "),
    ("diet", r"(?:gone |went |become |became )?(?:an? )?(?:vegetarian|vegan|pescatarian)\b"),
    ("marital status", r"(?:got )?(?:single|married|divorced|engaged|widowed)\W*(?:$|now|to )"),
)
_ABOUT_SOMEONE = tuple(
    (topic, re.compile(rf"(?<![\w'])(?<!of ){_WHO}{_ADVERBS} (?:{pattern})", re.IGNORECASE))
    for topic, pattern in _STATEMENTS
)
_CALL_ME = re.compile(rf"(?:^\W*|, |\b(?:please|can|just) )call me (?!\w+day\b){_NAME}", re.IGNORECASE)

_THING = r"(?:new |current )?(?P<thing>(?:[\w'-]+ ){0,3}?[\w-]+)"
_HAS_VALUE = re.compile(
    rf"\b{_WHOSE} {_THING} (?:is|are|(?:has |have |was |got )?(?:been )?(?:changed|moved) to) (?P<value>.+)",
    re.IGNORECASE,
)
_IS_VALUE_OF = re.compile(rf"(?P<value>\w+) is (?:now )?{_WHOSE} {_THING}(?: now)?\W*$", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"favourite .+|(?:.+ )?(?:name|nickname|number|address|email|birthday|age|size|postcode|pronouns|salary"
    r"|rent|budget|deadline|time ?zone|blood (?:type|group))"
)
_OPINION = re.compile(r"(?:so|too|very|really|quite|pretty|a bit|hard|easy|\w+ing)\b", re.IGNORECASE)
_SINGLE_ROLE = re.compile(
    r"manager|boss|doctor|dentist|landlord|landlady|therapist|partner|wife|husband|girlfriend|boyfriend"
    r"|employer|bank|home|car|phone|laptop|major"
)
_A_NAME = re.compile(rf"(?:now |called |named )*(?!\w+(?:ish|[iec]an|ese|ch|man|eek|iss|ic)\b){_NAME}")
"""Neither French nor Catholic."""
_A_TIME = re.compile(r"(?:now )?(?:(?:on|at|every) )?(?:\w+days?\b|\d{1,2}(?::\d\d|\s?[ap]m))", re.IGNORECASE)
_SAME_THING = {"number": "phone number", "mobile number": "phone number", "email address": "email"}

JOINED_CHARS_MAX = 600

# Grammar only: where a clause can begin, and which one leans on another.
_SPEAKER = r"(?:I|my|we|our|je|j|mon|ma|mes|nous|notre)\b"
_NEXT_CLAUSE = re.compile(
    rf"(?<=\s)(?:(?:and|but|et|mais) (?={_SPEAKER}|(?:am|work|live|drive)\b)|(?<=[,;] )(?={_SPEAKER}))",
    re.IGNORECASE,
)
_IS_A_CLAUSE = re.compile(r"\b(?:I|we|is|are|je|j|nous|est|sont)\b.* \w|'s \w", re.IGNORECASE)
_CONDITION = Phrases("if | when | unless | suppose | imagine | pretend | si | quand")
_GOES_ON = re.compile(r"\s*(?:he|she|it|they|his|her|its|their|that|elles?|ils)\b[^?]*$", re.IGNORECASE)

HEAD = Path(__file__).with_suffix(".safetensors")


class Gist(StrEnum):
    """What a sentence of a chat is about, as the local judge tells it."""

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


_SAME_THING |= {"boss": "manager", "favourite movie": "favourite film", "mum": "mother", "mom": "mother"}
_SAME_THING |= {"dad": "father"}


def _plain_wording(text: str) -> str:
    """With contractions spelt out. Capitals are kept, since they mark names."""
    text = " ".join(text.replace("’", "'").split())
    for pattern, replacement in _CONTRACTIONS:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def subject_of(text: str, speaker: str, listener: str) -> str | None:
    plain = _plain_wording(text)
    lower = folded(plain)
    if "?" in plain or _NOT_SO.are_in(lower) or _BYGONE.are_in(lower):
        return None
    if _CALL_ME.search(plain):
        return f"{speaker.casefold()}: name"
    for topic, statement in _ABOUT_SOMEONE:
        found = statement.search(plain)
        if found and (_ENDED.are_in(lower) or not _DENIED.are_in(folded(found[0]))):
            return f"{_person(found['who'], speaker, listener)}: {topic}"
    for wording in (_HAS_VALUE, _IS_VALUE_OF):
        if (found := wording.search(plain)) and (thing := _single_valued(found["thing"], found["value"])):
            return f"{_person(found['who'], speaker, listener)}: {thing}"
    return None


def _single_valued(thing: str, value: str) -> str | None:
    thing = _SAME_THING.get(thing.casefold(), thing.casefold())
    if _DENIED.pattern.match(folded(value)) and not _ENDED.are_in(folded(value)):
        return None
    if _ATTRIBUTE.fullmatch(thing):
        return None if _OPINION.match(value) and not thing.startswith("favourite") else thing
    if _A_TIME.match(value):
        return f"time of {thing}"
    return thing if _SINGLE_ROLE.fullmatch(thing) and _A_NAME.match(value) else None


def _person(who: str, speaker: str, listener: str) -> str:
    first, _, kin = who.casefold().removesuffix("'s").partition(" ")
    if first in ("i", "we", "my", "our", "you", "your"):
        person = (listener if first.startswith("you") else speaker).casefold()
        return f"{person}'s {_SAME_THING.get(kin, kin)}" if kin else person
    return f"{first} {kin}".strip().removeprefix("the ")


def clauses(text: str, lasts: Callable[[str], bool]) -> list[str]:
    """Pieces that join back into the text. A sentence is cut only beside a clause that lasts."""
    return [clause for sentence in sentences(text) for clause in _clauses_of(sentence, lasts)]


def _clauses_of(sentence: str, lasts: Callable[[str], bool]) -> Iterator[str]:
    start = 0
    is_conditional = "?" in sentence or _CONDITION.are_in(folded(sentence))
    for joint in () if is_conditional else _NEXT_CLAUSE.finditer(sentence):
        left, right = sentence[start : joint.start()], sentence[joint.start() :]
        if _IS_A_CLAUSE.search(left) and (lasts(left) or lasts(right)):
            yield left
            start = joint.start()
    yield sentence[start:]


def runs(pieces: Sequence[str], verdicts: Sequence[Verdict]) -> list[list[int]]:
    """The indexes of the pieces that stay together."""
    found: list[list[int]] = []
    for index, (piece, verdict) in enumerate(zip(pieces, verdicts, strict=True)):
        has_room = found and sum(len(pieces[each]) for each in (*found[-1], index)) <= JOINED_CHARS_MAX
        if has_room and _belongs_with(verdicts[found[-1][0]], piece, verdict):
            found[-1].append(index)
        else:
            found.append([index])
    return found


def _belongs_with(before: Verdict, piece: str, verdict: Verdict) -> bool:
    if verdict.subject:
        return False
    if _GOES_ON.match(piece) and before.type is not MemoryType.CHATTER:  # Alone, it would name no one.
        return verdict.importance <= before.importance or not before.subject
    return verdict.type is before.type and not verdict.type.is_standing and not before.subject


class ChatJudge:
    """The local judge of conversations: a linear head on the session model."""

    def __init__(self, model: SessionModel) -> None:
        self.version = f"chat-judge@{file_sha256(HEAD)[:8]}"
        self._model, self._head = model, load_file(HEAD)["head"]

    def rate(self, sentence: str, role: Role) -> Verdict:
        logits = np.append(self._model.features(sentence.strip()), 1) @ self._head
        raised = np.exp(logits - logits.max())
        return rate(dict(zip(Gist, (raised / raised.sum()).tolist(), strict=True)), role, self.version)
