"""Rule checks between a claim and its evidence, for what entailment models miss."""

from enum import StrEnum

from memvault.domain.case import Case


class Mismatch(StrEnum):
    QUOTE = "quote"
    NUMBER = "number"
    NAME = "name"
    NEGATION = "negation"
    HEDGE = "hedge"
    QUESTION = "question"
    SPEAKER = "speaker"
    SUPERSEDED = "superseded"
    SUBJECT = "subject"
    VALUE = "value"


def mismatches_in(case: Case) -> tuple[Mismatch, ...]:
    return () if case.quotes_its_passage else (Mismatch.QUOTE,)
