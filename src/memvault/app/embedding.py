"""The embed job: load the texts, compute their vectors, commit them to the ledger."""

from collections.abc import Iterable
from itertools import islice

from memvault.app.vault import OpenVault
from memvault.app.workers.tasks import Embedded, EmbedTask
from memvault.app.workers.work import Commit, Work, nothing
from memvault.app.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.entry import Entry
from memvault.domain.job import Job, JobKind, Priority
from memvault.domain.memory import Memory, Vectors
from memvault.store.ledger import Write

JOB_MEMORIES = 128


def schedule_embedding(vault: OpenVault, entries: Iterable[Entry[Memory]], priority: Priority) -> None:
    """For the new wordings among `entries`, which are all of one workspace."""
    worded = (entry for entry in entries if entry.record.worded_at is None)
    while batch := list(islice(worded, JOB_MEMORIES)):
        assert batch[0].workspace is not None
        vault.store.jobs.schedule(JobKind.EMBED, batch[0].workspace, [e.position for e in batch], priority)


def embed(vault: OpenVault, job: Job) -> Work[Embedded] | Commit:
    model = vault.embedder.fetch().version
    adopt_model(vault, model)
    entries = _without_vectors(vault, job.positions, model)
    if not entries:
        return nothing

    def commit(write: Write, embedded: Embedded) -> None:
        for entry, windows in zip(entries, embedded.windows, strict=True):
            if vault.ledger.at_any(MEMORY_KINDS, entry.position):  # It may have been purged meanwhile.
                write.revise(entry, Vectors(worded_at=entry.position, model=model, windows=windows))

    return Work(EmbedTask(texts=tuple(entry.record.indexed_text for entry in entries)), commit)


def adopt_model(vault: OpenVault, version: str) -> None:
    """Vectors of two models cannot be compared, so another model embeds everything again."""
    if vault.vector_model() == version:
        return
    with vault.store.database.writing():
        if vault.vector_model() not in (None, version):
            for workspace in workspace_names(vault):
                schedule_embedding(vault, vault.ledger.follow(MEMORY_KINDS, workspace), Priority.BACKLOG)
        vault.set_vector_model(version)


def _without_vectors(vault: OpenVault, positions: Iterable[int], model: str) -> list[Entry[Memory]]:
    def is_embedded(entry: Entry[Memory]) -> bool:
        known = (vectors.record for vectors in vault.ledger.history(Vectors, entry.subject))
        return any((vectors.worded_at, vectors.model) == (entry.position, model) for vectors in known)

    entries = (vault.ledger.at_any(MEMORY_KINDS, position) for position in positions)
    return [entry for entry in entries if entry and not is_embedded(entry)]
