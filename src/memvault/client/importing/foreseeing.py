"""Asking the vault what a commit would do, in the batches that the commit will send."""

from collections.abc import Iterator
from itertools import compress

from memvault.client.backend import Backend
from memvault.client.importing.committing import ABSENT, REFUSALS, batches, staged_file
from memvault.client.importing.plan import ImportPlan, PlannedFile
from memvault.protocol.importing import (
    DESCRIBE,
    ESTIMATE,
    SCREEN,
    CommitRequest,
    ExtractionEstimate,
    FileOutcome,
)


def without_forgotten(backend: Backend, plan: ImportPlan) -> list[PlannedFile]:
    """Asked before staging, so that forgotten bytes never reach the vault again."""
    files = list(plan.files)
    for indexes, request in () if plan.provenance.let_in else _requests(plan):
        for index in compress(indexes, backend.call(SCREEN, request).forgotten):
            files[index] = files[index].turned(*REFUSALS[FileOutcome.FORGOTTEN])
    return files


def with_classes(backend: Backend, plan: ImportPlan) -> list[PlannedFile]:
    files = list(plan.files)
    for indexes, request in _requests(plan):
        for index, classes in zip(indexes, backend.call(DESCRIBE, request).files, strict=True):
            files[index] = files[index].model_copy(update={"classes": classes})
    return files


def estimate_extraction(backend: Backend, plan: ImportPlan) -> ExtractionEstimate | None:
    parts = [backend.call(ESTIMATE, request) for _, request in _requests(plan)]
    sums = {
        name: sum(getattr(part, name) for part in parts)
        for name in ("passages", "calls", "tokens", "restricted_files")
    }
    return ExtractionEstimate(provider=parts[0].provider, **sums) if any(sums.values()) else None


def _requests(plan: ImportPlan) -> Iterator[tuple[list[int], CommitRequest]]:
    for batch in batches(plan.files, [index for index, file in enumerate(plan.files) if file.writes]):
        present = [index for index in batch if plan.files[index].action not in ABSENT]
        files = tuple(staged_file(plan, plan.files[index]) for index in present)
        yield (
            present,
            CommitRequest(
                workspace=plan.workspace, import_id=plan.id, provenance=plan.provenance, files=files
            ),
        )
