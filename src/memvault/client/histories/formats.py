"""Which reader a file needs, told by its content."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from memvault.client.histories import exports, rollouts, transcripts
from memvault.client.histories.documents import UNKNOWN, records_of
from memvault.client.histories.happenings import Complain, Happening, Json, Records
from memvault.domain.errors import Unreadable

_RECORDS_TRIED_MAX = 1_000


class HistoryFormat(NamedTuple):
    name: str
    recognises: Callable[[Json], bool]
    read: Callable[[Records, Complain, str], Iterator[Happening]]
    """Also takes the path of the file, since one can continue another."""
    is_chat: bool = False
    """It was not held in a directory, so it belongs to no project."""


FORMATS = (
    HistoryFormat("Codex rollout", rollouts.recognises, rollouts.read),
    HistoryFormat("Claude Code transcript", transcripts.recognises, transcripts.read),
    HistoryFormat("ChatGPT export", exports.recognises_chatgpt, exports.read_chatgpt, is_chat=True),
    HistoryFormat("Claude export", exports.recognises_claude, exports.read_claude, is_chat=True),
)


def read_history(path: str, text: str, complain: Complain) -> tuple[HistoryFormat, Iterator[Happening]]:
    records, seen = records_of(text, complain), []
    for where, record in islice(records, _RECORDS_TRIED_MAX):
        seen.append((where, record))
        for known in FORMATS:
            if known.recognises(record):
                return known, known.read(chain(seen, records), complain, path)
    raise Unreadable(UNKNOWN)
