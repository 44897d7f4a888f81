"""What a question says beyond its terms: whom it names, and which time."""

import re
from dataclasses import dataclass

from memvault.domain.named_times import NamedPeriod, asks_when, named_period
from memvault.domain.words import asks_what_the_assistant_said
from memvault.projections.search.gate import Allowed
from memvault.projections.search.terms import QueryTerms, fold, name_term, query_terms

_WORD = re.compile(r"(?:\bthe )?(\w+)(['’]s\b)?", re.IGNORECASE)


@dataclass(frozen=True)
class Question:
    text: str
    terms: QueryTerms
    speakers: frozenset[int]
    """The names in it of those who spoke in what the caller may read."""
    period: NamedPeriod | None
    asks_when: bool
    asks_the_assistant: bool

    @classmethod
    def of(cls, text: str, allowed: Allowed) -> "Question":
        terms, folded = query_terms(text), fold(text)
        period = named_period(folded)
        speakers = allowed.passed.speaker_names.intersection(terms.words)
        return cls(
            text=text,
            terms=terms,
            speakers=speakers,
            period=period,
            asks_when=asks_when(folded),
            asks_the_assistant=asks_what_the_assistant_said(folded) or name_term("assistant") in speakers,
        )

    @property
    def in_first_person(self) -> str:
        """As its speakers would put it. Their names would draw it to every greeting that holds one."""

        def spoken(word: re.Match[str]) -> str:
            return word[0] if name_term(word[1]) not in self.speakers else "my" if word[2] else "I"

        return _WORD.sub(spoken, self.text)
