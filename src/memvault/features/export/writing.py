"""Writing an export: the ledger, each workspace's Markdown and originals, and the manifest last.

In the Markdown, stored text stands only in code spans and blocks, where it is never markup.
"""

import hashlib
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from pydantic import BaseModel

from memvault.domain.operation import Call, Request
from memvault.domain.reading import Format, format_of
from memvault.domain.source import SourceKind
from memvault.errors import Damaged
from memvault.features.export import api
from memvault.features.export import folder as layout
from memvault.features.export.api import ExportedMemory, ExportedSource, ExportReport, ExportStart
from memvault.features.export.folder import ExportFolder, locked, sealed_tombstones
from memvault.folders import explained_file_errors, without_controls
from memvault.text.file_names import FileNames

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

_WITHOUT_FILE = (SourceKind.NOTE, SourceKind.SESSION)


def write_export(call: Call, path: Path, *, with_secrets: bool = False) -> ExportReport:
    start = call(api.START_EXPORT, Request())
    with explained_file_errors(path), locked(path):
        return _ExportWriter(call, start, ExportFolder(path, start.public_key), with_secrets).write()


class _ExportWriter:
    def __init__(self, call: Call, start: ExportStart, folder: ExportFolder, with_secrets: bool) -> None:
        self._call = call
        self._start = start
        self._entries = start.entries
        self._with_secrets = with_secrets
        self._folder = folder
        self._counts: Counter[str] = Counter()

    def write(self) -> ExportReport:
        folder, names = self._folder, FileNames()
        workspaces = [(name, "workspaces" / names.folder(name)) for name in self._start.workspaces]
        self._write_ledger()
        for name, place in workspaces:
            self._write_workspace(name, place)
        folder.put(layout.STATE, _document(self._start.state))
        if self._start.bars:
            folder.put(layout.TOMBSTONES, sealed_tombstones(self._start.bars, self._start.public_key))
        folder.put("README.md", _readme(workspaces).encode())
        checksums = layout.checksums_text(folder.checksums)
        signing = api.SignRequest(
            entries=self._entries, checksums_sha256=hashlib.sha256(checksums).hexdigest()
        )
        folder.finish(checksums, _document(self._call(api.SIGN_EXPORT, signing)))
        return ExportReport(
            entries=self._entries,
            memories=self._counts["memories"],
            sources=self._counts["sources"],
            files=len(folder.checksums),
            written=len(folder.written),
            removed=folder.removed,
            masked=self._counts["masked"],
            damage=self._start.damage,
        )

    def _write_ledger(self) -> None:
        for after in range(0, self._entries, api.PAGE_ENTRIES):
            request = api.PageRequest(entries=self._entries, with_secrets=self._with_secrets, after=after)
            page = self._call(api.EXPORT_ENTRIES, request)
            self._folder.put(layout.ledger_path(after), _lines(page.entries))

    def _write_workspace(self, workspace: str, place: PurePosixPath) -> None:
        pages, originals = FileNames(), FileNames()
        with (
            self._folder.writing(f"{place}/memories.jsonl") as memories,
            self._folder.writing(f"{place}/claims.md") as claims,
            self._folder.writing(f"{place}/notes.md") as notes,
        ):
            claims.write(_page_title("Claims", workspace).encode())
            for claim in self._claims(workspace):
                claims.write(_text(_claim_section(claim)))
                memories.write(_lines([claim]))
                self._counts.update(memories=1)
            notes.write(_page_title("Notes", workspace).encode())
            for exported in self._sources(workspace):
                original = self._write_snapshots(exported, place, originals)
                if exported.source.kind is SourceKind.NOTE:
                    notes.write(_text(_note_section(exported)))
                else:
                    page = place / "sources" / pages.file(_named(exported.source.label, Format.MARKDOWN))
                    link = original and posixpath.relpath(f"/{original}", f"/{page.parent}")
                    self._folder.put(str(page), _text(_source_page(exported, link)))
                memories.write(_lines(exported.passages))
                self._counts.update(sources=1, memories=len(exported.passages))
                self._counts.update(masked=any(each.stored_as for each in exported.snapshots))

    def _write_snapshots(
        self, exported: ExportedSource, place: PurePosixPath, names: FileNames
    ) -> str | None:
        """Returns where the current file lies, under its own name."""
        source, current = exported.source, None
        for snapshot in exported.snapshots:
            path = layout.snapshot_path(exported.id, snapshot.sha256, snapshot.format)
            if snapshot.sha256 == source.snapshot and source.kind not in _WITHOUT_FILE:
                name = source.label if source.file else _named(source.label, snapshot.format)
                path = current = str(place / "originals" / names.file(name))
            request = api.PieceRequest(
                entries=self._entries,
                with_secrets=self._with_secrets,
                source=exported.id,
                sha256=snapshot.stored_as or snapshot.sha256,
            )
            self._download(path, snapshot.sha256, request)
            for reader, sha256 in snapshot.readings.items():
                path = layout.reading_path(exported.id, snapshot.sha256, reader)
                self._download(path, sha256, request.model_copy(update={"reader": reader}))
        return current

    def _download(self, path: str, sha256: str, request: api.PieceRequest) -> None:
        if self._folder.keep(path, sha256):
            return
        with self._folder.writing(path) as stream:
            is_whole = False
            while not is_whole:
                piece = self._call(api.EXPORT_PIECE, request.model_copy(update={"offset": stream.tell()}))
                stream.write(piece.content)
                is_whole = piece.is_last
        if self._folder.checksums[path] != sha256:
            raise Damaged(f"{path} did not arrive as it is stored. Export again.")

    def _sources(self, workspace: str) -> Iterator[ExportedSource]:
        after: int | None = 0
        while after is not None:
            page = self._call(api.EXPORT_SOURCES, self._page(workspace, after))
            yield from page.sources
            after = page.next

    def _claims(self, workspace: str) -> Iterator[ExportedMemory]:
        after: int | None = 0
        while after is not None:
            page = self._call(api.EXPORT_CLAIMS, self._page(workspace, after))
            yield from page.claims
            after = page.next

    def _page(self, workspace: str, after: int) -> api.WorkspacePageRequest:
        return api.WorkspacePageRequest(
            entries=self._entries, with_secrets=self._with_secrets, workspace=workspace, after=after
        )


def _readme(workspaces: Iterable[tuple[str, PurePosixPath]]) -> str:
    lines = (f"- {_span(name)}: [folder]({quote(str(folder))}/)\n" for name, folder in workspaces)
    return _README + "".join(lines)


def _page_title(heading: str, workspace: str) -> str:
    return f"# {heading} in {_span(workspace)}\n"


def _source_page(exported: ExportedSource, original: str | None) -> Iterator[str]:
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


def _note_section(exported: ExportedSource) -> Iterator[str]:
    if exported.passages:
        yield f"\n## {_span(exported.source.label)}\n\n{_standing(exported)}\n"
    for passage in exported.passages:
        yield f"\n{_memory(passage)}"


def _claim_section(memory: ExportedMemory) -> Iterator[str]:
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
    return f"{fence}text\n{without_controls(memory.text)}\n{fence}\n\n{' · '.join(facts)}\n"


def _span(text: str) -> str:
    line, ticks = without_controls(" ".join(text.split())) or " ", _backticks(text, 1)
    return f"{ticks} {line} {ticks}" if "`" in line else f"{ticks}{line}{ticks}"


def _backticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def _named(label: str, file_format: Format) -> str:
    has_suffix = format_of(PurePosixPath(label)) is file_format and not label.endswith("/")
    return label if has_suffix else label.rstrip("/") + layout.SUFFIX_BY_FORMAT[file_format]


def _text(pieces: Iterable[str]) -> bytes:
    return "".join(pieces).encode()


def _lines(values: Iterable[BaseModel]) -> bytes:
    return _text(f"{value.model_dump_json(exclude_none=True)}\n" for value in values)


def _document(value: BaseModel) -> bytes:
    return f"{value.model_dump_json(exclude_none=True, indent=2)}\n".encode()
