"""An exchange of a session, cut into sentences, and what a sentence can do in it."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from memvault.domain.value import Value
from memvault.text.prose import sentences

ACCEPTANCE_CHARS_MAX = 240
"""A longer prompt says for itself what it wants, and is read without the reply before it."""
SENTENCES_READ = 48
"""Of one message. Of a longer one, its start and its end are read."""
FENCED_LINES_READ = 2

_FENCE = re.compile(r"\s*(?:```|~~~)")
_MAIL_HEADERS = re.compile(
    r"^(?:From|De)\s?: .*\n(?:(?:To|À|Cc|Date|Sent|Envoyé|Reply-To)\s?: .*\n)*(?:Subject|Objet|To|À)\s?: ",
    re.MULTILINE,
)
_WORD_OR_EMOJI = re.compile(r"[^\W_]|[\U0001f300-\U0001faff]")
_LIST_MARKER = re.compile(r"\W*(?:\d{1,3}|[a-z])\.\W*")


class Turn(StrEnum):
    BEFORE = "before"
    """The agent's reply that the prompt answers."""
    PROMPT = "prompt"
    REPLY = "reply"


class Label(StrEnum):
    """`training/stories/README.md` defines each."""

    NONE = "none"
    DECISION = "decision"
    RULE = "rule"
    PERSONAL = "personal"
    FACT = "fact"
    GOTCHA = "gotcha"
    HANDOFF = "handoff"
    OFFER = "offer"
    ECHO = "echo"
    ONCE = "once"
    IDEA = "idea"
    PASTED = "pasted"


LASTING = (Label.DECISION, Label.RULE, Label.PERSONAL, Label.FACT, Label.GOTCHA)
LABELS_BY_TURN = {
    Turn.BEFORE: (Label.NONE, Label.OFFER),
    Turn.PROMPT: (Label.NONE, *LASTING, Label.HANDOFF, Label.ONCE, Label.IDEA, Label.PASTED),
    Turn.REPLY: (Label.NONE, Label.FACT, Label.GOTCHA, Label.HANDOFF, Label.ECHO, Label.IDEA),
}


class Sentence(NamedTuple):
    turn: Turn
    start: int
    end: int
    text: str
    starts_line: bool
    is_set_apart: bool
    """It stands in a code block, a block quotation or a pasted mail."""


class Mark(Value):
    """A sentence that does something, as the session model reads it."""

    turn: Turn
    start: int
    end: int
    label: Label
    weight: float
    """The chance of its label; for one that lasts, of any that lasts."""
    sureness: float
    """The chance of this very label."""
    joins: bool = False
    """It lasts, and goes on from the sentence just before it, which does too."""


class Pair(NamedTuple):
    earlier: str
    later: str
    cosine: float | None = None
    """Of their vectors, where those are at hand."""
    unread: tuple[str, ...] = ()
    """What they say, where it has yet to be told from mere talk."""


class Relation(Value):
    """The chances of how a later statement stands to an earlier one. The rest is that both stand."""

    replaces: float
    amends: float
    """It replaces a part."""
    repeats: float


class Exchange(Value):
    """A prompt of the owner's, between the agent's last replies before and after it."""

    before: str = ""
    prompt: str = ""
    reply: str = ""

    def text_of(self, turn: Turn) -> str:
        return {Turn.BEFORE: self.before, Turn.PROMPT: self.prompt, Turn.REPLY: self.reply}[turn]

    def sentences(self) -> list[Sentence]:
        found = []
        for turn in Turn:
            if turn is not Turn.BEFORE or len(self.prompt) <= ACCEPTANCE_CHARS_MAX:
                own = list(sentences_of(turn, self.text_of(turn)))
                del own[SENTENCES_READ * 2 // 3 : -(SENTENCES_READ // 3)]
                found += own
        return found


def sentences_of(turn: Turn, text: str) -> Iterator[Sentence]:
    """People do not wrap what they type to an agent, so a line's end is a sentence's end."""
    fenced_lines: int | None = None
    mail = pasted_mail(text) if turn is Turn.PROMPT else range(0)
    for line in re.finditer(r".+", text):
        if _FENCE.match(line[0]) and line[0].count("```") < 2:
            fenced_lines = 0 if fenced_lines is None else None
        elif fenced_lines is None:
            is_quoted = line[0].lstrip().startswith(">") or line.start() in mail
            yield from _of_line(turn, line.start(), sentences(line[0]), is_quoted)
        elif (fenced_lines := fenced_lines + 1) <= FENCED_LINES_READ:
            yield from _of_line(turn, line.start(), [line[0]], is_set_apart=True)


def pasted_mail(prompt: str) -> range:
    """From its headers on. Nothing marks its end: if the owner wrote nothing above, they wrote below."""
    headers = _MAIL_HEADERS.search(prompt)
    if headers is None:
        return range(0)
    body, last = prompt.find("\n\n", headers.end()), prompt.rstrip().rfind("\n\n")
    ends_with_the_owner = last > body and not prompt[: headers.start()].strip()
    return range(headers.start(), last if ends_with_the_owner else len(prompt))


def _of_line(turn: Turn, start: int, pieces: list[str], is_set_apart: bool) -> Iterator[Sentence]:
    if len(pieces) > 1 and turn is not Turn.PROMPT and _LIST_MARKER.fullmatch(pieces[0]):
        pieces = [pieces[0] + pieces[1], *pieces[2:]]
    for number, piece in enumerate(pieces):
        if _WORD_OR_EMOJI.search(piece):
            first, text = start + len(piece) - len(piece.lstrip()), piece.strip()
            yield Sentence(turn, first, first + len(text), text, number == 0, is_set_apart)
        start += len(piece)


WEIGHT_MIN = 0.5
"""What may well be only talk replaces nothing."""
COSINE_MIN = 0.28
LIKELY_MIN = 0.4
CERTAIN_MIN = 0.8


def is_likely(relation: Relation) -> bool:
    changes = relation.replaces + relation.amends
    return changes >= LIKELY_MIN and changes > relation.repeats


def is_sure(relation: Relation) -> bool:
    return relation.replaces >= CERTAIN_MIN
