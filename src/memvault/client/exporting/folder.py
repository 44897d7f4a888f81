"""Bringing a folder up to date with an export. Only files that an export wrote are replaced or removed.

Before the first change, the manifest gives way to a note that lists those files. So a folder is a whole
export or plainly is not, and an export that was killed can be run again.
"""

import fcntl
import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from memvault.client.exporting import layout
from memvault.client.exporting.layout import CHECKSUMS, MANIFEST, UNFINISHED
from memvault.disk import sync_directory
from memvault.domain.errors import Damaged, InvalidInput, Unavailable
from memvault.domain.file_names import folded
from memvault.store.files import DRAFT_PREFIX, FILE_MODE, make_private_directory, replace_file

_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
"""File managers leave these wherever someone looks."""


class ExportFolder:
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
        if folded(name) not in self._stale or layout.sha256_of(self.path / name) != sha256:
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
        draft = self.path / f"{DRAFT_PREFIX}{secrets.token_hex(8)}"
        try:
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, FILE_MODE)) as stream:
                yield stream
            sha256 = layout.sha256_of(draft) or ""
            if not self.keep(name, sha256):
                self._make_way(name)
                draft.replace(make_private_directory((self.path / name).parent) / Path(name).name)
                self.checksums[name] = sha256
                self.written.append(name)
        finally:
            draft.unlink(missing_ok=True)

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
        """With the folders that it leaves empty, since their names may be of something purged."""
        self._note(name)
        (self.path / name).unlink(missing_ok=True)
        self._stale.pop(folded(name), None)
        with suppress(OSError):
            for parent in (self.path / each for each in Path(name).parents[:-1]):
                with os.scandir(parent) as entries:
                    if not all(entry.name in _LITTER for entry in entries):
                        break
                for litter in _LITTER:
                    (parent / litter).unlink(missing_ok=True)
                parent.rmdir()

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
        if not layout.is_export(self.path):
            return self._public_key, []
        try:
            manifest = layout.read_manifest(self.path)
            return manifest.public_key, [CHECKSUMS, *layout.read_checksums(self.path, manifest)]
        except Damaged as damage:
            raise Damaged(f"{damage} It cannot be updated: delete it, or name a new folder.") from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    if path.exists() and not path.is_dir():
        raise InvalidInput(f"{path} is a file, and an export is a folder.")
    descriptor = os.open(make_private_directory(path), os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Unavailable(f"Another export or load is using {path}.") from None
        except OSError:
            pass  # Some network drives lock no folder. The checksums still show a mix of two exports.
        yield
    finally:
        os.close(descriptor)


def _files_under(folder: Path, prefix: str = "") -> Iterator[str]:
    """A link counts as a file, and is not followed."""
    for path in sorted(folder.iterdir()):
        if path.name in _LITTER or path.name.startswith("._") or (path.name == "lost+found" and not prefix):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files_under(path, f"{prefix}{path.name}/")
        else:
            yield prefix + path.name
