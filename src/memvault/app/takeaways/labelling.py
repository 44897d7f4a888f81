"""The label job: a note or a claim becomes a takeaway."""

from memvault.app.vault import OpenVault
from memvault.app.workers.tasks import Labelled, LabelTask
from memvault.app.workers.work import Commit, Work, nothing
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.entry import Entry
from memvault.domain.exchange import LABELS_BY_TURN, Label, Mark, Turn
from memvault.domain.ids import IdKind
from memvault.domain.job import Job, JobKind
from memvault.domain.memory import Memory
from memvault.domain.takeaway import LABEL_BY_CLAIM_TYPE, Takeaway
from memvault.models.catalogue import session_model_version
from memvault.store.ledger import Write

KEPT_ON_PURPOSE_WEIGHT = 0.9
"""Somebody asked for it to be remembered, which says more than its wording does."""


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
