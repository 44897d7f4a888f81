"""Pointers: the few memories that bear on a prompt, each whole and with its id. Mostly there are none."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from memvault.core.memory.takeaways import takeaways_in
from memvault.core.recall.api import QueryRequest, Result
from memvault.core.recall.recall import query
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.vault import OpenVault
from memvault.domain.agents import quoted
from memvault.domain.exchange import Takeaway
from memvault.domain.freshness import Freshness
from memvault.domain.journal import Heading
from memvault.domain.query import Query
from memvault.domain.session import Session
from memvault.domain.source import SourceKind
from memvault.features.journal.activity import Activity
from memvault.features.sessions.lines import Audience, StandingTakeaways, handoff_lines
from memvault.models.risks import risks_in
from memvault.text.prose import sentences, stems
from memvault.text.relative_dates import past_time_in
from memvault.text.strings import estimate_tokens

if TYPE_CHECKING:
    from memvault.models.session_model import Need, SessionModel

POINTERS_MAX = 4
TOKENS_MAX = 460
CONSIDERED = 8
RELEVANCE_MIN = 0.6
"""As a logit."""
BEHIND_MAX = 1.0
TRAINED_AMONG = 40
"""The takeaways of a training story. Among more, more come near a prompt by chance."""
SHARED_HANDICAP = 1.0
WEAK_HANDICAP = 1.0
RESUMES_MIN = 0.5
PASSAGES_READ = 3
PASSAGE_SCORE_MIN = 0.3
PASSAGE_SCORE_EVEN = 0.46
PASSAGE_SCORE_WEIGHT = 6
"""Recall's score as a logit: for a passage above the even score, against it below."""
PASSAGE_CHARS_MAX = 480
JOURNAL_LINES_MAX = 12
_WORK_DONE = (Heading.SESSIONS, Heading.COMMITS, Heading.DECISIONS)
_NEVER = datetime.min.replace(tzinfo=UTC)


class Pointer(NamedTuple):
    """One line for a prompt, and the ids of the memories in it."""

    relevance: float
    line: str
    ids: list[str]


@dataclass
class SessionPrompt:
    """One prompt of one session."""

    audience: Audience
    session: Session | None
    text: str

    @property
    def vault(self) -> OpenVault:
        return self.audience.vault

    def pointers(self, model: "SessionModel") -> list[Pointer]:
        need = model.need(self.text)
        if need.resumes >= RESUMES_MIN:
            return [Pointer(0, line, []) for line in self._work_done() or handoff_lines(self.audience)]
        names = self.audience.workspace_names
        found = [pointer for name in names for pointer in self._takeaways(name, need)]
        found += self._passages(model, need) if any(map(self._has_documents, names)) else ()
        chosen, room = [], TOKENS_MAX
        found.sort(reverse=True)
        for pointer in (
            each for each in found[:POINTERS_MAX] if each.relevance >= found[0].relevance - BEHIND_MAX
        ):
            is_told = self.session is not None and pointer.ids[0] in self.session.in_context
            if not is_told and estimate_tokens(pointer.line) <= room:
                chosen.append(pointer)
                room -= estimate_tokens(pointer.line)
        return chosen

    def _takeaways(self, name: str, need: "Need") -> Iterator[Pointer]:
        known = takeaways_in(self.vault, self.vault.store.workspace_id(name))
        if not known.by_id:
            return
        is_shared = name != self.audience.workspace_name
        handicap = max(0, math.log(len(known.by_id) / TRAINED_AMONG)) / 2 + SHARED_HANDICAP * is_shared
        logits = need.relevance(known.vectors) - handicap
        best = {
            known.entries[index].subject: relevance
            for index in logits.argsort()[::-1][:CONSIDERED]
            if (relevance := float(logits[index]) - _doubt(known.entries[index].record)) >= RELEVANCE_MIN
        }
        if not best:
            return
        standing = StandingTakeaways(self.audience.viewer(name), known.by_id)
        for memory_id, said in standing.matters(best).items():
            memory = said.entry.record
            if not self._is_in_context(memory.evidence[0].source, memory.valid_from):
                source = quoted(standing.viewer.citations(memory)[0].source, 160)
                line = f"{said.line()} ({source}) [{said.entry.subject}]"
                yield Pointer(best[memory_id], line, said.ids)

    def _has_documents(self, name: str) -> bool:
        sources = sources_in(self.vault, self.vault.store.workspace_id(name)).by_id.values()
        return any(entry.record.kind is not SourceKind.SESSION for entry in sources)

    def _passages(self, model: "SessionModel", need: "Need") -> Iterator[Pointer]:
        """Recall knows names and rare words, and the session model what a task needs. Both have a say."""
        wanted = Query.select(self.text, limit=CONSIDERED)
        request = QueryRequest(workspace=self.audience.workspace_name, query=wanted, include_shared=True)
        results = self._of_documents(query(self.vault, self.audience.caller, request).results)
        for result in results[:PASSAGES_READ]:
            excerpt = _around_best_sentence(result.text, self.text)
            vector = model.vector(" ".join((*result.context[-1:], excerpt)))
            match = PASSAGE_SCORE_WEIGHT * (result.score - PASSAGE_SCORE_EVEN)
            if (relevance := float(need.relevance(vector)) + match) >= RELEVANCE_MIN:
                yield Pointer(relevance, _cited(result, excerpt), [result.id])

    def _of_documents(self, results: Sequence[Result]) -> list[Result]:
        """Those that stand, and are neither said in a session nor told as a takeaway."""
        workspaces = map(self.vault.store.workspace_id, {result.workspace for result in results})
        known = [
            (sources_in(self.vault, each).by_id, takeaways_in(self.vault, each).by_id) for each in workspaces
        ]
        return [
            result
            for result in results
            if result.score >= PASSAGE_SCORE_MIN and not result.replaced_by
            for sources, takeaways in known
            if (source := sources.get(result.citations[0].source_id)) and result.id not in takeaways
            if source.record.kind is not SourceKind.SESSION
        ]

    def _is_in_context(self, source_id: str, said_at: datetime) -> bool:
        """A session has its own words, until a compaction takes them."""
        return source_id == self.audience.session_id and said_at > (
            (self.session and self.session.compacted_at) or _NEVER
        )

    def _work_done(self) -> list[str]:
        """From the journal, since the day or week that the prompt names."""
        now = self.vault.ledger.now()
        if (start := past_time_in(self.text, now.astimezone())) is None:
            return []
        activity = Activity(self.vault, self.audience.contract, self.audience.workspace)
        done = sorted(activity.between(start, now), key=lambda each: each.time)
        first = {each.text: each for each in reversed(done) if each.heading in _WORK_DONE}
        told = [
            e
            for e in reversed(first.values())
            if self.audience.session_id not in e.cites and not risks_in(e.text)
        ]
        return [f"- {e.time:%Y-%m-%d} {e.heading}: {quoted(e.text, 200)}" for e in told[:JOURNAL_LINES_MAX]]


def _doubt(takeaway: Takeaway) -> float:
    """What is taken off its relevance, as a logit."""
    return -math.log(takeaway.weight) + (0 if takeaway.is_firm else WEAK_HANDICAP)


def _cited(result: Result, excerpt: str) -> str:
    citation = result.citations[0]
    place = "" if citation.locator.message else str(citation.locator)
    notes = (
        result.speaker and f"said by {quoted(result.speaker, 40)}",
        quoted(f"{citation.source}, {place}" if place else citation.source, 160),
        result.status is not Freshness.FRESH and result.status,
        *(f"disputed by {quoted(rival.text, 120)}" for rival in result.conflicts[:1]),
    )
    origin = "; ".join(str(note) for note in notes if note)
    return f"- {quoted(excerpt, PASSAGE_CHARS_MAX)} ({origin}) [{result.id}]"


def _around_best_sentence(text: str, prompt: str) -> str:
    """Whole sentences, from the one that was asked about."""
    if len(text) <= PASSAGE_CHARS_MAX:
        return text
    asked, own = stems(prompt), sentences(text)
    best = max(range(len(own)), key=lambda index: len(asked & stems(own[index])))
    excerpt = own[best]
    for sentence in own[best + 1 :]:
        if len(excerpt) + len(sentence) > PASSAGE_CHARS_MAX:
            break
        excerpt += sentence
    return excerpt.strip()
