"""Checking an export's files, and sending what a vault needs of them in parts."""

import base64
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from memvault.core.sources.exports import MANIFEST, UNFINISHED
from memvault.domain.fields import describe_problems
from memvault.domain.operation import Call
from memvault.domain.source import Snapshot
from memvault.errors import Damaged, NotFound
from memvault.features.export import api
from memvault.features.export import folder as layout
from memvault.features.export.api import PART_BYTES, ExportedEntry, LoadReport, Manifest, PlaceTombstone
from memvault.features.export.folder import locked, opened_tombstones
from memvault.folders import explained_file_errors

PROBLEMS_SHOWN = 5


def load_export(call: Call, path: Path) -> LoadReport:
    if not path.is_dir():
        raise NotFound(f"{path} is not a folder. Name the one that `memvault export` wrote.")
    with explained_file_errors(path), locked(path):
        if (path / UNFINISHED).exists() and not (path / MANIFEST).exists():
            raise Damaged(f"The export in {path} was not finished. Run `memvault export` again.")
        manifest, upload = layout.read_manifest(path), secrets.token_hex(16)
        tombstones: tuple[PlaceTombstone, ...] | None = ()
        if not call(api.CHECK_LOAD, api.LoadCheckRequest(manifest=manifest)).is_loaded:
            export = _ExportReader(path, manifest)
            export.check()
            tombstones = export.tombstones(manifest.public_key)
            for number, part in enumerate(_parts(export.frames())):
                content = base64.b64encode(part).decode()
                call(
                    api.UPLOAD_PART,
                    api.PartRequest(upload=upload, number=number, content=content),
                )
    return call(api.LOAD_EXPORT, api.LoadRequest(manifest=manifest, upload=upload, bars=tombstones))


class _ExportReader:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self._path = path
        self._entries = manifest.entries
        self._checksums = layout.read_checksums(path, manifest)
        self._names = {sha256: name for name, sha256 in self._checksums.items()}

    def check(self) -> None:
        """Pages too, though they are not loaded: an edit that was passed over would be lost unseen."""
        problems = [
            f"{name} {layout.problem_with(self._path / name, sha256)}"
            for name, sha256 in self._checksums.items()
            if layout.sha256_of(self._path / name) != sha256
        ]
        if problems:
            more = f"; and {len(problems) - PROBLEMS_SHOWN:,} more" if problems[PROBLEMS_SHOWN:] else ""
            raise Damaged(
                f"The export in {self._path} is damaged, and is not loaded: "
                f"{'; '.join(problems[:PROBLEMS_SHOWN])}{more}. Use a copy that is byte for byte as written."
            )

    def tombstones(self, public_key: str) -> tuple[PlaceTombstone, ...] | None:
        return (
            opened_tombstones(self._read(layout.TOMBSTONES), public_key)
            if layout.TOMBSTONES in self._checksums
            else ()
        )

    def frames(self) -> Iterator[bytes]:
        yield self._read(layout.STATE)
        for name in map(layout.ledger_path, range(0, self._entries, api.PAGE_ENTRIES)):
            for number, line in enumerate(self._read(name).splitlines(), 1):
                yield line
                try:
                    yield from self._snapshot_of(ExportedEntry.model_validate_json(line))
                except ValidationError as error:
                    problems = describe_problems(error.errors())
                    raise Damaged(f"Line {number} of {self._path / name} is damaged: {problems}.") from None

    def _snapshot_of(self, entry: ExportedEntry) -> Iterator[bytes]:
        if entry.kind == Snapshot.entry_kind and not entry.absent:
            snapshot = Snapshot.model_validate(entry.record)
            yield self._read(self._names.get(snapshot.sha256, f"the original {snapshot.sha256}"))
            yield self._read(layout.reading_path(entry.parent or "", snapshot.sha256, snapshot.reader))

    def _read(self, name: str) -> bytes:
        if name not in self._checksums:
            raise Damaged(f"The export in {self._path} is damaged: {layout.CHECKSUMS} does not list {name}.")
        return layout.checked_bytes(self._path / name, self._checksums[name])


def _parts(frames: Iterable[bytes]) -> Iterator[bytearray]:
    unsent = bytearray()
    for frame in frames:
        unsent += len(frame).to_bytes(api.FRAME_LENGTH_BYTES)
        unsent += frame
        while len(unsent) >= PART_BYTES:
            yield unsent[:PART_BYTES]
            del unsent[:PART_BYTES]
    yield unsent
