"""Opens the zip that a DOCX file is, and parses its XML parts. Nothing outside the zip is ever read."""

import io
import posixpath
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from memvault.domain.fields import MIB
from memvault.domain.reading import ReadLimits
from memvault.errors import Unreadable

_CHUNK_BYTES = 64 * 1024
_OLE_SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")
_OLE_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_ZIP_ENCRYPTED_FLAG = 0x1
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    expat.ExpatError,
    EOFError,
    LookupError,
    NotImplementedError,
    OverflowError,
    ValueError,
)


class Package:
    """The XML parts of one DOCX file.

    Elements and attributes lose their namespaces, so strict and transitional OOXML look the same.
    """

    def __init__(self, content: bytes, limits: ReadLimits) -> None:
        _refuse_ole(content)
        with _damage_refused():
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        self._entries = {
            entry.filename.replace("\\", "/").lower(): entry for entry in self._archive.infolist()
        }
        # Sizes that lie gain nothing: zipfile stops at the declared size, and then finds the checksum wrong.
        if sum(entry.file_size for entry in self._archive.infolist()) > limits.unzipped_mib * MIB:
            raise Unreadable(
                f"unpacks to more than {limits.unzipped_mib} MiB (setting `limits.unzipped_mib`)"
            )

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of a kind, such as `footnotes`, that `part` refers to. The package itself is `""`."""
        folder, name = posixpath.split(part)
        relationships = posixpath.join(folder, "_rels", f"{name}.rels")
        if relationships not in self._entries:
            return []
        targets = {
            posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", ""))))
            .lstrip("/")
            .lower()
            for link in self.children(relationships, "Relationships")
            if link.get("Type", "").endswith(f"/{kind}") and link.get("TargetMode") != "External"
        }
        return sorted(targets & self._entries.keys())

    def root_tag(self, part: str) -> str | None:
        tree = _GrowingTree(parent_tag="")
        with _damage_refused():
            tree.feed(next(self._chunks(part), b""))
        return tree.root_tag

    def children(self, part: str, parent_tag: str) -> Iterator[Element]:
        """The children of the part's first `parent_tag`, each let go of once it has been handed over."""
        tree = _GrowingTree(parent_tag)
        with _damage_refused():
            for chunk in self._chunks(part):
                yield from tree.feed(chunk)
            yield from tree.finish()

    def _chunks(self, part: str) -> Iterator[bytes]:
        entry = self._entries[part]
        if entry.flag_bits & _ZIP_ENCRYPTED_FLAG:
            raise Unreadable("password-protected")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack unbounded.
            raise Unreadable("corrupt: compressed in a way that DOCX does not allow")
        with self._archive.open(entry) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk


class _GrowingTree:
    def __init__(self, parent_tag: str) -> None:
        self.root_tag: str | None = None
        self._parent_tag = parent_tag
        self._parent: Element | None = None
        self._builder = TreeBuilder()
        self._parser = expat.ParserCreate(namespace_separator=" ")
        self._parser.buffer_text = True
        self._parser.StartDoctypeDeclHandler = _refuse_doctype
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = lambda name: self._builder.end(_local(name))
        self._parser.CharacterDataHandler = self._builder.data

    def feed(self, chunk: bytes) -> list[Element]:
        self._parser.Parse(chunk, False)
        if self._parent is None:
            return []
        complete = self._parent[:-1]  # The last child may still be open.
        del self._parent[:-1]
        return complete

    def finish(self) -> list[Element]:
        self._parser.Parse(b"", True)
        return [] if self._parent is None else list(self._parent)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        element = self._builder.start(_local(name), {_local(key): value for key, value in attributes.items()})
        self.root_tag = self.root_tag or element.tag
        if self._parent is None and element.tag == self._parent_tag:
            self._parent = element


@lru_cache(maxsize=1024)
def _local(name: str) -> str:
    return name.rpartition(" ")[2]


def _refuse_doctype(*_: object) -> None:
    """Entities can be declared only in a document type, which OOXML forbids."""
    raise Unreadable("corrupt: its XML declares a document type, which DOCX does not allow")


def _refuse_ole(content: bytes) -> None:
    if not content.startswith(_OLE_SIGNATURE):
        return
    if _OLE_ENCRYPTED_STREAM in content:
        raise Unreadable("password-protected")
    raise Unreadable("an old binary Office file (.doc) under a .docx name; save it as .docx")


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise Unreadable("corrupt, or not a DOCX file") from None
