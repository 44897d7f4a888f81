"""The embed job, which gives each new wording its vectors, and the choice of a workspace's embedder."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from memvault.core.vault.tasks import Embedded, EmbedTask
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.entry import Entry, Workspace
from memvault.domain.job import Job, JobKind, Priority
from memvault.domain.memory import Memory, Vectors
from memvault.domain.source import SAID_KINDS, Source
from memvault.errors import Unavailable
from memvault.models.catalogue import MULTILINGUAL_VERSION
from memvault.store.ledger import Write
from memvault.text.languages import is_in_another_language

JOB_MEMORIES = 128
COMPARE_JOB_MEMORIES = 32
OTHER_LANGUAGE_PASSAGES_MIN = 3
OTHER_LANGUAGE_SHARE_MIN = 0.02
"""A stray quotation is not worth a large download, and embedding everything again."""


def schedule_embedding(vault: OpenVault, entries: Iterable[Entry[Memory]], priority: Priority) -> None:
    """For the new wordings among `entries`, which are all of one workspace."""
    worded = (entry for entry in entries if entry.record.worded_at is None)
    schedule_in_batches(vault, JobKind.EMBED, worded, priority, JOB_MEMORIES)


def schedule_comparing(vault: OpenVault, embedded: Iterable[Entry[Memory]]) -> None:
    """An imported passage is compared with its nearest ones, which can be found once it has a vector."""
    source_of = cache(lambda source_id: vault.ledger.latest(Source, source_id))
    wanted = (
        entry
        for entry in embedded
        if not isinstance(entry.record, Claim)
        and (source := source_of(entry.record.evidence[0].source))
        and source.record.kind not in SAID_KINDS
    )
    schedule_in_batches(vault, JobKind.COMPARE, wanted, Priority.BACKLOG, COMPARE_JOB_MEMORIES)


def schedule_in_batches(
    vault: OpenVault, kind: JobKind, entries: Iterator[Entry[Memory]], priority: Priority, size: int
) -> None:
    """One job for each `size` of `entries`, which are all of one workspace."""
    while batch := list(islice(entries, size)):
        assert batch[0].workspace is not None
        vault.store.jobs.schedule(kind, batch[0].workspace, [entry.position for entry in batch], priority)


def embed(vault: OpenVault, job: Job) -> Work[Embedded] | Commit:
    adopt_model(vault, vault.embedder.fetch().version)
    worded = [entry for position in job.positions if (entry := vault.ledger.at_any(MEMORY_KINDS, position))]
    if any(is_in_another_language(entry.record.text) for entry in worded):
        _consider_languages(vault, job)
    model = vault.embedder_of(job.workspace).fetch().version
    entries = [entry for entry in worded if not _is_embedded(vault, entry, model)]
    if not entries:
        return nothing

    def commit(write: Write, embedded: Embedded) -> None:
        for entry, windows in zip(entries, embedded.windows, strict=True):
            if vault.ledger.at_any(MEMORY_KINDS, entry.position):  # It may have been purged meanwhile.
                write.revise(entry, Vectors(worded_at=entry.position, model=model, windows=windows))
        schedule_comparing(vault, entries)

    texts = tuple(entry.record.indexed_text for entry in entries)
    return Work(EmbedTask(texts=texts, multilingual=model == MULTILINGUAL_VERSION), commit)


def adopt_model(vault: OpenVault, version: str) -> None:
    """Vectors of two models cannot be compared, so another model embeds everything again."""
    if vault.vector_model() == version:
        return
    with vault.store.database.writing():
        if vault.vector_model() not in (None, version):
            for workspace in workspace_names(vault):
                schedule_embedding(vault, vault.ledger.follow(MEMORY_KINDS, workspace), Priority.BACKLOG)
        vault.set_vector_model(version)


def _consider_languages(vault: OpenVault, job: Job) -> None:
    """Have the workspace adopt the multilingual model, if it is due to and the model can be had."""
    from memvault.core.search.index import corpus_of  # Most writes need no NumPy.
    from memvault.core.search.segment import Trait

    if vault.settings.embedder or vault.is_multilingual(job.workspace):
        return
    others = corpus_of(vault, job.workspace).rows.have(Trait.NOT_ENGLISH, slice(None))
    if others.sum() < max(OTHER_LANGUAGE_PASSAGES_MIN, OTHER_LANGUAGE_SHARE_MIN * len(others)):
        return
    try:
        vault.multilingual.fetch()
    except Unavailable:  # English vectors and keywords still serve. The next such text tries again.
        return
    with vault.ledger.writing("multilingual", job.workspace) as write:
        if not write.is_repeat and (entry := vault.ledger.latest(Workspace, job.workspace)):
            write.revise(entry, entry.record.but(multilingual=True))
            priority = max(job.priority, Priority.IMPORT)
            schedule_embedding(vault, vault.ledger.follow(MEMORY_KINDS, job.workspace), priority)


def _is_embedded(vault: OpenVault, entry: Entry[Memory], model: str) -> bool:
    known = (vectors.record for vectors in vault.ledger.history(Vectors, entry.subject))
    return any((vectors.worded_at, vectors.model) == (entry.position, model) for vectors in known)
