"""The ranker: from signals to scored hits, of which each says what its score is made of.

`Ranker` matches every allowed row cheaply, under a profile. `rank` is what a recall makes of that: it weighs
the leaders by who said them, when and among which turns. A chat app's conversation brings its own profile,
with importance and recency for priors.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from memvault.core.search.gate import Allowed
from memvault.core.search.segment import Column, Trait
from memvault.core.search.signals import (
    NO_VECTOR,
    EmbedQuery,
    KeywordMatch,
    Turns,
    best_first,
    first_vectors,
    has_evidence,
    leading_rows,
    match_keywords,
    match_meaning,
    meaning_of,
)
from memvault.domain.engines import Engine
from memvault.text.named_times import NamedPeriod, asks_for_the_former, asks_when, named_period
from memvault.text.phrases import ASKS_THE_ASSISTANT
from memvault.text.terms import TERMS_VERSION, QueryTerms, fold, name_term, query_terms

RANKER_VERSION = f"5.{TERMS_VERSION}"
"""Receipts name it. Raise it whenever the same ledger could give another order."""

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
REPEAT_WEIGHT = 0.25
LIKENESS_WEIGHT = 0.4
LIKENESS_COSINE_MIN = 0.5
RERANKER_WEIGHT = 0.044
RERANKER_GAP_MAX = 6.0
SHARE_OF_BEST_MIN = 0.4
SCORE_ALWAYS_SERVED = 0.3
SCORE_DECIMALS = 5

# Fitted to the 20 questions about updates that they are measured on. See docs/internals/figures.md.
LATER_AMONG = 3
LATER_COSINE_MIN = 0.5
LATER_GAP_MAX = 0.35
LATER_MARGIN = 0.001

SHORTLIST = 1_000
LEADERS = 100
RERANKED = 30
ROWS_COMPARED = 30
WEAK_ROWS_NAMED = 3

_WORD = re.compile(r"(?:\bthe )?(\w+)(['’]s\b)?", re.IGNORECASE)

Parts = Mapping[str, Column]
"""By the name of each part of a score, what it adds for each row."""
Rerank = Callable[[str, Sequence[int]], Sequence[float]]
"""How well the memory at each ledger position answers a question, as logits."""


class Profile(NamedTuple):
    """How much a question's words count beside its meaning. The defaults are those of a recall."""

    keyword_weight: float = KEYWORD_WEIGHT
    keyword_strength_max: float = KEYWORD_STRENGTH_MAX


@dataclass(frozen=True)
class Hit:
    """One ranked memory, at the ledger position of the version that passed the gate."""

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
    """The hits for a question, the best first, and what limited them."""

    hits: list[Hit]
    unmentioned: tuple[str, ...] = ()
    """Words of the question that no allowed memory holds."""
    without_vector: int = 0
    too_weak: tuple[int, ...] = ()
    """The ledger positions of the nearest that were not near enough."""


@dataclass(frozen=True)
class Candidates:
    """Some rows, and the parts of their scores. Every column here is indexed as `rows` is."""

    allowed: Allowed
    rows: Column
    parts: Parts

    @cached_property
    def score(self) -> Column:
        score: Column = sum(self.parts.values(), np.zeros(len(self.rows))).round(SCORE_DECIMALS)
        return score

    @cached_property
    def order(self) -> Column:
        return best_first(self.allowed, self.rows, self.score)

    def plus(self, **parts: Column) -> Self:
        return replace(self, parts={**self.parts, **parts})

    def positions(self, indexes: Column) -> tuple[int, ...]:
        return tuple(map(self.allowed.entry_position, self.rows[indexes]))


@dataclass(frozen=True)
class Ranker:
    """One query against all that the gate allows."""

    allowed: Allowed
    query: str
    embed: EmbedQuery
    profile: Profile = field(default_factory=Profile)
    priors: Parts = field(default_factory=dict)
    """For every row: what it scores whatever is asked."""
    inherited: Mapping[int, float] = field(default_factory=dict)
    """By row, a cosine that it counts as having at least."""

    @cached_property
    def terms(self) -> QueryTerms:
        return query_terms(self.query)

    @cached_property
    def keywords(self) -> KeywordMatch:
        return match_keywords(self.allowed, self.terms)

    @cached_property
    def cosine(self) -> Column:
        cosine = match_meaning(self.allowed, self.embed(self.query))
        for row, inherited in self.inherited.items():
            cosine[row] = max(cosine[row], inherited)
        return cosine

    @cached_property
    def match(self) -> Column:
        """For every row, the sum of its `own_parts`; minus infinity if the gate refused it."""
        match: Column = np.minimum(self.keywords.strength, self.profile.keyword_strength_max)
        match[self.cosine == NO_VECTOR] *= KEYWORD_WEIGHT_WITHOUT_VECTOR / self.profile.keyword_weight
        match *= self.profile.keyword_weight
        match += MEANING_WEIGHT * np.maximum(self.cosine, 0)
        if self.terms.literals:
            match += LITERAL_WEIGHT * self.keywords.literals
        if self.allowed.count < len(match):
            match[~self.allowed.mask] = -np.inf
        return match

    def own_parts(self, rows: Column, cosine: Column) -> dict[str, Column]:
        """What rows score by their own meaning and words."""
        keyword_weight, strength_max = self.profile
        weight = np.where(cosine == NO_VECTOR, KEYWORD_WEIGHT_WITHOUT_VECTOR, keyword_weight)
        return {
            "meaning": MEANING_WEIGHT * np.maximum(cosine, 0),
            "keywords": weight * np.minimum(self.keywords.strength[rows], strength_max),
            "exact": LITERAL_WEIGHT * self.keywords.literals[rows],
        }

    def candidates(self, rows: Column) -> Candidates:
        priors = {name: prior[rows] for name, prior in self.priors.items()}
        return Candidates(self.allowed, rows, self.own_parts(rows, self.cosine[rows]) | priors)

    def varied(self, rows: Column, count: int) -> list[Hit]:
        """Each loses for those like it that came before, so that one theme cannot fill a budget."""
        found, vectors = self.candidates(rows), first_vectors(self.allowed, rows).astype(np.float32)
        repeat, is_left, chosen = np.zeros(len(rows)), np.ones(len(rows), bool), []
        for _ in range(min(count, len(rows))):
            chosen.append(best := int(np.argmax(np.where(is_left, found.score + repeat, -np.inf))))
            is_left[best] = False
            repeat -= LIKENESS_WEIGHT * (vectors @ vectors[best] - LIKENESS_COSINE_MIN).clip(0) * is_left
        return self.hits(found.plus(repeat=repeat), np.array(chosen, int))

    def hits(self, found: Candidates, served: Column | slice = slice(None)) -> list[Hit]:
        """Of those at these indexes."""
        keywords, rows, scores = self.keywords, found.rows[served], _rounded(found.score[served])
        held = {word: keywords.held_by(rows, term) for term, word in self.terms.words.items()}
        parts = {name: _rounded(part[served]) for name, part in found.parts.items()}
        measured = {"bm25": keywords.strength, "coverage": keywords.coverage, "cosine": self.cosine}
        signals = {name: _rounded(signal[rows]) for name, signal in measured.items()}
        return [
            Hit(
                memory=self.allowed.memory_id(row),
                position=self.allowed.entry_position(row),
                score=scores[place],
                parts={name: part[place] for name, part in parts.items() if part[place]},
                signals={name: each[place] for name, each in signals.items() if each[place] != NO_VECTOR},
                matched=tuple(word for word, holders in held.items() if holders[place]),
            )
            for place, row in enumerate(rows)
        ]


@dataclass(frozen=True)
class Question:
    """What a question says beyond its terms: whom it names, and which time."""

    text: str
    speakers: frozenset[int]
    """The names in it of those who spoke in what the caller may read."""
    period: NamedPeriod | None
    asks_when: bool
    asks_for_the_former: bool
    asks_the_assistant: bool

    @classmethod
    def of(cls, ranker: Ranker) -> Self:
        folded = fold(ranker.query)
        speakers = ranker.allowed.passed.speaker_names.intersection(ranker.terms.words)
        return cls(
            text=ranker.query,
            speakers=speakers,
            period=named_period(folded),
            asks_when=asks_when(folded),
            asks_for_the_former=asks_for_the_former(folded),
            asks_the_assistant=ASKS_THE_ASSISTANT.are_in(folded) or name_term("assistant") in speakers,
        )

    @property
    def in_first_person(self) -> str:
        """As its speakers would put it. Their names would draw it to every greeting that holds one."""

        def spoken(word: re.Match[str]) -> str:
            return word[0] if name_term(word[1]) not in self.speakers else "my" if word[2] else "I"

        return _WORD.sub(spoken, self.text)


def rank(
    allowed: Allowed,
    query: str,
    embed: EmbedQuery,
    limit: int,
    rerank: Rerank | None = None,
    lift: Callable[[str], float] | None = None,
) -> Ranking:
    """For a recall. `lift` gives what reported outcomes add to the score of a memory."""
    ranker = Ranker(allowed, query, embed)
    words = ranker.terms.words
    if not allowed.count:
        return Ranking([], tuple(words.values()))
    unmentioned = tuple(word for term, word in words.items() if not len(ranker.keywords.holders[term]))
    without_vector = int(np.count_nonzero(allowed.mask & (ranker.cosine == NO_VECTOR)))
    question = Question.of(ranker)
    found = _weighed_leaders(ranker, question, max(limit, LEADERS))
    if not has_evidence(allowed, ranker.keywords, ranker.cosine, unmentioned, embed):
        return Ranking([], unmentioned, without_vector, found.positions(found.order[:WEAK_ROWS_NAMED]))
    merit = sum(part.clip(0) for part in found.parts.values()) + np.zeros(len(found.rows))
    worth_serving = merit >= min(SHARE_OF_BEST_MIN * merit.max(initial=0), SCORE_ALWAYS_SERVED)
    found = found.plus(repeat=-REPEAT_WEIGHT * _is_repeat(found))
    foremost = found.order[worth_serving[found.order]][:LATER_AMONG]
    later = _later_figure(found, question, foremost)  # Before the reranker, which overlooks an aside.
    if rerank:
        found = found.plus(reranker=_reranked(found, question, rerank))
    if later is not None:
        part = np.zeros(len(found.rows))
        part[later] = max(0, found.score[foremost[0]] - found.score[later] + LATER_MARGIN)
        found = found.plus(later=part)
    if lift:  # After what is worth serving is settled.
        leaders, part = found.order[: max(limit, ROWS_COMPARED)], np.zeros(len(found.rows))
        part[leaders] = [lift(allowed.memory_id(row)) for row in found.rows[leaders]]
        found = found.plus(usefulness=part * worth_serving)
    nearest = found.order[:ROWS_COMPARED]
    weak = nearest[~worth_serving[nearest]]
    hits = ranker.hits(found, found.order[worth_serving[found.order]][:limit])
    return Ranking(hits, unmentioned, without_vector, found.positions(weak[:WEAK_ROWS_NAMED]))


def _weighed_leaders(ranker: Ranker, question: Question, count: int) -> Candidates:
    """The best matches, and the turns beside those that are messages."""
    allowed = ranker.allowed
    rows = leading_rows(allowed, ranker.match, SHORTLIST)
    rows = rows[ranker.match[rows] > 0]
    outlook = ranker.match[rows] + sum(_circumstances(ranker, question, rows).values())
    leaders = rows[np.argsort(-outlook, kind="stable")[:count]]
    is_message = allowed.corpus.rows.session[leaders] != 0
    found = ranker.candidates(leaders[~is_message])
    if is_message.any():
        messages, spoken = _in_conversation(ranker, question, leaders[is_message])
        nothing = np.zeros(len(found.rows), np.float32)
        parts = {name: np.append(found.parts.get(name, nothing), part) for name, part in spoken.items()}
        found = Candidates(allowed, np.append(found.rows, messages), parts)
    return found.plus(**_circumstances(ranker, question, found.rows))


def _circumstances(ranker: Ranker, question: Question, rows: Column) -> Parts:
    """Who said it, when, and at what length."""
    table = ranker.allowed.corpus.rows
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
        said_at = ranker.allowed.corpus.memories.said_at[ranker.allowed.version[rows]]
        nearness = table.have(Trait.DATED, rows) * _nearness(said_at, question.period)
        # The date may be what a text is about, and then all else that was said that day must not bury it.
        bearing = (ranker.match[rows] / (SHARE_OF_BEST_FOR_A_DATE * ranker.match.max())).clip(0, 1)
        parts["date"] = DATE_WEIGHT * nearness * bearing
    return parts


def _in_conversation(ranker: Ranker, question: Question, leaders: Column) -> tuple[Column, Parts]:
    """A turn often leaves unsaid what the ones around it have said."""
    turns = Turns(ranker.allowed, leaders)
    rows = turns.rows
    is_near = turns.best_nearby(np.isin(rows, leaders), -1, 0, 1)
    cosine = ranker.cosine[rows]
    if question.speakers:
        cosine = meaning_of(ranker.allowed, rows, ranker.embed(question.in_first_person))
    parts = ranker.own_parts(rows, cosine)
    match = sum(parts.values(), np.zeros(len(rows)))
    share_of_best = match / max(match.max(), 1e-6)
    apt = (share_of_best - SHARE_OF_BEST_THAT_IS_NOISE).clip(0) / (1 - SHARE_OF_BEST_THAT_IS_NOISE)
    context = np.zeros(len(rows))
    for term in ranker.keywords.shares.keys() - question.speakers:
        held = ranker.keywords.held_by(rows, term)
        context += ranker.keywords.shares[term] * (turns.best_nearby(held, -2, -1, 1) & ~held)
    parts |= {
        "context": CONTEXT_WEIGHT * context,
        "reply": REPLY_WEIGHT
        * turns.best_nearby(apt * ranker.allowed.corpus.rows.have(Trait.ASKS, rows), -1),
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


def _is_repeat(found: Candidates) -> Column:
    """Whether a better passage of the same message is among them."""
    table, rows = found.allowed.corpus.rows, found.rows[found.order]
    message = table.session[rows].astype(np.uint64) << np.uint64(32) | table.message[rows]
    is_repeat: Column = table.session[found.rows] != 0
    is_repeat[found.order[np.unique(message, return_index=True)[1]]] = False
    return is_repeat


def _reranked(found: Candidates, question: Question, rerank: Rerank) -> Column:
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


def _later_figure(found: Candidates, question: Question, foremost: Column) -> int | None:
    """Among these indexes, one in which the speaker of the first comes back to its matter, with a figure.

    A new figure is often an aside in a long message, where no link is found. It is only preferred as the
    later of two that are alike: both are served, and neither counts as replaced.
    """
    allowed, rows, table = found.allowed, found.rows[foremost], found.allowed.corpus.rows
    gives_figure = table.have(Trait.SPOKEN_FIGURE, rows) & ~table.have(Trait.BY_ASSISTANT, rows)
    if question.period or question.asks_for_the_former or not gives_figure[:1].any():
        return None
    said_at, vectors = allowed.corpus.memories.said_at[allowed.version[rows]], first_vectors(allowed, rows)
    is_later = gives_figure & (table.speaker[rows] == table.speaker[rows[0]]) & (said_at > said_at[0])
    is_close = found.score[foremost] >= found.score[foremost[0]] - LATER_GAP_MAX
    return next(map(int, foremost[is_later & is_close & (vectors @ vectors[0] >= LATER_COSINE_MIN)]), None)


def _rounded(values: Column) -> list[float]:
    return [value or 0.0 for value in values.astype(float).round(SCORE_DECIMALS).tolist()]
