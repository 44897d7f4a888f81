"""Importing past conversations. Events carry their own ids, so an import can always be run again."""

import json
import os
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from memvault.client.connection import Connection, PathLike
from memvault.client.identity import client_id
from memvault.core.vault.api import RUN_JOBS, RunJobsRequest
from memvault.domain.fields import REQUEST_BYTES_MAX, checked_input, local_path
from memvault.domain.job import LOCAL_KINDS
from memvault.domain.operation import DEFAULT_WORKSPACE, WorkspaceRequest
from memvault.errors import Forbidden, InvalidInput, NotFound
from memvault.features.histories.api import HistoryPlan, HistoryReport
from memvault.features.histories.client.events import Json
from memvault.features.histories.client.survey import HistorySurvey, remark
from memvault.features.sessions.api import CAPTURE, CAPTURE_EVENTS_MAX, CaptureOutcome

_BATCH_BYTES_MAX = REQUEST_BYTES_MAX // 2

Paths = PathLike | Iterable[PathLike]


def plan_history(
    paths: Paths, *, workspace: str = DEFAULT_WORKSPACE, home: Path | None = None
) -> HistoryPlan:
    """Read everything and write nothing. `workspace` is for chat exports."""
    found, workspace = _existing(paths), _checked(workspace)
    survey = HistorySurvey(workspace, marking=False, home=home)
    deque(survey.events(found), maxlen=0)
    return HistoryPlan(**dict(survey.findings()), paths=found, workspace=workspace)


def import_history(vault: Connection, paths: Paths, *, workspace: str | None = None) -> HistoryReport:
    """Returns once what was said can be recalled.

    Chat exports go to `workspace`, else to the one that the vault was opened with by name, else to `default`.
    """
    if workspace is None:
        workspace = DEFAULT_WORKSPACE if vault.in_project else vault.workspace
    found = _existing(paths)
    survey = HistorySurvey(
        _checked(workspace), marking=True, client=client_id(vault.settings), home=vault.settings.home
    )
    outcomes: Counter[CaptureOutcome] = Counter()
    refusals: Counter[tuple[str, str | None]] = Counter()
    for batch in _batches(survey.events(found)):
        reply = vault.call(CAPTURE, events=[event for _, event in batch])
        for (name, _), captured in zip(batch, reply.events, strict=True):
            outcomes[captured.outcome] += 1
            if captured.outcome is CaptureOutcome.REJECTED:
                refusals[name, captured.reason] += 1
    findings = survey.findings()
    workspaces = {each.workspace for each in findings.destinations}
    notices = _run_local_jobs(vault, workspaces) if outcomes.total() > refusals.total() else ()
    return HistoryReport(
        **dict(findings),
        notices=notices,
        stored=outcomes[CaptureOutcome.STORED],
        duplicates=outcomes[CaptureOutcome.DUPLICATE],
        refused=tuple(remark(name, f"{n:,} of its events: {why}") for (name, why), n in refusals.items()),
    )


def _run_local_jobs(vault: Connection, workspaces: Iterable[str | None]) -> tuple[str, ...]:
    notices: dict[str, None] = {}
    with suppress(Forbidden):  # An agent's token may only capture, and its server runs the jobs.
        for workspace in workspaces:
            request = RunJobsRequest(workspace=workspace, kinds=LOCAL_KINDS)
            while (reply := vault.backend.call(RUN_JOBS, request)).remaining:
                pass
            notices |= dict.fromkeys(reply.notices)
    return tuple(notices)


def _existing(paths: Paths) -> tuple[Path, ...]:
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given or "" in given:
        raise InvalidInput("Name a file, a folder or an export's zip, such as ~/.codex/sessions.")
    found = tuple(local_path(path) for path in given)
    for path in found:
        if not os.path.lexists(path):
            raise NotFound(f"{path} does not exist.")
    return found


def _checked(workspace: str) -> str:
    with checked_input():
        return WorkspaceRequest(workspace=workspace).workspace


def _batches(events: Iterable[tuple[str, Json]]) -> Iterator[list[tuple[str, Json]]]:
    batch: list[tuple[str, Json]] = []
    batch_bytes = 0
    for name, event in events:
        size_bytes = len(json.dumps(event))
        if batch and (len(batch) == CAPTURE_EVENTS_MAX or batch_bytes + size_bytes > _BATCH_BYTES_MAX):
            yield batch
            batch, batch_bytes = [], 0
        batch.append((name, event))
        batch_bytes += size_bytes
    if batch:
        yield batch


class HistoryMethods(Connection):
    """The part of `Vault` that imports past conversations."""

    def plan_history(self, *paths: PathLike) -> HistoryPlan:
        """Say what `import_history` would do, and write nothing."""

        workspace = DEFAULT_WORKSPACE if self.in_project else self.workspace
        return plan_history(paths, workspace=workspace, home=self.settings.home)

    def import_history(self, *paths: PathLike) -> HistoryReport:
        """Import agents' transcripts, each into its project, and chat exports.

        Those go to the workspace that the vault was opened with by name, else to `default`.
        """

        return import_history(self, paths)
