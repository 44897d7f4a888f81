"""An exchange of a session, cut into sentences, and what the session model makes of them.

It marks what a sentence does, and judges how a later statement stands to an earlier one. A takeaway is what
lasts of an exchange or a note, put together from the marked sentences.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from memvault.domain.entry import Record
from memvault.domain.fields import VALUE_CHARS_MAX
from memvault.domain.value import Value
from memvault.text.prose import sentences, stems, words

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

VECTOR_BYTES = 384
FIRM_MIN = 0.5
ALONE_FIRM_MIN = 0.65
"""For words of the owner's that no words of the agent's bear out. Most such are chores and asides."""
CONTEXT_WEIGHT_MIN = 0.4
TERSE_WORDS_MAX = 2
"""So few need the agent's words, even those that the model is unsure of."""


class Turn(StrEnum):
    """One of the three messages of an exchange."""

    BEFORE = "before"
    """The agent's reply that the prompt answers."""
    PROMPT = "prompt"
    REPLY = "reply"


class Label(StrEnum):
    """What a sentence does. `training/stories/README.md` defines each."""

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


class TurnSentence(NamedTuple):
    """A sentence, and where it lies in its turn."""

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
    """Two statements to compare."""

    earlier: str
    later: str
    cosine: float | None = None
    """Of their vectors, where those are at hand."""
    unread: tuple[str, ...] = ()
    """What they say, where it has yet to be told from mere talk."""


class PairRelation(Value):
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

    def sentences(self) -> list[TurnSentence]:
        found = []
        for turn in Turn:
            if turn is not Turn.BEFORE or len(self.prompt) <= ACCEPTANCE_CHARS_MAX:
                own = list(sentences_of(turn, self.text_of(turn)))
                del own[SENTENCES_READ * 2 // 3 : -(SENTENCES_READ // 3)]
                found += own
        return found


def sentences_of(turn: Turn, text: str) -> Iterator[TurnSentence]:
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


def _of_line(turn: Turn, start: int, pieces: list[str], is_set_apart: bool) -> Iterator[TurnSentence]:
    if len(pieces) > 1 and turn is not Turn.PROMPT and _LIST_MARKER.fullmatch(pieces[0]):
        pieces = [pieces[0] + pieces[1], *pieces[2:]]
    for number, piece in enumerate(pieces):
        if _WORD_OR_EMOJI.search(piece):
            first, text = start + len(piece) - len(piece.lstrip()), piece.strip()
            yield TurnSentence(turn, first, first + len(text), text, number == 0, is_set_apart)
        start += len(piece)


WEIGHT_MIN = 0.5
"""What may well be only talk replaces nothing."""
COSINE_MIN = 0.28
LIKELY_MIN = 0.4
CERTAIN_MIN = 0.8


def is_likely(relation: PairRelation) -> bool:
    changes = relation.replaces + relation.amends
    return changes >= LIKELY_MIN and changes > relation.repeats


def is_sure(relation: PairRelation) -> bool:
    return relation.replaces >= CERTAIN_MIN


CLAIM_TYPE_BY_LABEL = {
    Label.DECISION: "decision",
    Label.RULE: "decision",
    Label.PERSONAL: "preference",
    Label.FACT: "fact",
    Label.GOTCHA: "lesson",
}
LABEL_BY_CLAIM_TYPE = {"decision": Label.DECISION, "preference": Label.RULE, "lesson": Label.GOTCHA}


class Takeaway(Record):
    """What the session model made of a memory, which is its subject."""

    entry_kind = "takeaway"

    label: Label
    weight: float
    """The chance that it lasts."""
    sureness: float
    """The chance that the label is right."""
    turns: tuple[Turn, ...] = ()
    """Where each piece of its evidence was said, if it was taken from an exchange."""
    vector: bytes
    model: str

    @property
    def is_firm(self) -> bool:
        """Likely enough to be told unasked. One that is not can still be recalled, and replace another."""
        return self.weight >= (ALONE_FIRM_MIN if self.turns == (Turn.PROMPT,) else FIRM_MIN)


class Quotation(NamedTuple):
    """Words, with the turn that said them."""

    turn: Turn
    text: str


@dataclass
class TakeawayDraft:
    """The sentences that a takeaway is put together from."""

    mark: Mark
    own: Quotation
    """The words that last."""
    context: list[Quotation] = field(default_factory=list)
    """The agent's proposal that they accept, and its statement of what they settled."""

    @property
    def quotations(self) -> list[Quotation]:
        """In the order in which they were said."""
        return sorted((self.own, *self.context), key=lambda each: list(Turn).index(each.turn))

    @property
    def text(self) -> str:
        return " ".join(quotation.text for quotation in self.quotations)

    @property
    def says_something(self) -> bool:
        """A bare "sure" does not, without the proposal that it accepts."""
        return (len(words(self.text)) > 2 and bool(stems(self.text))) or len(stems(self.text)) > 1

    def add(self, quotation: Quotation) -> None:
        is_first = all(each.turn is not quotation.turn for each in self.context)
        if is_first and len(self.text) + len(quotation.text) < VALUE_CHARS_MAX:
            self.context.append(quotation)


def drafts_of(exchange: Exchange, marks: Sequence[Mark]) -> list[TakeawayDraft]:
    """The owner's first. Words that mean nothing without their context are left out where it is lacking."""
    drafts = [_draft(exchange, run) for run in _lasting_runs(marks)]
    owners = [draft for draft in drafts if draft.own.turn is Turn.PROMPT]
    context = (mark for mark in marks if owners and mark.label in (Label.OFFER, Label.ECHO))
    for mark in sorted(context, key=lambda mark: (mark.label is Label.ECHO, -mark.weight)):
        text = exchange.text_of(mark.turn)[mark.start : mark.end]
        said = stems(text)
        nearest = max(owners, key=lambda draft: (len(said & stems(draft.text)), -len(draft.own.text)))
        if mark.weight >= CONTEXT_WEIGHT_MIN or len(stems(nearest.own.text)) <= TERSE_WORDS_MAX:
            nearest.add(Quotation(mark.turn, text))
    return [draft for draft in drafts if draft.says_something]


def _lasting_runs(marks: Sequence[Mark]) -> list[list[Mark]]:
    runs: list[list[Mark]] = []
    for mark in (each for each in marks if each.label in LASTING):
        if (
            runs
            and mark.joins
            and mark.turn is runs[-1][0].turn
            and mark.end - runs[-1][0].start <= VALUE_CHARS_MAX
        ):
            runs[-1].append(mark)
        else:
            runs.append([mark])
    return runs


def _draft(exchange: Exchange, run: Sequence[Mark]) -> TakeawayDraft:
    text = exchange.text_of(run[0].turn)[run[0].start : run[-1].end]
    if len(text) > VALUE_CHARS_MAX:
        text = text[:VALUE_CHARS_MAX].rsplit(maxsplit=1)[0]
    return TakeawayDraft(max(run, key=lambda mark: mark.weight), Quotation(run[0].turn, text))
