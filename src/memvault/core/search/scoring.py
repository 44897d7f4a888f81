"""The parts of a score. Every row is matched cheaply; the leaders and their neighbours are then weighed.

Finding the few best of many rows.

The conversation around some rows, as turns. Only what the gate allows is anyone's neighbour.

What a question says beyond its terms: whom it names, and which time.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memvault.core.search.gate import Allowed
from memvault.core.search.signals import NO_VECTOR, EmbedQuery, KeywordMatch, meaning_of
from memvault.core.search.tables import Column, Trait
from memvault.text.named_times import NamedPeriod, asks_when, named_period
from memvault.text.prose import asks_what_the_assistant_said
from memvault.text.terms import QueryTerms, fold, name_term, query_terms

BLOCKS_FOR_EACH_LEADER = 4

REACH_ROWS = 24
"""Far enough to get past a long message, or a few turns of another session that ran meanwhile."""

_WORD = re.compile(r"(?:\bthe )?(\w+)(['’]s\b)?", re.IGNORECASE)

# Fitted by listwise logistic regression, and scaled to keep the first. See docs/internals/figures.md.
MEANING_WEIGHT = 0.65
KEYWORD_WEIGHT = 0.35
CONTEXT_WEIGHT = 0.21
REPLY_WEIGHT = 0.13
SESSION_WEIGHT = 0.25
OTHER_SPEAKER_WEIGHT = 0.28
ASSISTANT_WEIGHT = 0.19
DATE_WEIGHT = 0.48
WHEN_WEIGHT = 0.2
LENGTH_WEIGHT = 0.09

KEYWORD_WEIGHT_WITHOUT_VECTOR = 0.8
KEYWORD_STRENGTH_MAX = 1.5
LITERAL_WEIGHT = 1.5
FRONT_MATTER_WEIGHT = 0.12
SHARE_OF_BEST_THAT_IS_NOISE = 0.4
SHARE_OF_BEST_FOR_A_DATE = 0.7
FADING_DAYS_BEFORE, FADING_DAYS_AFTER = 3, 7
"""People tell of a day afterwards, more than beforehand."""
LEADERS = 100
SHORTLIST = 1_000

Parts = dict[str, Column]


def leading_rows(allowed: Allowed, score: Column, count: int) -> Column:
    """In row order. Rows that the gate refused must have no score above minus infinity."""
    blocks = min(len(score), count * BLOCKS_FOR_EACH_LEADER)
    peaks = score[: len(score) - len(score) % blocks].reshape(-1, blocks).max(axis=0)
    # That many blocks each hold a row as good as this, so no worse row need be looked at.
    floor = np.partition(peaks, -count)[-count] if len(peaks) >= count else -np.inf
    rows = np.flatnonzero(score >= floor if floor > -np.inf else score > floor)
    if len(rows) > count:
        rows = rows[score[rows] >= np.partition(score[rows], -count)[-count]]
    return np.sort(rows[best_first(allowed, rows, score[rows])[:count]])


def best_first(allowed: Allowed, rows: Column, score: Column) -> Column:
    """Indexes into `rows`. Ties break by id."""
    return np.lexsort((allowed.corpus.memories.memory[allowed.version[rows]], -score))


class Turns:
    def __init__(self, allowed: Allowed, around: Column) -> None:
        table, listed = allowed.corpus.rows, allowed.passed.in_order
        places = listed.searchsorted(around)[:, None] + np.arange(-REACH_ROWS, REACH_ROWS + 1)
        near = listed[places.clip(0, len(listed) - 1)]
        rows = np.unique(near[table.session[near] == table.session[around, None]])
        self.rows = rows[np.argsort(table.session[rows], kind="stable")]
        """By session, in the order in which they were said."""
        session, message = table.session[self.rows], table.message[self.rows]
        new_session = np.append(True, session[1:] != session[:-1])
        new_turn = new_session | np.append(True, message[1:] != message[:-1])
        self._turn_starts, self._session_starts = np.flatnonzero(new_turn), np.flatnonzero(new_session)
        self._turn, self._session = np.cumsum(new_turn) - 1, np.cumsum(new_session) - 1
        self._session_of_turn = self._session[self._turn_starts]

    def best_nearby(self, values: Column, *distances: int) -> Column:
        """For each row, the highest value in the turns that many away, within its session; or 0."""
        by_turn = np.maximum.reduceat(values, self._turn_starts)
        best = np.zeros_like(by_turn)
        for distance in distances:
            other = np.arange(len(by_turn)) + distance
            inside = other.clip(0, len(by_turn) - 1)
            exists = (other == inside) & (self._session_of_turn[inside] == self._session_of_turn)
            best = np.maximum(best, by_turn[inside] * exists)
        nearby: Column = best[self._turn]
        return nearby

    def best_in_session(self, values: Column) -> Column:
        best: Column = np.maximum.reduceat(values, self._session_starts)[self._session]
        return best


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


@dataclass
class Scoring:
    allowed: Allowed
    question: Question
    keywords: KeywordMatch
    cosine: Column
    embed: EmbedQuery

    @cached_property
    def match(self) -> Column:
        """For every row: its own meaning and words."""
        keywords, cosine = self.keywords, self.cosine
        match: Column = np.minimum(keywords.strength, KEYWORD_STRENGTH_MAX)
        match[cosine == NO_VECTOR] *= KEYWORD_WEIGHT_WITHOUT_VECTOR / KEYWORD_WEIGHT
        match *= KEYWORD_WEIGHT
        match += MEANING_WEIGHT * np.maximum(cosine, 0)
        if self.question.terms.literals:
            match += LITERAL_WEIGHT * keywords.literals
        if self.allowed.count < len(match):
            match[~self.allowed.mask] = -np.inf
        return match

    def candidates(self, count: int) -> tuple[Column, Parts]:
        """Rows, and what each signal adds to their scores."""
        rows = leading_rows(self.allowed, self.match, SHORTLIST)
        rows = rows[self.match[rows] > 0]
        outlook = self.match[rows] + sum(self._circumstances(rows).values())
        leaders = rows[np.argsort(-outlook, kind="stable")[: max(count, LEADERS)]]
        is_message = self.allowed.corpus.rows.session[leaders] != 0
        rows, parts = leaders[~is_message], self._own(leaders[~is_message], self.cosine[leaders[~is_message]])
        if is_message.any():
            messages, spoken = self._in_conversation(leaders[is_message])
            nothing = np.zeros(len(rows), np.float32)
            parts = {name: np.append(parts.get(name, nothing), part) for name, part in spoken.items()}
            rows = np.append(rows, messages)
        return rows, parts | self._circumstances(rows)

    def _own(self, rows: Column, cosine: Column) -> Parts:
        keyword_weight = np.where(cosine == NO_VECTOR, KEYWORD_WEIGHT_WITHOUT_VECTOR, KEYWORD_WEIGHT)
        return {
            "meaning": MEANING_WEIGHT * np.maximum(cosine, 0),
            "keywords": keyword_weight * np.minimum(self.keywords.strength[rows], KEYWORD_STRENGTH_MAX),
            "exact": LITERAL_WEIGHT * self.keywords.literals[rows],
        }

    def _circumstances(self, rows: Column) -> Parts:
        """Who said it, when, and at what length."""
        table, question = self.allowed.corpus.rows, self.question
        if question.speakers:
            names = table.speaker_name[rows]
            is_other = (names != 0) & ~np.isin(names, np.array(list(question.speakers), np.uint64))
            speaker = -OTHER_SPEAKER_WEIGHT * is_other
        else:
            speaker = -ASSISTANT_WEIGHT * (
                table.have(Trait.BY_ASSISTANT, rows) & (not question.asks_the_assistant)
            )
        parts = {
            "speaker": speaker,
            # A message that is cut into many passages has many chances of matching by accident.
            "length": -LENGTH_WEIGHT * np.log(table.message_parts[rows]),
            "front_matter": -FRONT_MATTER_WEIGHT * table.have(Trait.FRONT_MATTER, rows),
            "when": WHEN_WEIGHT * (table.have(Trait.MENTIONS_TIME, rows) & question.asks_when),
        }
        if question.period:
            said_at = self.allowed.corpus.memories.said_at[self.allowed.version[rows]]
            nearness = table.have(Trait.DATED, rows) * _nearness(said_at, question.period)
            # The date may be what a text is about, and then all else that was said that day must not bury it.
            bearing = (self.match[rows] / (SHARE_OF_BEST_FOR_A_DATE * self.match.max())).clip(0, 1)
            parts["date"] = DATE_WEIGHT * nearness * bearing
        return parts

    def _in_conversation(self, leaders: Column) -> tuple[Column, Parts]:
        """A turn often leaves unsaid what the ones around it have said."""
        turns, question = Turns(self.allowed, leaders), self.question
        rows = turns.rows
        is_near = turns.best_nearby(np.isin(rows, leaders), -1, 0, 1)
        cosine = self.cosine[rows]
        if question.speakers:
            cosine = meaning_of(self.allowed, rows, self.embed(question.in_first_person))
        parts = self._own(rows, cosine)
        match = sum(parts.values(), np.zeros(len(rows)))
        share_of_best = match / max(match.max(), 1e-6)
        apt = (share_of_best - SHARE_OF_BEST_THAT_IS_NOISE).clip(0) / (1 - SHARE_OF_BEST_THAT_IS_NOISE)
        context = np.zeros(len(rows))
        for term in self.keywords.shares.keys() - question.speakers:
            held = self.keywords.held_by(rows, term)
            context += self.keywords.shares[term] * (turns.best_nearby(held, -2, -1, 1) & ~held)
        parts |= {
            "context": CONTEXT_WEIGHT * context,
            "reply": REPLY_WEIGHT
            * turns.best_nearby(apt * self.allowed.corpus.rows.have(Trait.ASKS, rows), -1),
            "session": SESSION_WEIGHT * (turns.best_in_session(apt) - 1),
        }
        return rows[is_near], {name: part[is_near] for name, part in parts.items()}


def _nearness(micros: Column, period: NamedPeriod) -> Column:
    """1 inside the period, fading outside it."""
    said = micros.astype("datetime64[us]")
    year = np.datetime64(f"{period.year:04}", "Y") if period.year else said.astype("datetime64[Y]")
    start = year + np.timedelta64(period.month - 1, "M") if period.month else year
    start = start + np.timedelta64(period.day - 1, "D") if period.day else start
    end = start + np.timedelta64(1, "D" if period.day else "M" if period.month else "Y")
    day = np.timedelta64(1, "D")
    early, late = ((start - said) / day).clip(0), ((said - end) / day).clip(0)
    nearness: Column = np.exp(-early / FADING_DAYS_BEFORE - late / FADING_DAYS_AFTER)
    return nearness
