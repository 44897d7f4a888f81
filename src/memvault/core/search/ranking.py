"""The parts of a score. Every row is matched cheaply; the leaders and their neighbours are then weighed.

Finding the few best of many rows.

The conversation around some rows, as turns. Only what the gate allows is anyone's neighbour.

What a question says beyond its terms: whom it names, and which time.

From signals to an ordered list.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memvault.core.search.gate import Allowed
from memvault.core.search.segment import Column, Trait
from memvault.core.search.signals import (
    NO_VECTOR,
    EmbedQuery,
    KeywordMatch,
    has_evidence,
    match_keywords,
    match_meaning,
    meaning_of,
)
from memvault.domain.engines import Engine
from memvault.domain.entry import IdKind, id_from_number
from memvault.text.named_times import NamedPeriod, asks_when, named_period
from memvault.text.phrases import ASKS_THE_ASSISTANT
from memvault.text.terms import TERMS_VERSION, QueryTerms, fold, name_term, query_terms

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

RANKER_VERSION = f"4.{TERMS_VERSION}"
"""Receipts name it. Raise it whenever the same ledger could give another order."""

REPEAT_WEIGHT = 0.25
RERANKER_WEIGHT = 0.044
RERANKER_GAP_MAX = 6.0
RERANKED = 30
SHARE_OF_BEST_MIN = 0.4
SCORE_ALWAYS_SERVED = 0.3
SCORE_DECIMALS = 5
ROWS_COMPARED = 30
WEAK_ROWS_NAMED = 3

Rerank = Callable[[str, Sequence[int]], Sequence[float]]
"""How well the memory at each ledger position answers a question, as logits."""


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
            asks_the_assistant=ASKS_THE_ASSISTANT.are_in(folded) or name_term("assistant") in speakers,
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


@dataclass(frozen=True)
class Hit:
    memory: str
    position: int
    score: float
    parts: dict[str, float]
    """What each signal added to the score."""
    signals: dict[str, float]
    matched: tuple[str, ...]
    updates: str | None = None
    """The memory that this one is served in the place of, or before."""
    engine: Engine = Engine.LOCAL
    """The one that gave it its place."""


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]
    unmentioned: tuple[str, ...] = ()
    """Words of the question that no allowed memory holds."""
    without_vector: int = 0
    too_weak: tuple[int, ...] = ()
    """The ledger positions of the nearest that were not near enough."""


def rank(
    allowed: Allowed,
    query: str,
    embed: EmbedQuery,
    limit: int,
    rerank: Rerank | None = None,
    lift: Callable[[str], float] | None = None,
) -> Ranking:
    question = Question.of(query, allowed)
    words = question.terms.words
    if not allowed.count:
        return Ranking([], tuple(words.values()))
    keywords, cosine = match_keywords(allowed, question.terms), match_meaning(allowed, embed(query))
    unmentioned = tuple(word for term, word in words.items() if not len(keywords.holders[term]))
    without_vector = int(np.count_nonzero(allowed.mask & (cosine == NO_VECTOR)))
    scoring = Scoring(allowed, question, keywords, cosine, embed)
    found = _Candidates(allowed, *scoring.candidates(limit))
    if not has_evidence(allowed, keywords, cosine, unmentioned, embed):
        return Ranking([], unmentioned, without_vector, found.positions(found.order[:WEAK_ROWS_NAMED]))
    merit = sum(part.clip(0) for part in found.parts.values()) + np.zeros(len(found.rows))
    worth_serving = merit >= min(SHARE_OF_BEST_MIN * merit.max(initial=0), SCORE_ALWAYS_SERVED)
    found.add("repeat", -REPEAT_WEIGHT * _is_repeat(found))
    if rerank:
        found.add("reranker", _reranked(found, question, rerank))
    if lift:  # After what is worth serving is settled.
        leaders, part = found.order[: max(limit, ROWS_COMPARED)], np.zeros(len(found.rows))
        part[leaders] = [lift(memory_id(allowed, row)) for row in found.rows[leaders]]
        found.add("usefulness", part * worth_serving)
    nearest = found.order[:ROWS_COMPARED]
    weak = nearest[~worth_serving[nearest]]
    served = found.order[worth_serving[found.order]][:limit]
    hits = _hits(found, scoring, served)
    return Ranking(hits, unmentioned, without_vector, found.positions(weak[:WEAK_ROWS_NAMED]))


def memory_id(allowed: Allowed, row: int) -> str:
    return id_from_number(IdKind.MEMORY, int(allowed.corpus.memories.memory[allowed.version[row]]))


class _Candidates:
    """Everything here is indexed as `rows` is."""

    def __init__(self, allowed: Allowed, rows: Column, parts: Parts) -> None:
        self.allowed = allowed
        self.rows = rows
        self.parts = parts
        self._add_up()

    def add(self, name: str, part: Column) -> None:
        self.parts[name] = part
        self._add_up()

    def positions(self, indexes: Column) -> tuple[int, ...]:
        return tuple(map(self.allowed.entry_position, self.rows[indexes]))

    def _add_up(self) -> None:
        self.score: Column = sum(self.parts.values(), np.zeros(len(self.rows))).round(SCORE_DECIMALS)
        self.order = best_first(self.allowed, self.rows, self.score)


def _is_repeat(found: _Candidates) -> Column:
    """Whether a better passage of the same message is among them."""
    table, rows = found.allowed.corpus.rows, found.rows[found.order]
    message = table.session[rows].astype(np.uint64) << np.uint64(32) | table.message[rows]
    is_repeat: Column = table.session[found.rows] != 0
    is_repeat[found.order[np.unique(message, return_index=True)[1]]] = False
    return is_repeat


def _reranked(found: _Candidates, question: Question, rerank: Rerank) -> Column:
    """What each loses against the reranker's favourite. Among poor answers, its order means little."""
    read = found.order[:RERANKED]
    logits = np.array(rerank(question.text, found.positions(read)))
    gaps = np.full(len(found.rows), RERANKER_GAP_MAX)
    gaps[read] = (logits.max(initial=-np.inf) - logits).clip(max=RERANKER_GAP_MAX)
    # It was trained on answers, and so favours an assistant's prose over what a person said.
    is_flattered = found.allowed.corpus.rows.have(Trait.BY_ASSISTANT, found.rows) & (
        not question.asks_the_assistant
    )
    part: Column = -RERANKER_WEIGHT * gaps - ASSISTANT_WEIGHT * is_flattered
    return part


def _hits(found: _Candidates, scoring: Scoring, served: Column) -> list[Hit]:
    allowed, keywords, rows = found.allowed, scoring.keywords, found.rows[served]
    held = {word: keywords.held_by(rows, term) for term, word in scoring.question.terms.words.items()}
    parts = {name: _rounded(part[served]) for name, part in found.parts.items()}
    signals = {"bm25": keywords.strength, "coverage": keywords.coverage, "cosine": scoring.cosine}
    measured, scores = (
        {name: _rounded(signal[rows]) for name, signal in signals.items()},
        _rounded(found.score[served]),
    )
    return [
        Hit(
            memory=memory_id(allowed, rows[place]),
            position=allowed.entry_position(rows[place]),
            score=scores[place],
            parts={name: part[place] for name, part in parts.items() if part[place]},
            signals={name: signal[place] for name, signal in measured.items() if signal[place] != NO_VECTOR},
            matched=tuple(word for word, holders in held.items() if holders[place]),
        )
        for place in range(len(served))
    ]


def _rounded(values: Column) -> list[float]:
    return [value or 0.0 for value in values.astype(float).round(SCORE_DECIMALS).tolist()]
