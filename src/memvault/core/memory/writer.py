"""The one way to write memories. Whatever follows from a change is worked out before it commits."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from memvault.core.memory.catalogue import slot_id, vocabulary_of
from memvault.core.memory.takeaways import schedule_labelling
from memvault.core.memory.timeline import arrange
from memvault.core.search.embedding import schedule_embedding
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Candidate, CandidateState, Claim, RestsOn
from memvault.domain.classification import GUARDS, Domain
from memvault.domain.clock import NEVER
from memvault.domain.entry import Entry
from memvault.domain.freshness import Event, Freshness, after
from memvault.domain.job import JobKind, Priority
from memvault.domain.memory import Memory, ReplacedBy, Replacement, next_version
from memvault.domain.names import SENTENCE_KEYS, Vocabulary, plain_value
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.store.ledger import Write
from memvault.store.markers import ACCESS_MARKER

REPRIEVES_MAX = 2
"""A claim can end its own ground through others, and stop doing so once doubted. It then stays doubted."""
_ACCESS = (*GUARDS, "revoked")


@contextmanager
def memory_writer(
    vault: OpenVault, write: Write, workspace: str, priority: Priority
) -> Iterator["MemoryWriter"]:
    """A writer that settles when the block ends without an error."""
    writer = MemoryWriter(vault, write, workspace, priority)
    yield writer
    writer.settle()


class MemoryWriter:
    """The changes to one workspace's memories within one write.

    Passages are appended at once. Claims are held until `settle`, which arranges each slot that they touch
    and then follows every change to whatever rests on it.
    """

    def __init__(self, vault: OpenVault, write: Write, workspace: str, priority: Priority) -> None:
        self.vault = vault
        self.write = write
        self.workspace = workspace
        self.priority = priority
        self._ledger = vault.ledger
        self._arrivals: dict[str, dict[str, Claim]] = {}
        """By slot. An empty one only asks for its slot to be arranged again."""
        self._changed: dict[str, None] = {}
        self._written: list[Entry[Memory]] = []
        self._reprieves: Counter[str] = Counter()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_of(self.vault, self.workspace)

    def slot_of(self, claim_id: str, claim: Claim) -> str:
        subject, key = self.vocabulary.slot(claim.subject, claim.key, claim_id)
        if claim.key in SENTENCE_KEYS:  # They are many, and only one with the same words concerns another.
            key = f"{key} {plain_value(claim.value)}"
        return slot_id(self.vault, self.workspace, (subject, key))

    def memory(self, memory_id: str) -> Memory | None:
        """As it stands in this write."""
        passage = self._ledger.latest(Memory, memory_id)
        return passage.record if passage else self._latest(memory_id)

    def replace(self, memory_id: str, replacement: Replacement | None) -> None:
        """Say what has replaced a memory; with `None`, that nothing has."""
        if passage := self._ledger.latest(Memory, memory_id):
            replaced = passage.record.replaced(replacement)
            if replaced.valid_to == passage.record.valid_to:  # It stands, and so does what rests on it.
                self._written.append(self.write.revise(passage, next_version(passage, replaced)))
            else:
                self.revise_passage(passage, replaced)
        elif claim := self._latest(memory_id):
            self.put(memory_id, claim.but(replacement=replacement))
        else:
            return
        if replacement:
            self.write.append(memory_id, ReplacedBy(), workspace=self.workspace, parent=replacement.by)

    def put(self, claim_id: str, claim: Claim) -> None:
        """Add a claim, or give it a new version, in the slot that its names lead to now."""
        claim = claim.but(quotes_revoked=self._quotes_revoked(claim))
        if (known := self._ledger.latest(Claim, claim_id)) and known.parent:
            self._arrivals.setdefault(known.parent, {})
        self._arrivals.setdefault(self.slot_of(claim_id, claim), {})[claim_id] = claim
        if known is None or known.record.evidence != claim.evidence:
            self.link(claim_id, claim)
        if known is None and claim.derivation:  # An input may have changed since the query ran.
            self._changed |= dict.fromkeys(given.memory for given in claim.derivation.inputs)

    def put_passage(self, passage_id: str, source_id: str, passage: Memory) -> Entry[Memory]:
        entry = self.write.append(passage_id, passage, workspace=self.workspace, parent=source_id)
        self._written.append(entry)
        return entry

    def revise_passage(self, entry: Entry[Memory], passage: Memory) -> None:
        self._written.append(self.write.revise(entry, next_version(entry, passage)))
        if passage.is_revoked == entry.record.is_revoked:
            self.passages_changed([entry.subject])
            return
        self._changed[entry.subject] = None
        for dependant in self._ledger.subjects_under(RestsOn, entry.subject):
            if (claim := self._latest(dependant)) and not claim.derivation:  # It quotes the passage.
                self.put(dependant, claim)

    def link(self, claim_id: str, claim: Claim) -> None:
        """Record what it rests on, so that a change there finds it."""
        for ground in dict.fromkeys((*claim.grounds, *(evidence.source for evidence in claim.evidence))):
            self.write.append(claim_id, RestsOn(), workspace=self.workspace, parent=ground)

    def arranged_with(self, claim_id: str, claim: Claim) -> Claim:
        """How `claim` would stand if it were put."""
        return self._arranged(self.slot_of(claim_id, claim), {claim_id: claim})[1][claim_id]

    def in_slot(self, slot: str) -> dict[str, Claim]:
        stored = {entry.subject: entry.record for entry in self._ledger.children(Claim, slot)}
        return stored | self._arrivals.get(slot, {})

    def passages_changed(self, passages: Iterable[str]) -> None:
        """They ended, were withdrawn, or stand under other headings."""
        for passage_id in passages:
            self._changed[passage_id] = None
            for dependant in self._ledger.subjects_under(RestsOn, passage_id):
                self._evidence_changed(dependant, passage_id)

    def forgotten(self, memories: Iterable[str], slots: Iterable[str]) -> None:
        """These memories were purged, and these slots have lost claims."""
        self._changed |= dict.fromkeys(memories)
        for slot in slots:
            self._arrivals.setdefault(slot, {})

    def source_changed_state(self, source: Entry[Source]) -> None:
        """It went missing, came back, or was classified anew."""
        before = self._ledger.at(Source, source.replaces or 0)
        if before is None or any(getattr(before.record, g) != getattr(source.record, g) for g in _ACCESS):
            self.vault.store.markers.set(ACCESS_MARKER, self.write.head.hash)
        for dependant in self._ledger.subjects_under(RestsOn, source.subject):
            claim = self._latest(dependant)
            if claim and claim.derivation:
                self._follow_inputs(dependant, claim)
            elif claim and claim.evidence[0].source == source.subject:
                is_inherited = before is not None and claim.reliability is before.record.reliability
                reliability = source.record.reliability if is_inherited else claim.reliability
                self.put(
                    dependant, claim.but(suspended_at=source.record.missing_since, reliability=reliability)
                )

    def trouble_with(self, memory_id: str, position: int = NEVER) -> str | None:
        """What is wrong with an input, in a form that changes when the trouble does."""
        entry = self._ledger.latest_any(MEMORY_KINDS, memory_id, position)
        if entry is None:
            return "forgotten"
        memory = entry.record
        source = self._ledger.latest(Source, memory.evidence[0].source, position)
        troubles = (
            memory.withdrawal and "withdrawn",
            memory.valid_to and f"valid until {memory.valid_to.isoformat()}",
            source and source.record.missing_since and "missing",
            source and source.record.revoked and "revoked",
            *(condition for condition in memory.conditions if condition is not Freshness.STALE),
        )
        return ", ".join(str(trouble) for trouble in troubles if trouble) or None

    def settle(self) -> None:
        """Writes the claims that were put and all that follows, and schedules the jobs that read them."""
        while self._arrivals or self._changed:
            while self._arrivals:
                # A claim that leaves a slot must be written to its new one before the old one is arranged.
                self._settle_slot(max(self._arrivals, key=lambda slot: bool(self._arrivals[slot])))
            changed, self._changed = self._changed, {}
            for dependant in {
                d: None for memory in changed for d in self._ledger.subjects_under(RestsOn, memory)
            }:
                if (claim := self._latest(dependant)) and claim.derivation:
                    self._follow_inputs(dependant, claim)
            for memory_id in changed:
                for replaced in self._ledger.subjects_under(ReplacedBy, memory_id):
                    self._follow_replacement(replaced, memory_id)
        schedule_embedding(self.vault, self._written, self.priority)
        schedule_labelling(
            self.vault, (e for e in self._written if e.record.worded_at is None), self.priority
        )
        self._written = []

    def _latest(self, claim_id: str) -> Claim | None:
        entry = self._ledger.latest(Claim, claim_id)
        return self._arrivals.get(entry.parent or "", {}).get(claim_id, entry.record) if entry else None

    def _follow_replacement(self, old_id: str, new_id: str) -> None:
        """What never was true, or is taken out of its file, has replaced nothing. Its successor has."""
        old, new = self.memory(old_id), self.memory(new_id)
        link = old.replacement if old else None
        if not (new and link and link.by == new_id):
            return
        if new.withdrawal or self._was_undone(new) or not (new.in_source or link.is_certain):
            heir = new.successor or (new.replacement.by if new.replacement else None)
            self.replace(old_id, link.model_copy(update={"by": heir}) if heir else None)

    def _was_undone(self, memory: Memory) -> bool:
        event = self._ledger.latest(SessionEvent, memory.evidence[0].locator.message or "")
        return event is not None and event.record.undone

    def _evidence_changed(self, dependant: str, passage_id: str) -> None:
        claim, entry = self._latest(dependant), self._ledger.latest(Memory, passage_id)
        if entry is None:
            return
        passage = entry.record
        if claim is None:
            if passage.has_ended(self.write.now) and (candidate := self._ledger.latest(Candidate, dependant)):
                self._close(candidate)
        elif claim.derivation or claim.withdrawal or all(e.passage != passage_id for e in claim.evidence):
            return
        elif (
            passage.in_source
            and not claim.by_owner
            and (passage.withdrawal or passage.valid_to != claim.evidence_ended_at)
        ):
            # The owner ruled on the passage itself, so a model's reading of it goes the same way.
            self.put(dependant, claim.but(withdrawal=passage.withdrawal, evidence_ended_at=passage.valid_to))
        elif not claim.has_ended(self.write.now):
            changed_at = claim.evidence_changed_at or self.write.now
            self.put(
                dependant,
                claim.but(
                    conditions=after(claim.conditions, Event.EVIDENCE_CHANGED), evidence_changed_at=changed_at
                ),
            )
            stored = self._ledger.latest(Claim, dependant)
            assert stored is not None
            priority = min(self.priority, Priority.SESSION)
            self.vault.store.jobs.schedule(JobKind.RECHECK, self.workspace, [stored.position], priority)

    def _follow_inputs(self, claim_id: str, claim: Claim) -> None:
        assert claim.derivation is not None
        troubles = (
            (self.trouble_with(given.memory), given.accepted_trouble) for given in claim.derivation.inputs
        )
        new_troubles = {trouble for trouble, accepted in troubles if trouble not in (None, accepted)}
        if not new_troubles:
            event = Event.VERIFIED
        else:
            event = Event.EVIDENCE_CHANGED if new_troubles == {Freshness.CHANGED.value} else Event.DOUBTED
        if event is not Event.DOUBTED and Freshness.NEEDS_REVIEW in claim.conditions:
            self._reprieves[claim_id] += 1
            if self._reprieves[claim_id] > REPRIEVES_MAX:
                event = Event.DOUBTED
        conditions = after(claim.conditions, event)
        if (conditions, self._quotes_revoked(claim)) != (claim.conditions, claim.quotes_revoked):
            self.put(claim_id, claim.but(conditions=conditions))

    def _quotes_revoked(self, claim: Claim) -> bool:
        entries = (self._ledger.latest_any(MEMORY_KINDS, ground) for ground in claim.grounds)
        return any(entry and entry.record.is_revoked for entry in entries)

    def _arranged(
        self, slot: str, arrivals: dict[str, Claim]
    ) -> tuple[dict[str, Entry[Claim]], dict[str, Claim]]:
        stored = {entry.subject: entry for entry in self._ledger.children(Claim, slot)}
        claims = (
            {claim_id: entry.record for claim_id, entry in stored.items()}
            | self._arrivals.get(slot, {})
            | arrivals
        )
        declared = self.vocabulary.declared_cardinality(next(iter(claims.values())).key) if claims else None
        standings = arrange(claims, declared, self._is_as_open)
        return stored, {claim_id: claim.but(**standings[claim_id]) for claim_id, claim in claims.items()}

    def _is_as_open(self, claim: Claim, other: Claim) -> bool:
        """Whether every caller who is served `other` may be served `claim`."""
        if self._is_revoked(claim) and not self._is_revoked(other):
            return False
        theirs = self._guards(other)
        return all(any(rank <= r and domain is d for r, d in theirs) for rank, domain in self._guards(claim))

    def _guards(self, claim: Claim) -> set[tuple[int, Domain]]:
        return {(source.sensitivity.rank, source.domain) for source in self._sources_of(claim)}

    def _is_revoked(self, claim: Claim) -> bool:
        return claim.is_revoked or any(source.revoked for source in self._sources_of(claim))

    def _sources_of(self, claim: Claim) -> list[Source]:
        entries = (self._ledger.latest(Source, evidence.source) for evidence in claim.evidence)
        return [entry.record for entry in entries if entry]

    def _settle_slot(self, slot: str) -> None:
        stored, claims = self._arranged(slot, {})
        arrivals = self._arrivals.pop(slot)
        for claim_id, claim in claims.items():
            known = stored.get(claim_id) or self._ledger.latest(Claim, claim_id)
            if known and known.parent == slot and known.record == claim:
                continue
            version = next_version(known, claim) if known else claim
            self._written.append(self.write.append(claim_id, version, workspace=self.workspace, parent=slot))
            self._changed[claim_id] = None
        admitted = {
            plain_value(claim.value) for claim in arrivals.values() if not claim.has_ended(self.write.now)
        }
        for candidate in list(self._ledger.children(Candidate, slot)) if admitted else ():
            if (
                candidate.record.state is CandidateState.QUARANTINED
                and plain_value(candidate.record.claim.value) in admitted
            ):
                self._close(candidate)

    def _close(self, candidate: Entry[Candidate]) -> None:
        if candidate.record.is_open:
            self.write.revise(candidate, candidate.record.but(state=CandidateState.SETTLED))
