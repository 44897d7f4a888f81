"""Takeaways: what lasts of an exchange or a note, put together from the sentences that the model marked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memvault.domain.entry import Record
from memvault.domain.exchange import LASTING, Exchange, Label, Mark, Turn
from memvault.domain.fields import VALUE_CHARS_MAX
from memvault.text.prose import stems, words

VECTOR_BYTES = 384
FIRM_MIN = 0.5
ALONE_FIRM_MIN = 0.65
"""For words of the owner's that no words of the agent's bear out. Most such are chores and asides."""
CONTEXT_WEIGHT_MIN = 0.4
TERSE_WORDS_MAX = 2
"""So few need the agent's words, even those that the model is unsure of."""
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
    turn: Turn
    text: str


@dataclass
class TakeawayDraft:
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
