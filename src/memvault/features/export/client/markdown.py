"""An export's pages. Stored text stands only in code spans and blocks, where it is never markup."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import PurePosixPath
from urllib.parse import quote

from memvault.features.export.api import ExportedMemory, ExportedSource

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_README = """# Export of a memvault vault

Anyone can read this. Recognised secrets are masked, unless it was made with `--with-secrets`.

| In each workspace's folder | What it holds |
|---|---|
| `claims.md`, `notes.md` | Every claim, and every typed note |
| `sources/` | A page for each file and session, with its passages |
| `originals/` | The files as they last were. Earlier versions are in `snapshots/` |
| `memories.jsonl` | The same memories, for programs |

`ledger/` holds the whole history. `sha256sum -c SHA256SUMS` checks every file, and
`memvault load-export FOLDER` fills an empty vault. Change nothing here, or it will not load.

## Workspaces

"""


def readme(workspaces: Iterable[tuple[str, PurePosixPath]]) -> str:
    lines = (f"- {_span(name)}: [folder]({quote(str(folder))}/)\n" for name, folder in workspaces)
    return _README + "".join(lines)


def title(heading: str, workspace: str) -> str:
    return f"# {heading} in {_span(workspace)}\n"


def source_page(exported: ExportedSource, original: str | None) -> Iterator[str]:
    """`original` is a path from the page's folder."""
    source = exported.source
    yield f"# {_span(source.label)}\n\n- From: {_span(source.location)}\n- {_standing(exported)}\n"
    if original:
        yield f"- [Original]({quote(original)})\n"
    for passage in exported.passages:
        locator = passage.citations[0].locator if passage.citations else None
        is_spoken = passage.speaker or not str(locator or "")
        heading = f"{passage.speaker or 'Passage'}, {_time(passage.valid_from)}" if is_spoken else locator
        yield f"\n## {_span(str(heading))}\n\n{_memory(passage)}"


def note(exported: ExportedSource) -> Iterator[str]:
    if exported.passages:
        yield f"\n## {_span(exported.source.label)}\n\n{_standing(exported)}\n"
    for passage in exported.passages:
        yield f"\n{_memory(passage)}"


def claim(memory: ExportedMemory) -> Iterator[str]:
    value = "" if memory.value == memory.text else f": {_span(memory.value or '')}"
    yield f"\n## {_span(memory.subject or '')} {_span(memory.key or '')}{value}\n\n{_memory(memory)}\n"
    for citation in memory.citations:
        place = ", ".join(filter(None, (citation.source, str(citation.locator))))
        quotes = " ".join(_span(each) for each in citation.quotes if each != memory.text)
        yield f"- From {_span(place)}{quotes and ': '}{quotes}\n"


def _standing(exported: ExportedSource) -> str:
    source = exported.source
    words = (
        f"{source.state.capitalize()} {source.kind.replace('_', ' ')}",
        f"sensitivity {source.sensitivity}",
        f"domain {source.domain}",
        source.revoked and "**revoked**",
        source.on_hold and "**on legal hold**",
        _span(exported.id),
    )
    return " · ".join(word for word in words if word)


def _memory(memory: ExportedMemory) -> str:
    fence = _backticks(memory.text, 3)
    facts = (
        *(f"**{mark.replace('_', ' ')}**" for mark in memory.marks),
        f"Valid from {_time(memory.valid_from)}"
        + (f" to {_time(memory.valid_to)}" if memory.valid_to else ""),
        f"recorded {_time(memory.recorded_at)}",
        _span(memory.id),
    )
    return f"{fence}text\n{_printable(memory.text)}\n{fence}\n\n{' · '.join(facts)}\n"


def _span(text: str) -> str:
    line, ticks = _printable(" ".join(text.split())) or " ", _backticks(text, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"{ticks}{line}{ticks}"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
