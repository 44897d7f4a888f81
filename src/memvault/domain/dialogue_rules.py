"""Exact checks between a statement and the dialogue that it is drawn from.

A number or an identifier that nobody said refuses the statement. The other checks only raise a doubt,
which is weighed with the entailment model's reading: people misspell, abbreviate and change language.
"""

import re

from memvault.domain.case import Case
from memvault.domain.dialogue_excerpt import DialogueExcerpt, content_words, shared_words
from memvault.domain.prose import folded, words
from memvault.domain.quantities import in_digits, stated_quantities, unsaid_quantities
from memvault.domain.wording import IDENTIFIER, Mismatch, mismatches_in

DOUBTS = (Mismatch.NUMBER, Mismatch.NAME, Mismatch.NEGATION, Mismatch.HEDGE, Mismatch.SUPERSEDED)

_NAME = re.compile(r"(?<=[\w,;] )[A-ZÀ-Ý]\w*[a-zà-ÿ]\w*")
_CLAUSE_END = re.compile(r"[,;.:!?]\s|\n|\s(?:and|but|et|mais)\s")
_GLUED = re.compile(r"\b[^\W\d]+-?\d[\w.]*")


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
