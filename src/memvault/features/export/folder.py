"""Where things lie in an export, the two files that vouch for the rest, and bringing a folder up to date."""

import base64
import codecs
import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from pydantic import TypeAdapter, ValidationError

from memvault.core.sources.exports import MANIFEST, UNFINISHED, is_export, manifest_document
from memvault.core.vault.identity import machine_id
from memvault.disk import (
    DRAFT_PREFIX,
    draft_in,
    file_sha256,
    held_lock,
    make_private_directory,
    replace_file,
    sync_directory,
)
from memvault.domain.fields import describe_problems
from memvault.domain.reading import Format
from memvault.errors import Damaged, InvalidInput, NewerFormat, Unavailable
from memvault.features.export.api import EXPORT_VERSION, Manifest, PlaceTombstone
from memvault.folders import LITTER, remove_emptied_folders
from memvault.store.keyring import is_signed_by
from memvault.text.file_names import folded

CHECKSUMS = "SHA256SUMS"
STATE = "state.json"
TOMBSTONES = "bars.sealed"
SUFFIX_BY_FORMAT = {
    Format.MARKDOWN: ".md",
    Format.TEXT: ".txt",
    Format.PDF: ".pdf",
    Format.DOCX: ".docx",
    Format.CONVERSATION: ".jsonl",
}
_CHECKSUM = re.compile(r"([0-9a-f]{64})  ([^./\\\0][^/\\\0]*(?:/[^./\\\0][^/\\\0]*)*)")


_TOMBSTONE_LIST = TypeAdapter(tuple[PlaceTombstone, ...])


def ledger_path(after: int) -> str:
    return f"ledger/{after + 1:09}.jsonl"


def snapshot_path(source: str, sha256: str, file_format: Format) -> str:
    return f"snapshots/{source}/{sha256}{SUFFIX_BY_FORMAT[file_format]}"


def reading_path(source: str, sha256: str, reader: str) -> str:
    return f"snapshots/{source}/{sha256}.{reader.replace('/', '-')}.json"


def read_manifest(folder: Path) -> Manifest:
    document = manifest_document(folder)
    if document is None:
        problem = (
            "does not give the format `memvault export`" if (folder / MANIFEST).exists() else "is missing"
        )
        raise Damaged(f"{folder} is not a whole export: its {MANIFEST} {problem}.")
    if isinstance(version := document.get("version"), int) and version > EXPORT_VERSION:
        raise NewerFormat(
            f"This export has format {version}, and this memvault reads up to {EXPORT_VERSION}. Upgrade it."
        )
    try:
        manifest = Manifest.model_validate(document)
    except ValidationError as error:
        raise Damaged(f"{folder / MANIFEST} is damaged: {describe_problems(error.errors())}.") from None
    if not is_signed_by(manifest.public_key, manifest.signed_bytes(), manifest.signature):
        raise Damaged(f"{folder / MANIFEST} was changed: its signature does not hold.")
    return manifest


def read_checksums(folder: Path, manifest: Manifest) -> dict[str, str]:
    """By path. None leads out of the folder."""
    checksums = {}
    content = checked_bytes(folder / CHECKSUMS, manifest.checksums_sha256)
    for number, line in enumerate(content.decode(errors="replace").split("\n")[:-1], 1):
        if not (match := _CHECKSUM.fullmatch(line)):
            raise Damaged(f"Line {number} of {folder / CHECKSUMS} names no file within the export.")
        checksums[match[2]] = match[1]
    return checksums


def checksums_text(checksums: Mapping[str, str]) -> bytes:
    return "".join(f"{checksums[path]}  {path}\n" for path in sorted(checksums)).encode()


def checked_bytes(path: Path, sha256: str) -> bytes:
    if not path.is_file() or hashlib.sha256(content := path.read_bytes()).hexdigest() != sha256:
        raise Damaged(f"The export is damaged: {path} {problem_with(path, sha256)}.")
    return content


def problem_with(path: Path, sha256: str) -> str:
    if not path.is_file():
        return "is missing"
    with_lf = path.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    if hashlib.sha256(with_lf).hexdigest() == sha256:
        return "was given Windows line ends or a byte order mark, as Git and editors may do"
    return "was changed or cut short"


def sha256_of(path: Path) -> str | None:
    return file_sha256(path) if path.is_file() else None


class ExportFolder:
    """A folder that an export is written to. Only files that an export wrote are replaced or removed.

    Before the first change, the manifest gives way to a note that lists those files. So a folder is a whole
    export or plainly is not, and an export that was killed can be run again.
    """

    def __init__(self, path: Path, public_key: str) -> None:
        self.path = path
        self.checksums: dict[str, str] = {}
        self.written: list[str] = []
        self.removed = 0
        self._public_key = public_key
        self._stale = self._earlier_files()
        """By folded path: what is on disk, and not yet known to be wanted."""

    def keep(self, name: str, sha256: str) -> bool:
        """True if the file is there as it should be."""
        if folded(name) not in self._stale or sha256_of(self.path / name) != sha256:
            return False
        del self._stale[folded(name)]
        self.checksums[name] = sha256
        return True

    def put(self, name: str, content: bytes) -> None:
        if not self.keep(name, hashlib.sha256(content).hexdigest()):
            with self.writing(name) as stream:
                stream.write(content)

    @contextmanager
    def writing(self, name: str) -> Iterator[BinaryIO]:
        """A file that comes out as it was is left alone."""
        with draft_in(self.path) as stream:
            yield stream
            stream.close()
            draft = Path(stream.name)
            sha256 = sha256_of(draft) or ""
            if not self.keep(name, sha256):
                self._make_way(name)
                draft.replace(make_private_directory((self.path / name).parent) / Path(name).name)
                self.checksums[name] = sha256
                self.written.append(name)

    def finish(self, checksums: bytes, manifest: bytes) -> None:
        self.put(CHECKSUMS, checksums)
        for name in list(self._stale.values()):
            self._remove(name)
            self.removed += 1
        if self._is_unfinished() or (self.path / MANIFEST).read_bytes() != manifest:
            files = [self.path / name for name in self.written]
            for path in (*files, *{file.parent for file in files}):  # Together, which is quicker.
                sync_directory(path)
            replace_file(self.path / MANIFEST, manifest)
            (self.path / UNFINISHED).unlink(missing_ok=True)

    def _make_way(self, name: str) -> None:
        self._note(name)
        path, key = self.path / name, folded(name)
        within = [each for each in self._stale if each.startswith(f"{key}/")] if path.is_dir() else []
        for obstacle in (key, *map(str, Path(key).parents), *within):
            if obstacle in self._stale:
                self._remove(self._stale[obstacle])

    def _remove(self, name: str) -> None:
        self._note(name)
        (self.path / name).unlink(missing_ok=True)
        self._stale.pop(folded(name), None)
        remove_emptied_folders(self.path, self.path / name)

    def _note(self, name: str) -> None:
        if not self._is_unfinished():
            lines = (self._public_key, *self.checksums, *self._stale.values())
            replace_file(self.path / UNFINISHED, "".join(f"{line}\n" for line in lines).encode())
        (self.path / MANIFEST).unlink(missing_ok=True)
        with (self.path / UNFINISHED).open("ab") as note:
            note.write(f"{name}\n".encode())

    def _is_unfinished(self) -> bool:
        return (self.path / UNFINISHED).exists()

    def _earlier_files(self) -> dict[str, str]:
        public_key, listed = self._earlier_export()
        ours, found, drafts = set(map(folded, listed)), {}, []
        for name in _files_under(self.path):
            if listed and name in (MANIFEST, UNFINISHED):
                continue
            if folded(name) in ours and folded(name) not in found and not (self.path / name).is_symlink():
                found[folded(name)] = name
            elif name.startswith(DRAFT_PREFIX) and "/" not in name:
                drafts.append(self.path / name)
            else:
                raise InvalidInput(
                    f"{self.path} holds {name}, which no export wrote. Move that away, or name a new folder."
                )
        if public_key != self._public_key:
            raise InvalidInput(f"{self.path} holds the export of another vault. Name a new folder.")
        for draft in drafts:
            draft.unlink()
        return found

    def _earlier_export(self) -> tuple[str, list[str]]:
        """Whose it is, and its files."""
        if self._is_unfinished():
            public_key, *names = (self.path / UNFINISHED).read_text("utf-8", "replace").split("\n")
            return public_key, [CHECKSUMS, *names]
        if not is_export(self.path):
            return self._public_key, []
        try:
            manifest = read_manifest(self.path)
            return manifest.public_key, [CHECKSUMS, *read_checksums(self.path, manifest)]
        except Damaged as damage:
            raise Damaged(f"{damage} It cannot be updated: delete it, or name a new folder.") from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    if path.exists() and not path.is_dir():
        raise InvalidInput(f"{path} is a file, and an export is a folder.")
    make_private_directory(path)
    busy = Unavailable(f"Another export or load is using {path}.")
    with ExitStack() as held:
        # Some network drives lock no folder. The checksums still show a mix of two exports.
        with suppress(OSError):
            held.enter_context(held_lock(path, wait_seconds=0, busy=busy))
        yield


def _files_under(folder: Path, prefix: str = "") -> Iterator[str]:
    """A link counts as a file, and is not followed."""
    for path in sorted(folder.iterdir()):
        if path.name in LITTER or path.name.startswith("._") or (path.name == "lost+found" and not prefix):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files_under(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name


def sealed_tombstones(tombstones: tuple[PlaceTombstone, ...], public_key: str) -> bytes:
    """For this machine alone. The same tombstones give the same bytes.

    Whoever can read one can try paths against it. A file's place includes its client, so it is of use only
    on the machine that the file lay on, and that machine's id is a secret which no export holds.
    """
    return base64.encodebytes(_cipher().encrypt(_TOMBSTONE_LIST.dump_json(tombstones), [public_key.encode()]))


def opened_tombstones(sealed: bytes, public_key: str) -> tuple[PlaceTombstone, ...] | None:
    """`None` on another machine."""
    try:
        return _TOMBSTONE_LIST.validate_json(
            _cipher().decrypt(base64.b64decode(sealed), [public_key.encode()])
        )
    except (InvalidTag, ValueError):
        return None


def _cipher() -> AESSIV:
    return AESSIV(hashlib.sha512(f"memvault export bars {machine_id()}".encode()).digest())
