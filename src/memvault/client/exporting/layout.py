"""Where things lie in an export, and reading the two files that vouch for the rest."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import ValidationError

from memvault.disk import file_sha256
from memvault.domain.errors import Damaged, NewerFormat, Unavailable
from memvault.domain.fields import describe_problems
from memvault.domain.reading import Format
from memvault.protocol.exporting import EXPORT_VERSION, Manifest
from memvault.store.signing import is_signed_by

MANIFEST = "manifest.json"
CHECKSUMS = "SHA256SUMS"
STATE = "state.json"
BARS = "bars.sealed"
UNFINISHED = "memvault-export.unfinished"
SUFFIX_BY_FORMAT = {
    Format.MARKDOWN: ".md",
    Format.TEXT: ".txt",
    Format.PDF: ".pdf",
    Format.DOCX: ".docx",
    Format.CONVERSATION: ".jsonl",
}
_MANIFEST_BYTES_MAX = 65_536
_CHECKSUM = re.compile(r"([0-9a-f]{64})  ([^./\\\0][^/\\\0]*(?:/[^./\\\0][^/\\\0]*)*)")


def ledger_path(after: int) -> str:
    return f"ledger/{after + 1:09}.jsonl"


def snapshot_path(source: str, sha256: str, file_format: Format) -> str:
    return f"snapshots/{source}/{sha256}{SUFFIX_BY_FORMAT[file_format]}"


def reading_path(source: str, sha256: str, reader: str) -> str:
    return f"snapshots/{source}/{sha256}.{reader.replace('/', '-')}.json"


def is_export(folder: Path) -> bool:
    with suppress(OSError, Damaged):
        return (folder / UNFINISHED).exists() or _manifest_document(folder) is not None
    return False


def read_manifest(folder: Path) -> Manifest:
    document = _manifest_document(folder)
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


@contextmanager
def explained_file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise Unavailable(f"The export's folder cannot be used: {error.strerror}{place}.") from error


def _manifest_document(folder: Path) -> dict[str, object] | None:
    path = folder / MANIFEST
    if not path.is_file() or path.stat().st_size > _MANIFEST_BYTES_MAX:
        return None
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise Damaged(f"{path} is damaged: it is not JSON.") from None
    is_ours = isinstance(document, dict) and document.get("format") == Manifest.model_fields["format"].default
    return document if is_ours else None
