"""A memory as one caller is shown it: with its status, citations and rivals at one ledger position.

A claim's confidence is a Beta distribution, which only independent evidence moves.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memvault.core.memory.catalogue import vocabulary_of
from memvault.core.memory.revocations import RevokedWords
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Claim, Confidence, Dispute, RestsOn, cited_snapshot
from memvault.domain.classification import Reliability
from memvault.domain.contract import Contract
from memvault.domain.entry import Entry
from memvault.domain.freshness import Event, Freshness, after, shown
from memvault.domain.memory import Evidence, Memory
from memvault.domain.memory_view import Citation, ClaimView, Conflict, MemoryView
from memvault.domain.names import Vocabulary, plain_value
from memvault.domain.source import Source, SourceState
from memvault.errors import Damaged, NotFound
from memvault.store.ledger import Ledger
from memvault.store.snapshots import Snapshots

PRIOR = 1.0
WEIGHT_BY_RELIABILITY = dict(zip(Reliability, (0.5, 1, 1.5, 2, 2.5, 3, 5, 8), strict=True))

SUPPORTERS_CITED = 4


@dataclass
class Viewer:
    """One caller's view of one workspace's memories, at one ledger position."""

    ledger: Ledger
    snapshots: Snapshots
    gate: Gate
    vocabulary: Vocabulary
    revoked: RevokedWords
    position: int
    clock: datetime
    """The time of `position`: it decides what has ended, expired and faded."""
    as_of: datetime
    half_life_days: float | None = None
    _sources: dict[str, Source] = field(default_factory=dict, init=False)
    _resting: dict[str, list[str]] = field(default_factory=dict, init=False)
    _sha256s: dict[tuple[str, str], str] = field(default_factory=dict, init=False)

    def read(self, positions: Collection[int]) -> dict[int, Entry[Memory]]:
        """Versions that the gate has passed. What their views need is read with them, and not one by one."""
        entries = self.ledger.at_each(MEMORY_KINDS, positions) if positions else {}
        if not entries:
            return entries
        self._resting |= self.ledger.subjects_under_each(RestsOn, {each.subject for each in entries.values()})
        cited = [(entry.record, evidence) for entry in entries.values() for evidence in entry.record.evidence]
        if unread := {evidence.source for _, evidence in cited} - self._sources.keys():
            sources = {e.subject: e for e in self.ledger.latest_each([Source], unread, self.position)}
            self._sources |= {source_id: entry.record for source_id, entry in sources.items()}
        self._sha256s |= self.snapshots.shown_sha256s(
            (evidence.source, cited_snapshot(memory, evidence, source))
            for memory, evidence in cited
            if (source := self._sources.get(evidence.source))
        )
        return entries

    def resting_on(self, memory_id: str) -> list[str]:
        """The ids of the claims that quote it, or were derived from it."""
        known = self._resting.get(memory_id)
        return self.ledger.subjects_under(RestsOn, memory_id) if known is None else known

    def find(self, memory_id: str) -> Entry[Memory] | None:
        """Even one that has ended or was retracted: `gate.allow` gives those that stand.

        What the caller may not see looks like what does not exist.
        """
        entry = self.ledger.latest_any(MEMORY_KINDS, memory_id, self.position)
        return entry if entry and self.gate.permits(entry.position) else None

    def find_each(self, memory_ids: Sequence[str]) -> list[Entry[Memory]]:
        """Those that `find` would give, in the order asked."""
        found = {e.subject: e for e in self.ledger.latest_each(MEMORY_KINDS, memory_ids, self.position)}
        return [entry for entry in map(found.get, memory_ids) if entry and self.gate.permits(entry.position)]

    def view(self, entry: Entry[Memory]) -> MemoryView:
        memory = self._as_seen(entry)
        view = MemoryView(
            id=entry.subject,
            text=memory.text,
            status=self.status(entry),
            citations=self.citations(memory),
            context=self.revoked.shown_context(memory),
            speaker=memory.speaker,
            reliability=self._source(memory.evidence[0].source).reliability,
            valid_from=memory.valid_from,
            valid_to=memory.valid_to,
            recorded_at=self._recorded_at(entry),
            withdrawal=memory.withdrawal,
            replaced_by=later.subject if (later := self.replacement_of(entry)) else None,
        )
        return self._with_claim(view, memory) if isinstance(memory, Claim) else view

    def status(self, entry: Entry[Memory]) -> Freshness:
        memory = self._as_seen(entry)
        status = self._status(memory, disputed=isinstance(memory, Claim) and bool(self._rivals(memory)))
        if status is Freshness.FRESH and (self._own_replacement(memory) or self._outdated_in(entry)):
            return Freshness.STALE
        return status

    def replacement_of(self, entry: Entry[Memory]) -> Entry[Memory] | None:
        """The next word on its matter, be it by a key, a correction, a link or a ruling."""
        own = self._own_replacement(self._as_seen(entry))
        outdated = None if own else self._outdated_in(entry)
        return self._own_replacement(outdated) if outdated else own

    def later_words(self, entry: Entry[Memory]) -> list[Entry[Memory]]:
        """Its replacement, then that one's, and so on."""
        chain = {entry.subject: entry}
        while (later := self.replacement_of(entry)) and later.subject not in chain:
            chain[later.subject] = entry = later
        return list(chain.values())[1:]

    def citations(self, memory: Memory) -> tuple[Citation, ...]:
        return tuple(citation for evidence in memory.evidence for citation in self._cite(memory, evidence))

    def _own_replacement(self, memory: Memory) -> Entry[Memory] | None:
        likely = memory.replacement if memory.replacement and memory.replacement.at <= self.as_of else None
        later_id = (memory.has_ended(self.as_of) and memory.successor) or (likely and likely.by)
        later = self.find(later_id) if later_id else None
        if later and isinstance(later.record, Claim) and later.record.merged_into:
            return self.find(later.record.merged_into)
        return later

    def _outdated_in(self, entry: Entry[Memory]) -> Claim | None:
        """A passage stays in its source when its claim is outdated, and must not pass for current."""
        if isinstance(entry.record, Claim):
            return None
        for claim in self._claims(self.resting_on(entry.subject)):
            if not claim.derivation and (claim.withdrawal or self._own_replacement(claim)):
                return claim
        return None

    def _as_seen(self, entry: Entry[Memory]) -> Memory:
        memory = entry.record
        if not (memory.successor and self.gate.hides_end_of(entry.position)):
            return memory
        unended = memory.but(valid_to=memory.own_end, replacement=None)
        return unended.but(superseded_by=None) if isinstance(memory, Claim) else unended

    def _recorded_at(self, entry: Entry[Memory]) -> datetime:
        """A withheld rival or restatement gives a claim a new version, whose time is not for an agent."""
        if isinstance(entry.record, Claim) and not self.gate.contract.is_owner:
            return entry.record.learned_at
        return entry.recorded_at

    def _with_claim(self, view: MemoryView, claim: Claim) -> MemoryView:
        supporters = self._supporters(claim)
        reliability = max((each.reliability for each in (claim, *supporters)), key=lambda each: each.rank)
        rivals = self._rivals(claim)
        inputs = claim.derivation.inputs if claim.derivation else ()
        details = ClaimView(
            **{
                name: getattr(claim, name)
                for name in ("value", "type", "entities", "relations", "uncertainty", "expires_at")
            },
            subject=self.vocabulary.subject(claim.subject, view.id),
            key=self.vocabulary.key(claim.key),
            confidence=confidence(
                [claim, *supporters], [rival for _, rival in rivals], self.clock, self.half_life_days
            ),
            superseded_by=self._if_visible(claim.superseded_by),
            merged_into=self._if_visible(claim.merged_into),
            derived_from=tuple(given.memory for given in inputs if self.find(given.memory)),
        )
        further = [each for each in independent([claim, *supporters]) if each is not claim][:SUPPORTERS_CITED]
        return view.model_copy(
            update={
                "citations": (
                    *view.citations,
                    *(citation for each in further for citation in self.citations(each)),
                ),
                "reliability": reliability,
                "claim": details,
                "conflicts": tuple(self._conflict(claim, dispute, rival) for dispute, rival in rivals),
            }
        )

    def _rivals(self, claim: Claim) -> list[tuple[Dispute, Claim]]:
        open_disputes = (dispute for dispute in claim.disputes if dispute.covers(self.as_of))
        return [(dispute, rival) for dispute in open_disputes for rival in self._claims([dispute.other])]

    def _conflict(self, claim: Claim, dispute: Dispute, rival: Claim) -> Conflict:
        holder, challenger = (rival, claim) if dispute.is_challenger else (claim, rival)
        strength = max(
            (each.reliability for each in (holder, *self._supporters(holder))), key=lambda each: each.rank
        )
        if strength.rank > challenger.reliability.rank:
            rule = f"{strength} outranks {challenger.reliability}"
        else:
            rule = "neither outranks the other, so the value held first stands"
        return Conflict(
            id=dispute.other,
            text=rival.text,
            value=rival.value,
            reliability=rival.reliability,
            citations=self.citations(rival),
            preferred=dispute.is_challenger,
            rule=rule,
        )

    def _status(self, memory: Memory, *, disputed: bool) -> Freshness:
        sources = [self._source(evidence.source) for evidence in memory.evidence]
        states = [source.state for source in sources]
        expires_at = memory.expires_at if isinstance(memory, Claim) else None
        happened = {
            Event.ENDED: memory.has_ended(self.clock) or SourceState.MISSING in states,
            Event.SOURCE_OUT_OF_REACH: SourceState.UNAVAILABLE in states,
            Event.EVIDENCE_CHANGED: not memory.conditions and any(source.edited_at for source in sources),
            Event.REVOKED: memory.is_revoked or any(source.revoked for source in sources),
            Event.EXPIRED: expires_at is not None and expires_at <= self.clock,
            Event.DISPUTED: disputed,
        }
        return shown(after(memory.conditions, *(event for event, did in happened.items() if did)))

    def _cite(self, memory: Memory, evidence: Evidence) -> Sequence[Citation]:
        source, place = self._source(evidence.source), evidence
        passage = self.ledger.latest(Memory, evidence.passage, self.position) if evidence.passage else None
        if passage and passage.record.in_source:  # Cite where the quote is now, not where it was first seen.
            place = passage.record.evidence[0]
        cited = evidence.source, cited_snapshot(passage.record if passage else memory, place, source)
        return [
            Citation(
                source=source.label,
                source_id=evidence.source,
                snapshot=self._sha256s.get(cited) or self.snapshots.shown_sha256(*cited),
                locator=self.revoked.shown_locator(place.locator),
                quote=quote,
            )
            for quote in memory.quotes(evidence)
        ]

    def _supporters(self, claim: Claim) -> list[Claim]:
        return [each for each in self._claims(claim.supporters) if not each.has_ended(self.as_of)]

    def _claims(self, ids: Iterable[str]) -> list[Claim]:
        seen = (self._as_seen(entry) for entry in map(self.find, ids) if entry)
        claims = (memory for memory in seen if isinstance(memory, Claim))
        return [claim for claim in claims if self._status(claim, disputed=False) is not Freshness.DO_NOT_USE]

    def _if_visible(self, memory_id: str | None) -> str | None:
        return memory_id if memory_id and self.find(memory_id) else None

    def _source(self, source_id: str) -> Source:
        if source_id not in self._sources:
            entry = self.ledger.latest(Source, source_id, self.position)
            if entry is None:
                self.ledger.damage.survey()
                raise Damaged(f"The source {source_id} cannot be read. Run `memvault verify`.")
            self._sources[source_id] = entry.record
        return self._sources[source_id]


def open_viewer(
    vault: OpenVault, contract: Contract, workspace_name: str, known_at: datetime | None = None
) -> Viewer:
    """Call outside a write: the index must follow only what is committed."""
    workspace = vault.store.workspace_id(workspace_name)
    now, head = vault.ledger.present()
    clock, position = (known_at, vault.ledger.position_at(known_at)) if known_at else (now, head.position)
    gate = Gate(corpus_of(vault, workspace), contract, now)
    vocabulary = vocabulary_of(vault, workspace, position)
    return Viewer(
        vault.ledger,
        vault.store.snapshots,
        gate,
        vocabulary,
        RevokedWords(vault, workspace),
        position,
        clock,
        clock,
        vault.settings.half_life_days,
    )


def find_memory(viewer: Viewer, memory_id: str) -> Entry[Memory]:
    entry = viewer.find(memory_id)
    if entry is None:
        raise unknown_memory(memory_id)
    return entry


def unknown_memory(memory_id: str) -> NotFound:
    return NotFound(f"id: this workspace has no memory {memory_id}. `memvault recall --json` shows ids.")


def confidence(
    supporting: Iterable[Claim], opposing: Iterable[Claim], clock: datetime, half_life_days: float | None
) -> Confidence:
    """With a half-life, evidence fades back towards the prior as it ages."""

    def weight(claims: Iterable[Claim]) -> float:
        ages = ((claim, max(0, (clock - claim.valid_from) / timedelta(days=1))) for claim in claims)
        return sum(
            WEIGHT_BY_RELIABILITY[claim.reliability]
            * (0.5 ** (age / half_life_days) if half_life_days else 1)
            for claim, age in ages
        )

    witnesses = independent(supporting)
    alpha, beta = PRIOR + weight(witnesses), PRIOR + weight(independent(opposing))
    total = alpha + beta
    deviation = math.sqrt(alpha * beta / (total + 1)) / total
    return Confidence(
        alpha=round(alpha, 6),
        beta=round(beta, 6),
        mean=round(alpha / total, 6),
        deviation=round(deviation, 6),
        witnesses=len(witnesses),
    )


def independent(claims: Iterable[Claim]) -> list[Claim]:
    """One claim for each witness. A source repeating itself, a copied quote or an echo adds none."""
    heard: set[tuple[str, str]] = set()
    witnesses: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: (-claim.reliability.rank, claim.learned_at)):
        evidence = claim.evidence[0]
        typed = claim.by_owner and evidence.passage is None
        marks = {
            ("source", "owner" if typed else evidence.source),
            ("words", plain_value(evidence.excerpt or claim.text)),
        }
        is_echo = claim.reliability is Reliability.INFERENCE and bool(witnesses)
        if heard.isdisjoint(marks) and not is_echo:
            witnesses.append(claim)
        heard |= marks
    return witnesses
