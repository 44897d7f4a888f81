"""Takeaways: what the session model reads in a note or a claim, and the label job that records it.

Each workspace's takeaways are also held in memory with their vectors, so that a prompt need not unseal them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from memvault.core.search.embedding import schedule_comparing, schedule_in_batches
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.tasks import Labelled, LabelTask
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.classification import Reliability
from memvault.domain.entry import Entry, IdKind
from memvault.domain.exchange import LABEL_BY_CLAIM_TYPE, LABELS_BY_TURN, Label, Mark, Takeaway, Turn
from memvault.domain.fields import VALUE_CHARS_MAX
from memvault.domain.job import Job, JobKind, Priority
from memvault.domain.memory import Memory, Vectors
from memvault.domain.session import Session
from memvault.domain.source import SAID_KINDS, Source, SourceKind
from memvault.models.catalogue import session_model_version
from memvault.store.ledger import Write

Floats = NDArray[np.float32]

KEPT_ON_PURPOSE_WEIGHT = 0.9
"""Somebody asked for it to be remembered, which says more than its wording does."""

JOB_MEMORIES = 32
READ_BY_MARKER = "session model"


@dataclass(frozen=True)
class WorkspaceTakeaways:
    """One workspace's takeaways. They say nothing of who may see a memory, nor of whether it stands."""

    by_id: dict[str, Entry[Takeaway]] = field(default_factory=dict)

    @cached_property
    def entries(self) -> list[Entry[Takeaway]]:
        return list(self.by_id.values())

    @cached_property
    def vectors(self) -> Floats:
        """One row for each of `entries`, of which there must be some."""
        return unit_vectors([entry.record for entry in self.entries])

    def nearness_to_earlier(self, places: list[int]) -> list[float]:
        """For each of `entries`, its highest cosine with those at `places` that came before it."""
        if not places:
            return [0.0] * len(self.entries)
        is_earlier = np.array(places) < np.arange(len(self.entries))[:, None]
        return list((self.vectors @ self.vectors[places].T).max(axis=1, initial=0, where=is_earlier))


def unit_vectors(takeaways: list[Takeaway]) -> Floats:
    levels = np.frombuffer(b"".join(each.vector for each in takeaways), np.int8).astype(np.float32)
    rows = levels.reshape(len(takeaways), -1)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def _advance(held: WorkspaceTakeaways, changes: Changes) -> WorkspaceTakeaways:
    model = session_model_version()
    changed = {entry.subject: entry for entry in changes.of(Takeaway) if entry.record.model == model}
    return WorkspaceTakeaways(held.by_id | changed) if changed else held


takeaways_in = Follower(WorkspaceTakeaways(), _advance)


def label(vault: OpenVault, job: Job) -> Work[Labelled] | Commit:
    scheduled = [
        entry for position in job.positions if (entry := vault.ledger.at_any(MEMORY_KINDS, position))
    ]
    unread = [entry for entry in scheduled if not _is_read(vault, entry)]

    def commit(write: Write, labelled: Labelled) -> None:
        for entry, mark, vector in zip(unread, labelled.marks, labelled.vectors, strict=True):
            if vault.ledger.at_any(MEMORY_KINDS, entry.position):  # It may have been purged meanwhile.
                known = vault.ledger.latest(Takeaway, entry.subject)
                takeaway = _takeaway(entry.record, mark, vector)
                if known and known.record.turns:  # Its exchange told more than its text can.
                    takeaway = known.record.but(vector=vector, model=takeaway.model)
                record_takeaway(vault, write, entry.subject, job.workspace, takeaway)
        vault.store.jobs.schedule(JobKind.LINK, job.workspace, job.positions, job.priority)

    if unread:
        return Work(LabelTask(texts=tuple(entry.record.text for entry in unread)), commit)
    return (lambda write: commit(write, Labelled(marks=(), vectors=()))) if scheduled else nothing


def record_takeaway(
    vault: OpenVault, write: Write, memory_id: str, workspace: str, takeaway: Takeaway
) -> None:
    """The personal ones of all workspaces share a parent, so that a brief finds them without the rest."""
    parent = personal_parent(vault) if takeaway.label is Label.PERSONAL else None
    write.append(memory_id, takeaway, workspace=workspace, parent=parent)


def personal_parent(vault: OpenVault) -> str:
    return vault.store.id_for(IdKind.SLOT, "personal")


def _is_read(vault: OpenVault, entry: Entry[Memory]) -> bool:
    known = vault.ledger.latest(Takeaway, entry.subject)
    is_current = known is not None and known.record.model == session_model_version()
    return known is not None and is_current and (bool(known.record.turns) or known.position > entry.position)


def _takeaway(memory: Memory, mark: Mark | None, vector: bytes) -> Takeaway:
    read = mark.label if mark else Label.FACT
    if isinstance(memory, Claim) and (read, memory.type) != (Label.PERSONAL, "preference"):
        read = LABEL_BY_CLAIM_TYPE.get(memory.type, Label.FACT)
    if memory.speaker == "assistant" and read not in LABELS_BY_TURN[Turn.REPLY]:
        read = Label.GOTCHA  # However it is put, an agent's lesson is no rule of the owner's.
    return Takeaway(
        label=read,
        weight=max(mark.weight if mark else 0, KEPT_ON_PURPOSE_WEIGHT),
        sureness=mark.sureness if mark else 0,
        vector=vector,
        model=session_model_version(),
    )


def schedule_labelling(vault: OpenVault, entries: Iterable[Entry[Memory]], priority: Priority) -> None:
    """For those of `entries` that are worth it. All are of one workspace."""
    source_of = cache(lambda source_id: vault.ledger.latest(Source, source_id))
    wanted = (
        entry
        for entry in entries
        if (source := source_of(entry.record.evidence[0].source))
        and _is_worth_reading(vault, entry, source.record)
    )
    schedule_in_batches(vault, JobKind.LABEL, wanted, priority, JOB_MEMORIES)


def adopt_session_model(vault: OpenVault) -> None:
    """Has all that is stored read, where that was done by no model or by another."""
    version = session_model_version().encode()
    if vault.store.markers.get(READ_BY_MARKER) == version:
        return
    with vault.store.database.writing():
        for workspace in workspace_names(vault):
            for session in vault.ledger.current(Session, workspace):
                vault.store.jobs.schedule(JobKind.DISTIL, workspace, [session.position], Priority.BACKLOG)
            schedule_labelling(vault, _unread(vault, workspace), Priority.BACKLOG)
            embedded = (each.subject for each in vault.ledger.current(Vectors, workspace))
            schedule_comparing(vault, filter(None, (vault.ledger.latest(Memory, each) for each in embedded)))
        vault.store.markers.set(READ_BY_MARKER, version)


def _unread(vault: OpenVault, workspace: str) -> Iterator[Entry[Memory]]:
    ledger = vault.ledger
    notes = (each for each in ledger.current(Source, workspace) if each.record.kind is SourceKind.NOTE)
    passages = (passage for note in notes for passage in ledger.children(Memory, note.subject))
    for entry in chain(ledger.current(Claim, workspace), passages):
        known = ledger.latest(Takeaway, entry.subject)
        if known is None or known.record.model != session_model_version():
            yield entry


def _is_worth_reading(vault: OpenVault, entry: Entry[Memory], source: Source) -> bool:
    """A document's passages are only compared: there are too many, and each holds several matters."""
    memory = entry.record
    if isinstance(memory, Claim):
        if source.kind is SourceKind.SESSION and not vault.ledger.has(Session, memory.evidence[0].source):
            return False  # A chat app's conversation has its own judge.
        if source.kind is SourceKind.SESSION and memory.is_verbatim:
            return vault.ledger.has(Takeaway, entry.subject)  # Whether it lasts is decided in its exchange.
        return source.kind in SAID_KINDS or memory.type in LABEL_BY_CLAIM_TYPE
    is_somebodys = source.reliability is not Reliability.INFERENCE or memory.speaker is not None
    is_short_note = source.kind is SourceKind.NOTE and len(memory.text) <= VALUE_CHARS_MAX
    return bool(memory.replaces) or (is_short_note and is_somebodys)
