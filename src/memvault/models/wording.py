"""Rule checks between a claim and its evidence, for what entailment models miss.

A rule only ever counts against a claim, so each is narrow, and what it cannot tell is left to the model.
"""

import re
from collections.abc import Callable

from memvault.domain.admission import Mismatch
from memvault.domain.case import Case
from memvault.text import phrases as markers
from memvault.text.lexicon import FUNCTION_WORDS
from memvault.text.prose import folded, sentences, stem, stems, words
from memvault.text.quantities import possible_quantities, stated_quantities

ANSWER_WORDS = 3

_YEAR = re.compile(r"(?:19|20)\d\d")
_SPEAKER_LABEL = re.compile(r"\W*(\w[\w .]{0,30}):\s")
_CLAUSE_END = re.compile(r";|\s[-–—]+\s|,?\s(?:but|though|although|whereas|so|mais|donc|alors que)\s")
IDENTIFIER = re.compile(r"\b\w+(?:(?:[_/@]|\.(?=\w\w))[\w-]+)+|\b[a-z]+(?:-[a-z]+)*-?\d[\w-]*")
CAPITALISED = re.compile(r"(?<=[\w,] )[A-ZÀ-Ý][a-zà-ÿ]{2}\w*")


def mismatches_in(case: Case) -> tuple[Mismatch, ...]:
    """For a case whose quote is in its passage."""
    return tuple(mismatch for mismatch, applies in _RULES.items() if applies(case))


def _changes_a_number(case: Case) -> bool:
    claimed = stated_quantities(case.statement) | stated_quantities(case.value)
    return not claimed <= possible_quantities(_all_evidence(case))


def _adds_a_name(case: Case) -> bool:
    evidence = folded(_all_evidence(case))
    if any(identifier not in evidence for identifier in IDENTIFIER.findall(folded(case.statement))):
        return True
    return not _names(case.statement) <= stems(evidence) | markers.ANYONE


def _flips_a_negation(case: Case) -> bool:
    evidence, statement = _closest(_closest_clause(case).split(", "), case), folded(case.statement)
    return _denies(evidence, statement) or _denies(statement, folded(case.quoted_sentences))


def _denies(text: str, other: str) -> bool:
    """Whether the text negates a word that the other asserts with no sign of denial."""
    if markers.DENIAL.are_in(other):
        return False
    negated = (_first_content_word(text[sign.end() :]) for sign in markers.NEGATION.pattern.finditer(text))
    return not stems(other).isdisjoint(negated)


def _drops_a_hedge(case: Case) -> bool:
    clause, statement = _closest_clause(case), folded(case.statement)
    if markers.DOUBT.are_in(statement) or markers.DOUBT_KEPT.are_in(statement):
        return False
    return (
        markers.DOUBT.are_in(clause)
        or (markers.WISH.are_in(clause) and not markers.WISH_KEPT.are_in(statement))
        or (markers.CONDITION.are_in(clause) and not markers.CONDITION_KEPT.are_in(statement))
    )


def _asserts_a_question(case: Case) -> bool:
    question = _closest_sentence(case)
    if not question.rstrip("\"'»)* \n").endswith("?"):
        return False
    if markers.ASKING.are_in(folded(case.statement)) or markers.REQUEST.are_in(folded(question)):
        return False
    quotes_the_answer = bool(case.quoted_sentences.partition(question)[2].strip())
    return not quotes_the_answer and not markers.YES.are_in(" ".join(words(case.after)[:ANSWER_WORDS]))


def _mistakes_a_person(case: Case) -> bool:
    return _takes_the_speaker_for_another(case) or _takes_a_relative_for_the_user(case)


def _takes_the_speaker_for_another(case: Case) -> bool:
    clause = _closest_clause(case)
    speaker, subject = stems(_speaker(case)), stems(case.subject)
    first_person = markers.FIRST_PERSON.pattern.search(clause)
    if not speaker or not first_person:
        return False
    if subject & markers.USER:
        repeats_the_verb = _first_content_word(clause[first_person.end() :]) in stems(case.statement)
        is_about_the_user = markers.SECOND_PERSON.are_in(clause) and not repeats_the_verb
        return bool(speaker & markers.ASSISTANT) and not is_about_the_user
    is_a_person = case.subject.title() in case.statement or bool(subject & markers.ASSISTANT)
    is_about_the_speaker = bool(speaker & stems(f"{case.subject} {case.statement}"))
    return is_a_person and not is_about_the_speaker and subject.isdisjoint(stems(clause))


def _takes_a_relative_for_the_user(case: Case) -> bool:
    relative = markers.RELATIVE.pattern.match(_closest_clause(case).strip())
    if relative is None or not stems(case.subject) <= markers.USER:
        return False
    is_named = stem(relative["next"]) in _names(case.statement)
    return not is_named and stem(relative["role"]) not in stems(case.statement)


def _keeps_a_former_value(case: Case) -> bool:
    """The value stands in the evidence only as what was left behind or turned down."""
    key = _spelt_out(case.key)
    if markers.FORMER_KEY.are_in(key) or markers.DENIAL.are_in(f"{key} {folded(case.value)}"):
        return False
    evidence = folded(case.quoted_sentences)
    value = stems(case.value) & stems(evidence)
    changes = (found for change in markers.CHANGES for found in change.pattern.finditer(evidence))
    return any(
        value <= stems(found["former"]) and value - stems(evidence.replace(found["former"], " ", 1))
        for found in changes
    )


def _has_a_stray_subject(case: Case) -> bool:
    subject, topics = stems(case.subject), stems(" ".join([case.statement, *case.context]))
    return bool(subject) and subject.isdisjoint(topics | markers.ANYONE)


def _has_a_stray_value(case: Case) -> bool:
    value, statement = stems(case.value), folded(case.statement)
    if quantities := stated_quantities(case.value):
        unsaid = quantities - possible_quantities(statement)
        is_a_dates_year = unsaid != quantities and all(map(_YEAR.fullmatch, unsaid))
        return bool(unsaid) and not is_a_dates_year
    if value and value <= markers.TRUE:
        return markers.NEGATION.are_in(statement) and not markers.DENIAL.are_in(_spelt_out(case.key))
    return bool(value - markers.FALSE) and not value & stems(statement)


def _spelt_out(key: str) -> str:
    return " ".join(words(key))


def _all_evidence(case: Case) -> str:
    return "\n".join([*case.context, case.speaker or "", case.passage])


def _closest_sentence(case: Case) -> str:
    return _closest(sentences(case.quoted_sentences), case)


def _closest_clause(case: Case) -> str:
    return _closest(_CLAUSE_END.split(folded(_closest_sentence(case))), case)


def _closest(pieces: list[str], case: Case) -> str:
    """The piece that the claim was most likely drawn from. The value counts twice."""
    statement, value = stems(case.statement), stems(case.value)
    return max(pieces, key=lambda piece: len(stems(piece) & statement) + len(stems(piece) & value))


def _speaker(case: Case) -> str:
    label = _SPEAKER_LABEL.match(_closest_sentence(case))
    return case.speaker or (label[1] if label else "")


def _names(text: str) -> frozenset[str]:
    """Days and months are left to the rule on numbers, which knows them in both languages."""
    return stems(" ".join(name for name in CAPITALISED.findall(text) if not stated_quantities(name)))


def _first_content_word(text: str) -> str | None:
    return next((stem(word) for word in words(text) if word not in FUNCTION_WORDS), None)


_RULES: dict[Mismatch, Callable[[Case], bool]] = {
    Mismatch.NUMBER: _changes_a_number,
    Mismatch.NAME: _adds_a_name,
    Mismatch.NEGATION: _flips_a_negation,
    Mismatch.HEDGE: _drops_a_hedge,
    Mismatch.QUESTION: _asserts_a_question,
    Mismatch.SPEAKER: _mistakes_a_person,
    Mismatch.SUPERSEDED: _keeps_a_former_value,
    Mismatch.SUBJECT: _has_a_stray_subject,
    Mismatch.VALUE: _has_a_stray_value,
}
