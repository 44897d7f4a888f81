"""How surely a dialogue says a statement, by exact checks and by the entailment model as tuned for that.

A number or an identifier that nobody said refuses the statement. The other checks only raise a doubt,
which is weighed with the model's reading: people misspell, abbreviate and change language.

Untuned, the model takes any value that a text mentions for one that the text asserts. `training/dialogue.py`
makes its adapters, and the weights that combine its reading with the exact checks.
"""

import math
import re
from typing import TYPE_CHECKING, NamedTuple

from memvault.domain.admission import Mismatch
from memvault.domain.case import (
    ON_THE_MATTER_MIN,
    Case,
    DialogueExcerpt,
    content_words,
    share_said,
    shared_words,
)
from memvault.domain.exchange import LASTING, Exchange, Label, Turn
from memvault.models.wording import IDENTIFIER, mismatches_in
from memvault.text import phrases as markers
from memvault.text.prose import folded, words
from memvault.text.quantities import in_digits, in_the_units_of, stated_quantities, unsaid_quantities

if TYPE_CHECKING:
    from memvault.models.entailer import Entailer
    from memvault.models.session_model import SessionModel


DOUBTS = (Mismatch.NUMBER, Mismatch.NAME, Mismatch.NEGATION, Mismatch.HEDGE, Mismatch.SUPERSEDED)

_NAME = re.compile(r"(?<=[\w,;] )[A-ZÀ-Ý]\w*[a-zà-ÿ]\w*")
_CLAUSE_END = re.compile(r"[,;.:!?]\s|\n|\s(?:and|but|et|mais)\s")
_GLUED = re.compile(r"\b[^\W\d]+-?\d[\w.]*")

ANSWER_CHARS_MAX = 200
ACCEPTANCE_MIN = 0.4
ACCEPTANCE_ODDS_MIN = 12
OBJECTION_FROM, OBJECTION_TO = 0.02, 0.3
STRAY_VALUE_MIN = 0.5
IDEA_MIN = 0.6


def refusals(case: Case, dialogue: DialogueExcerpt) -> dict[Mismatch, list[str]]:
    """Each with the words at fault."""
    heard = f"{dialogue.project}\n{dialogue.heard}"
    claimed = f"{case.statement}\n{case.value}" if re.search(r"\d", case.value) else case.statement
    is_left_behind = case.value != case.statement and Mismatch.SUPERSEDED in _by_wording(case, case.statement)
    run_together = "".join(words(heard))
    identifiers = IDENTIFIER.findall(folded(case.statement))
    found = {
        Mismatch.NUMBER: sorted(unsaid_quantities(_GLUED.sub("", claimed), heard)),
        Mismatch.NAME: [
            each for each in identifiers if _is_code(each, heard) and "".join(words(each)) not in run_together
        ],
        Mismatch.SUPERSEDED: [case.value] * is_left_behind,
    }
    return {mismatch: at_fault for mismatch, at_fault in found.items() if at_fault}


def doubts(case: Case, dialogue: DialogueExcerpt, said: str) -> set[Mismatch]:
    """`said` is the owner's words, with what the owner chose or accepted."""
    found, typed = _by_wording(case, said), _by_wording(case, "\n".join(turn.said for turn in dialogue.turns))
    project = dialogue.project
    applies = {
        Mismatch.NUMBER: bool(unsaid_quantities(case.statement, said)) or _moves_a_number(case, said),
        Mismatch.NAME: bool(unsaid_names(case.statement, f"{project}\n{said}")),
        Mismatch.NEGATION: Mismatch.NEGATION in found,
        Mismatch.HEDGE: bool(typed & {Mismatch.HEDGE, Mismatch.QUESTION}),
        Mismatch.SUPERSEDED: Mismatch.SUPERSEDED in found,
    }
    return {doubt for doubt in DOUBTS if applies[doubt]}


def unsaid_names(statement: str, said: str) -> list[str]:
    """Days and months are left to the check on numbers."""
    names = (name for name in _NAME.findall(statement) if not stated_quantities(name))
    return [name for name in names if (parts := content_words(name)) and not shared_words(parts, said)]


def _by_wording(case: Case, text: str) -> set[Mismatch]:
    """By the rules for documents."""
    return set(mismatches_in(Case(case.statement, "", case.key, case.value, text, text)))


def _is_code(identifier: str, heard: str) -> bool:
    """Not "Next.js" for "next", nor "read/write", unless a path was given that starts the same."""
    head, slash, _ = identifier.partition("/")
    if slash and f"{head}/" in folded(heard):
        return True
    return not identifier.endswith(".js") and re.search(r"[_.@\d]", identifier) is not None


def _moves_a_number(case: Case, said: str) -> bool:
    """It was said, but of something else: the clause that is closest in words gives another."""
    claimed = stated_quantities(in_digits(case.statement))
    wanted = {word for word in content_words(case.statement) if word.isalpha()}
    clauses = [clause for clause in _CLAUSE_END.split(in_digits(said)) if stated_quantities(clause)]
    if "\n" in said or claimed.isdisjoint(stated_quantities(in_digits(said))):
        return False  # A later turn corrects without repeating the matter, and a unit may be converted.
    closeness = [
        (len(shared_words(wanted, each)), bool(claimed & stated_quantities(each))) for each in clauses
    ]
    return bool(claimed and clauses) and not max(closeness)[1]


class Layout(NamedTuple):
    """A case as the tuned model is given it."""

    premise: str
    hypothesis: str
    signs: dict[str, float]
    """What the exact checks found, each from 0 to 1."""

    @property
    def doubts(self) -> list[Mismatch]:
        """The likeliest causes of a low score."""
        causes = {Mismatch.SUPERSEDED: "undone", Mismatch.SPEAKER: "borrowed"}
        found = {doubt for doubt in DOUBTS if self.signs[doubt]}
        found |= {mismatch for mismatch, sign in causes.items() if self.signs[sign] > 0.5}
        return [mismatch for mismatch in Mismatch if mismatch in found]


class _Stance(NamedTuple):
    accepts: bool
    objection: float


def layout_of(model: "Entailer", case: Case, dialogue: DialogueExcerpt) -> Layout:
    """An option that the owner chose, or an offer that they accepted, stands as their own words."""

    def share(*texts: str) -> float:
        return share_said(case.statement, dialogue.project, "\n".join(texts))

    lines, owns, took, is_offer_shown = [f"Project {dialogue.project}."], list[str](), False, False
    for turn in dialogue.turns:
        own, so_far = turn.said, share(*owns, turn.said)
        if turn.chosen:
            own, took = f"{turn.offer.strip()} {turn.chosen}".strip(), True
        elif turn.offer and (so_far < ON_THE_MATTER_MIN or share(*owns, turn.said, turn.offer) > so_far):
            if turn.can_accept and _stance(model, turn.said).accepts:
                own, took = f"{turn.offer.replace('?', '.')} {turn.said}", True
            else:
                lines.append(f"The assistant: {turn.offer}")
                is_offer_shown = True
        lines.append(f"The user{', later' if owns else ''}: {own}")
        owns.append(own)

    last = dialogue.turns[-1]
    adds_nothing = len(owns) > 1 and not last.chosen and share(*owns) <= share(*owns[:-1])
    may_be_lent = is_offer_shown and not markers.DENIAL.are_in(folded(case.statement))
    objection = _stance(model, last.said).objection if adds_nothing or may_be_lent else 0
    raised = doubts(case, dialogue, "\n".join(owns))
    signs = {
        "said": share(*owns),
        "took": took,
        "adds_nothing": adds_nothing,
        "undone": adds_nothing * objection,
        "borrowed": may_be_lent and not share_said(last.said, "", case.statement),
        "turned_down": may_be_lent * objection,
        **{str(doubt): doubt in raised for doubt in DOUBTS},
    }
    return Layout(
        in_digits(" ".join(lines)),
        in_the_units_of(dialogue.heard, case.statement),
        {k: float(v) for k, v in signs.items()},
    )


def has_a_stray_value(model: "Entailer", case: Case) -> bool:
    """A value may be in other words than its statement, but not at odds with it."""
    value = content_words(case.value)
    if not value or shared_words(value, case.statement):
        return False
    return model.contradiction(case.statement, case.fields) >= STRAY_VALUE_MIN


def is_only_an_idea(model: "Entailer", reader: "SessionModel", case: Case, dialogue: DialogueExcerpt) -> bool:
    """Whether the owner floated it, and neither ruled on it nor accepted an offer of it afterwards."""
    wanted, is_an_idea, ruled_words = content_words(case.statement), False, 0
    for turn in dialogue.turns:
        marks = (
            m for m in reader.marks(Exchange(before=turn.offer, prompt=turn.said)) if m.turn is Turn.PROMPT
        )
        for mark in marks:
            shared = len(shared_words(wanted, turn.said[mark.start : mark.end]))
            if mark.label in LASTING:
                is_an_idea, ruled_words = False, max(ruled_words, shared)
            elif mark.label is Label.IDEA and mark.weight >= IDEA_MIN and shared > ruled_words:
                is_an_idea = True
        if turn.chosen or (shared_words(wanted, turn.offer) and _stance(model, turn.said).accepts):
            is_an_idea = False
    return is_an_idea


def _stance(model: "Entailer", answer: str) -> _Stance:
    premise = f'The assistant made a proposal. The user answered: "{answer[:ANSWER_CHARS_MAX]}"'
    yes, no = model.chances(premise, "The user accepts the proposal.")
    objection = math.log(max(no, OBJECTION_FROM) / OBJECTION_FROM, OBJECTION_TO / OBJECTION_FROM)
    return _Stance(yes >= max(ACCEPTANCE_MIN, ACCEPTANCE_ODDS_MIN * no), min(objection, 1))
