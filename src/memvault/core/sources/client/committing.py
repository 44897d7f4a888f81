"""Carrying out a plan, in batches that each commit whole. Running it again goes on where it stopped."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

from memvault.client.backend import Backend
from memvault.core.sources.api import (
    COMMIT,
    COMMIT_FILES_MAX,
    DISCARD,
    AbsentFile,
    CommitRequest,
    DiscardRequest,
    FileOutcome,
    Preview,
    StagedFile,
    StagedKey,
)
from memvault.core.sources.client.plan import (
    ImportAction,
    ImportPlan,
    ImportReport,
    OnProgress,
    Phase,
    PlannedFile,
    is_within,
    path_of,
)
from memvault.core.sources.client.scan import describe_failure, is_gone
from memvault.core.vault.api import RUN_JOBS, RunJobsRequest
from memvault.disk import file_sha256
from memvault.domain.fields import MIB
from memvault.domain.job import LOCAL_KINDS, JobKind
from memvault.domain.source import SourceState
from memvault.errors import TooLarge, Unreadable

CHANGED_MEANWHILE = "it changed since the plan was made; import it again"

BATCH_BYTES = MIB // 2
"""Bounds how long one commit holds the vault's write lock."""
COMPARED_AT_ONCE_MAX = 200
"""Passages."""
BACKLOG_TAKEN_ON_MAX = 8
"""Jobs. Where more are waiting, an import runs only its own."""
COMPARED_LATER = "What these passages replace is found in the background: by a server, or by `memvault jobs`."
UNCONFIRMED = "its folder may only be unmounted; `--allow-missing` confirms that it was deleted"
REFUSALS = {
    FileOutcome.OVERTAKEN: (
        ImportAction.REFUSED,
        "another import changed its source since the plan; import it again",
    ),
    FileOutcome.WITHHELD: (
        ImportAction.REFUSED,
        "what the vault holds of it is damaged; run `memvault mend`",
    ),
    FileOutcome.FORGOTTEN: (ImportAction.SKIPPED, "it was forgotten; `--let-in` imports it again"),
}
ABSENT = (ImportAction.MISSING, ImportAction.UNAVAILABLE)


class Commit:
    """One run of a plan. It looks at each file again just before that is sent."""

    def __init__(
        self, backend: Backend, plan: ImportPlan, *, allow_missing: bool, progress: OnProgress
    ) -> None:
        self._backend = backend
        self._plan = plan
        self._doubted_folders = () if allow_missing else plan.mass_disappearance
        self._progress = progress
        self._files = list(plan.files)
        self._added = self._ended = 0

    def run(self) -> ImportReport:
        writing = [index for index, file in enumerate(self._files) if file.writes]
        done = 0
        for batch in batches(self._files, writing):
            for index in batch:
                self._files[index] = self._recheck(self._files[index])
            for index in self._send(batch):
                self._stage_and_send(index)
            done += len(batch)
            self._progress(Phase.COMMITTING, done, len(writing))
        notices = self._run_jobs(Phase.EMBEDDING, _awaited(LOCAL_KINDS), retry=True)
        if self._plan.extraction and self._plan.extraction.calls:
            notices = self._run_jobs(Phase.EXTRACTING, _awaited(JobKind), retry=False)
        notices += self._compare()
        if not writing and (self._plan.provenance.owner or self._plan.provenance.reason):
            notices += ("The owner and reason go with a new snapshot, and these files have none.",)
        return ImportReport(
            workspace=self._plan.workspace,
            files=tuple(self._files),
            passages_added=self._added,
            passages_ended=self._ended,
            notices=notices,
        )

    def _recheck(self, file: PlannedFile) -> PlannedFile:
        if file.vanished_from:
            if self.is_back(file):
                return file.turned(
                    ImportAction.REFUSED, "it is back since the plan was made; import it again"
                )
            if any(is_within(file.location, folder) for folder in self._doubted_folders):
                return file.turned(ImportAction.UNAVAILABLE, UNCONFIRMED, writes=True)
        if file.action in ABSENT or self.is_as_planned(file):
            return file
        return file.turned(ImportAction.REFUSED, CHANGED_MEANWHILE)

    def is_back(self, file: PlannedFile) -> bool:
        return not is_gone(path_of(file.location))

    def is_as_planned(self, file: PlannedFile) -> bool:
        path = path_of(file.location)
        try:
            return (
                path.is_file() and path.stat().st_size == file.size_bytes and file_sha256(path) == file.sha256
            )
        except OSError:
            return False

    def staged_again(self, file: PlannedFile) -> PlannedFile:
        return stage_file(self._backend, file)

    def _send(self, batch: Sequence[int]) -> list[int]:
        """Returns those whose staged copy had expired."""
        writing = [index for index in batch if self._files[index].writes]
        present = [index for index in writing if self._files[index].action not in ABSENT]
        if not writing:
            return []
        request = CommitRequest(
            workspace=self._plan.workspace,
            import_id=self._plan.id,
            provenance=self._plan.provenance,
            files=tuple(staged_file(self._plan, self._files[index]) for index in present),
            absent=tuple(_absent(self._files[index]) for index in writing if index not in present),
        )
        unstaged = []
        for index, committed in zip(present, self._backend.call(COMMIT, request).files, strict=True):
            self._added += committed.passages_added
            self._ended += committed.passages_ended
            if committed.outcome is FileOutcome.NOT_STAGED:
                unstaged.append(index)
                continue
            if committed.outcome in REFUSALS:
                self._files[index] = self._files[index].turned(*REFUSALS[committed.outcome])
                continue
            action = (
                ImportAction.UNCHANGED
                if committed.outcome is FileOutcome.UNCHANGED
                else self._files[index].action
            )
            self._files[index] = self._files[index].model_copy(
                update={"source_id": committed.source_id, "action": action}
            )
        return unstaged

    def _stage_and_send(self, index: int) -> None:
        self._files[index] = self.staged_again(self._files[index])
        if self._send([index]):
            self._files[index] = self._files[index].turned(
                ImportAction.REFUSED, "its staged copy was lost; import it again"
            )

    def _compare(self) -> tuple[str, ...]:
        """Find what a small import replaces. A large one would take half as long again."""
        if self._added > COMPARED_AT_ONCE_MAX:
            return (COMPARED_LATER,)
        kinds = (JobKind.COMPARE,)
        waiting = RunJobsRequest(workspace=self._plan.workspace, kinds=kinds, seconds=0)
        sources: list[str | None] = [None]
        if self._backend.call(RUN_JOBS, waiting).remaining > BACKLOG_TAKEN_ON_MAX:
            sources = [file.source_id for file in self._files if file.writes and file.source_id]
        stuck = (self._run_jobs(Phase.COMPARING, kinds, retry=False, source=each) for each in sources)
        return next(filter(None, stuck), ())

    def _run_jobs(
        self, phase: Phase, kinds: tuple[JobKind, ...], *, retry: bool, source: str | None = None
    ) -> tuple[str, ...]:
        request = RunJobsRequest(workspace=self._plan.workspace, kinds=kinds, seconds=1, source=source)
        reply = self._backend.call(RUN_JOBS, request.model_copy(update={"seconds": 0, "retry": retry}))
        total = reply.remaining
        while reply.remaining:
            self._progress(phase, max(0, total - reply.remaining), total)
            reply = self._backend.call(RUN_JOBS, request)
        return reply.notices


def _awaited(kinds: Iterable[JobKind]) -> tuple[JobKind, ...]:
    return tuple(kind for kind in kinds if kind is not JobKind.COMPARE)


def staged_file(plan: ImportPlan, file: PlannedFile) -> StagedFile:
    place = {"location": plan.origin, "origin_id": plan.origin_id} if plan.origin else {"client": plan.client}
    return StagedFile.model_validate(
        file.model_dump(include=set(StagedFile.model_fields)) | place | {"reread": plan.reread}
    )


def discard_staged(backend: Backend, plan: ImportPlan) -> None:
    keys = [StagedKey(sha256=f.preview.sha256, format=f.format) for f in plan.files if f.preview and f.format]
    for start in range(0, len(keys), COMMIT_FILES_MAX):
        backend.call(DISCARD, DiscardRequest(files=tuple(keys[start : start + COMMIT_FILES_MAX])))


def _absent(file: PlannedFile) -> AbsentFile:
    return AbsentFile.model_validate(
        {
            "source_id": file.source_id,
            "source_version": file.source_version,
            "state": SourceState(file.action),
            "reason": file.reason,
        }
    )


def batches(files: Sequence[PlannedFile], indexes: Sequence[int]) -> Iterator[list[int]]:
    batch: list[int] = []
    size_bytes = 0
    for index in indexes:
        batch.append(index)
        size_bytes += files[index].size_bytes
        if size_bytes >= BATCH_BYTES or len(batch) == COMMIT_FILES_MAX:
            yield batch
            batch, size_bytes = [], 0
    if batch:
        yield batch


def stage_file(backend: Backend, file: PlannedFile) -> PlannedFile:
    assert file.format is not None
    try:
        with path_of(file.location).open("rb") as stream:
            content = stream.read(file.size_bytes + 1)
        if hashlib.sha256(content).hexdigest() != file.sha256:
            return file.turned(ImportAction.REFUSED, CHANGED_MEANWHILE)
        return previewed(backend, file, backend.stage(content, file.format))
    except OSError as error:
        return file.turned(
            ImportAction.UNAVAILABLE, describe_failure(error), writes=file.source_id is not None
        )
    except (Unreadable, TooLarge) as cause:
        return unreadable(file, str(cause))


def unreadable(file: PlannedFile, cause: str) -> PlannedFile:
    is_known = file.source_id is not None
    return file.turned(ImportAction.UNAVAILABLE if is_known else ImportAction.SKIPPED, cause, writes=is_known)


def previewed(backend: Backend, file: PlannedFile, preview: Preview) -> PlannedFile:
    assert file.format is not None
    if (
        preview.passages or file.source_id
    ):  # A note that was emptied is a change: its old text becomes history.
        return file.model_copy(update={"preview": preview})
    backend.call(DISCARD, DiscardRequest(files=(StagedKey(sha256=preview.sha256, format=file.format),)))
    cause_text = "nothing but secrets" if preview.secret_count else "no text"
    return file.turned(ImportAction.SKIPPED, "; ".join((f"it has {cause_text}", *preview.warnings)))
