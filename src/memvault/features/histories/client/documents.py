"""Files, folders and zips as JSON records. Nothing is unpacked to disk, and every read is bounded."""

import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple

from memvault.domain.fields import MIB
from memvault.errors import Unreadable
from memvault.features.histories.client.events import Complain, Json

FILE_BYTES_MAX = 512 * MIB
UNZIPPED_BYTES_MAX = 2048 * MIB
ZIP_MEMBERS_MAX = 50_000
UNKNOWN = "not a Codex rollout, a Claude Code transcript, or a ChatGPT or Claude export"

_HEAD_BYTES = 2**16
_STARTS_JSON = re.compile(r"^[ \t]*[\[{]", re.MULTILINE)
_ARRAY_OPENING = re.compile(r"\s*\[\s*(?=[{\]])")
_SEPARATOR = re.compile(r"[\s,]*")
_LINE = re.compile(r"([^\r\n]*)(?:\r*\n|\r|\Z)")


class HistoryFile(NamedTuple):
    """A file or a member of a zip, not yet read."""

    name: str
    load: Callable[[Complain], str]
    """Raises `Unreadable`. In a zip, it works only until the next document is taken."""


def files_under(path: Path, unreadable: Callable[[str, str], None]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for folder, folders, names in os.walk(
        path, onerror=lambda error: unreadable(error.filename, error.strerror or "it cannot be listed")
    ):
        folders.sort()
        for link in (Path(folder, name) for name in folders if Path(folder, name).is_symlink()):
            unreadable(str(link), "it is a link to a folder, which is followed only when it is named")
        yield from (Path(folder, name) for name in sorted(names))


def documents_in(path: Path) -> Iterator[HistoryFile]:
    """The file itself or, for a zip, its members. Raises `Unreadable`."""
    with _explained():
        if not path.is_file():
            raise Unreadable("it is not a regular file")
        with path.open("rb") as file:
            is_zip = file.read(4) == b"PK\x03\x04"
        if is_zip:
            yield from _members(path)
        else:
            yield HistoryFile(str(path), partial(_load, lambda: path.open("rb"), path.stat().st_size))


def records_of(text: str, complain: Complain) -> Iterator[tuple[str, Json]]:
    for where, value in _values(text, complain):
        if isinstance(value, dict):
            yield where, value
        else:
            complain(f"{where} is not a JSON object")


def _members(path: Path) -> Iterator[HistoryFile]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        if len(members) > ZIP_MEMBERS_MAX:
            raise Unreadable(f"it holds over {ZIP_MEMBERS_MAX:,} files; unzip its conversations yourself")
        bytes_left = UNZIPPED_BYTES_MAX

        def load(member: zipfile.ZipInfo, complain: Complain) -> str:
            if member.flag_bits & 1:
                raise Unreadable("it is encrypted; unzip it yourself")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Unreadable("its compression cannot be undone within a bound; unzip it yourself")
            return _load(partial(archive.open, member), member.file_size, complain, spend)

        def spend(size_bytes: int) -> None:
            nonlocal bytes_left
            if size_bytes > bytes_left:
                raise Unreadable(
                    f"its zip unpacks to over {UNZIPPED_BYTES_MAX // MIB:,} MiB; unzip it yourself"
                )
            bytes_left -= size_bytes

        for member in members:
            yield HistoryFile(f"{path}/{member.filename}", partial(load, member))


def _load(
    opener: Callable[[], IO[bytes]],
    size_bytes: int,
    complain: Complain,
    spend: Callable[[int], None] = lambda _: None,
) -> str:
    with _explained(), opener() as file:
        head = file.read(_HEAD_BYTES)
        encoding = json.detect_encoding(head)
        start = head.decode(encoding, "replace")
        if "\0" in start[:16] or not _STARTS_JSON.search(start):  # Pictures and sound are not read on.
            raise Unreadable(UNKNOWN if head else "it is empty")
        if size_bytes > FILE_BYTES_MAX:
            raise Unreadable(f"it is larger than {FILE_BYTES_MAX // MIB:,} MiB")
        spend(size_bytes)
        content = head + file.read(max(size_bytes - len(head), 0))
    try:
        return content.decode(encoding)
    except UnicodeDecodeError:
        complain(f"bytes that are not {encoding.upper()} were replaced")
        return content.decode(encoding, "replace")


def _values(text: str, complain: Complain) -> Iterator[tuple[str, Any]]:
    if opening := _ARRAY_OPENING.match(text):
        return _elements(text, opening.end(), complain)
    with suppress(ValueError, RecursionError):
        return iter([("its one record", json.loads(text))])
    return _lines(text, complain)


def _elements(text: str, position: int, complain: Complain) -> Iterator[tuple[str, Any]]:
    """One at a time, so that a download that was cut short still gives what it has."""
    decoder = json.JSONDecoder(strict=False)
    for number in count(1):
        if text.startswith("]", position):
            if text[position + 1 :].strip():
                complain("what follows its list was left out")
            return
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            complain(f"conversation {number} is not valid JSON, and nothing after it can be read")
            return
        yield f"conversation {number}", value
        if separator := _SEPARATOR.match(text, position):
            position = separator.end()


def _lines(text: str, complain: Complain) -> Iterator[tuple[str, Any]]:
    for number, line in enumerate(_LINE.finditer(text), 1):
        if content := line[1].strip().lstrip("\ufeff"):
            try:
                yield f"line {number}", json.loads(content)
            except (ValueError, RecursionError):
                complain(f"line {number} is not valid JSON")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable(error.strerror or "it cannot be read") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError):
        raise Unreadable("the zip is damaged or incomplete; download it again") from None
