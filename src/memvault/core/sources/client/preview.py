"""Asking the vault what a commit would do, in the batches that the commit will send."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

from memvault.client.backend import Backend
from memvault.core.sources.api import (
    DESCRIBE,
    ESTIMATE,
    SCREEN,
    CommitRequest,
    Described,
    ExtractionEstimate,
    FileOutcome,
)
from memvault.core.sources.client.committing import ABSENT, REFUSALS, batches, staged_file
from memvault.core.sources.client.plan import Action, ImportPlan, PlannedFile
from memvault.domain.classification import GUARDS, Classes, GuardFloor, tightened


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
            files[index] = _classified(files[index], classes)
    return files


def _classified(file: PlannedFile, classes: Described) -> PlannedFile:
    if classes.outcome is FileOutcome.FORGOTTEN:  # It is still sent, so that its staged copy is discarded.
        return file.turned(*REFUSALS[FileOutcome.FORGOTTEN], writes=True)
    if classes.outcome is FileOutcome.UNCHANGED and file.action is Action.CHANGED:  # But for forgotten words.
        return file.model_copy(update={"action": Action.UNCHANGED})
    preview = file.preview
    if preview:
        warnings = tuple(dict.fromkeys((*preview.warnings, *classes.reasons)))
        preview = preview.model_copy(update={"warnings": warnings})
    return file.model_copy(update={"classes": classes, "preview": preview})


def with_twins_guarded(plan: ImportPlan) -> list[PlannedFile]:
    """Files of the same bytes that arrive together are each as guarded as the strictest of them."""
    guards: dict[str | None, dict[str, Any]] = {}
    for file in plan.files:
        given = file.classes.given if file.classes and file.preview and file.preview.passages else {}
        own = (GuardFloor(name, given[name]) for name in GUARDS if name in given)
        guards[file.sha256] = tightened(guards.get(file.sha256, {}), own)
    return [
        file.model_copy(update={"least": Classes(**guards[file.sha256])})
        if file.classes
        and file.has_new_bytes
        and not guards[file.sha256].items() <= file.classes.given.items()
        else file
        for file in plan.files
    ]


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
