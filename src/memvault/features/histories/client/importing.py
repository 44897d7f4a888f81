"""Importing past conversations. Events carry their own ids, so an import can always be run again."""

import json
import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from memvault.client.connection import Connection, PathLike
from memvault.core.vault.api import RUN_JOBS, RunJobsRequest
from memvault.core.vault.identity import client_id
from memvault.domain.fields import REQUEST_BYTES_MAX, checked_input, local_path
from memvault.domain.job import LOCAL_KINDS
from memvault.domain.operation import DEFAULT_WORKSPACE, WorkspaceRequest
from memvault.domain.session import Channel
from memvault.errors import Forbidden, InvalidInput, NotFound, Unreadable
from memvault.features.histories.api import Destination, HistoryFindings, HistoryPlan, HistoryReport, Remark
from memvault.features.histories.client import exports, rollouts, transcripts
from memvault.features.histories.client.documents import (
    UNKNOWN,
    HistoryFile,
    documents_in,
    files_under,
    records_of,
)
from memvault.features.histories.client.events import Complain, Json, RecordedEvent, Records, as_events
from memvault.features.histories.client.placement import Exclusions, Placement, place_of
from memvault.features.sessions.api import CAPTURE, CAPTURE_EVENTS_MAX, CaptureOutcome
from memvault.text.strings import without_surrogates

_RECORDS_TRIED_MAX = 1_000
_WARNINGS_PER_FILE_MAX = 20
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
        refused=tuple(_remark(name, f"{n:,} of its events: {why}") for (name, why), n in refusals.items()),
    )


class HistoryFormat(NamedTuple):
    """A kind of history, how it is told by its content, and its reader."""

    name: str
    recognises: Callable[[Json], bool]
    read: Callable[[Records, Complain, str], Iterator[RecordedEvent]]
    """Also takes the path of the file, since one can continue another."""
    is_chat: bool = False
    """It was not held in a directory, so it belongs to no project."""


FORMATS = (
    HistoryFormat("Codex rollout", rollouts.recognises, rollouts.read),
    HistoryFormat("Claude Code transcript", transcripts.recognises, transcripts.read),
    HistoryFormat("ChatGPT export", exports.recognises_chatgpt, exports.read_chatgpt, is_chat=True),
    HistoryFormat("Claude export", exports.recognises_claude, exports.read_claude, is_chat=True),
)


def _read_history(path: str, text: str, complain: Complain) -> tuple[HistoryFormat, Iterator[RecordedEvent]]:
    records, seen = records_of(text, complain), []
    for where, record in islice(records, _RECORDS_TRIED_MAX):
        seen.append((where, record))
        for known in FORMATS:
            if known.recognises(record):
                return known, known.read(chain(seen, records), complain, path)
    raise Unreadable(UNKNOWN)


class HistorySurvey:
    """One pass over the files: their events, where each belongs, and what was left out."""

    def __init__(
        self, chat_workspace: str, *, marking: bool, client: str | None = None, home: Path | None = None
    ) -> None:
        self._chat_place, self._client = Placement(chat_workspace), client
        exclusions = Exclusions(home) if home else None
        self._place_of = cache(lambda directory: place_of(directory, marking=marking, exclusions=exclusions))
        self._events_by_session: defaultdict[tuple[str, Placement], Counter[str]] = defaultdict(Counter)
        self._skipped: dict[Remark, None] = {}
        self._warnings: list[Remark] = []

    def events(self, paths: Iterable[Path]) -> Iterator[tuple[str, Json]]:
        """Each with the name of its file."""
        for file in dict.fromkeys(file for path in paths for file in files_under(path, self._skip)):
            try:
                for document in documents_in(file):
                    yield from ((document.name, event) for event in self._events_of(document))
            except Unreadable as cause:
                self._skip(str(file), str(cause))

    def findings(self) -> HistoryFindings:
        destinations = tuple(
            Destination(
                format=name,
                project=place.project,
                workspace=place.workspace,
                sessions=len(counts),
                events=counts.total(),
            )
            for (name, place), counts in self._events_by_session.items()
        )
        return HistoryFindings(
            destinations=destinations, skipped=tuple(self._skipped), warnings=tuple(self._warnings)
        )

    def _events_of(self, document: HistoryFile) -> Iterator[Json]:
        complaints: dict[str, None] = {}
        try:
            yield from self._read(document, complaints)
        except Unreadable as cause:
            self._skip(document.name, str(cause))
            return
        reasons = list(complaints)[:_WARNINGS_PER_FILE_MAX]
        if unlisted := len(complaints) - len(reasons):
            reasons.append(f"and {unlisted:,} more")
        self._warnings += [_remark(document.name, reason) for reason in reasons]

    def _read(self, document: HistoryFile, complaints: dict[str, None]) -> Iterator[Json]:
        complain, is_empty = complaints.setdefault, True
        known, recordings = _read_history(document.name, document.load(complain), complain)
        for recorded in recordings:
            is_empty = False
            place = self._chat_place if known.is_chat else self._place_of(recorded.directory)
            if place.refusal:
                self._skip(document.name, place.refusal)
                continue
            if place.warning:
                complain(place.warning)
            for event in as_events(
                recorded,
                workspace=place.workspace,
                project=place.project,
                client=self._client,
                via=Channel.HISTORY.value,
            ):
                if cut_chars := event.get("cut_chars"):
                    complain(f"{cut_chars:,} characters were cut from a long text of {event['time']}")
                self._events_by_session[known.name, place._replace(warning=None)][recorded.session] += 1
                yield event
        if is_empty:
            complain("it holds no message and no tool call")

    def _skip(self, name: str, reason: str) -> None:
        self._skipped[_remark(name, reason)] = None


def _remark(name: str, reason: str) -> Remark:
    return Remark(name=without_surrogates(name), reason=without_surrogates(reason))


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
