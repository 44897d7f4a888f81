"""One pass over the files: their events, where each belongs, and what was left out.

Which reader a file needs, told by its content.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from memvault.domain.session import Channel
from memvault.errors import Unreadable
from memvault.features.histories.api import Destination, HistoryFindings, Remark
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
from memvault.text.strings import without_surrogates

_RECORDS_TRIED_MAX = 1_000

_WARNINGS_PER_FILE_MAX = 20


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


def read_history(path: str, text: str, complain: Complain) -> tuple[HistoryFormat, Iterator[RecordedEvent]]:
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
        self._warnings += [remark(document.name, reason) for reason in reasons]

    def _read(self, document: HistoryFile, complaints: dict[str, None]) -> Iterator[Json]:
        complain, is_empty = complaints.setdefault, True
        known, recordings = read_history(document.name, document.load(complain), complain)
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
        self._skipped[remark(name, reason)] = None


def remark(name: str, reason: str) -> Remark:
    return Remark(name=without_surrogates(name), reason=without_surrogates(reason))
