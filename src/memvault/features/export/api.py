"""An export's documents, and the operations that carry them. docs/internals/storage.md has the format."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, StringConstraints

from memvault.domain.contract import Right
from memvault.domain.fields import MIB, Name, Position, Sha256
from memvault.domain.job import JobKind, Priority
from memvault.domain.operation import Operation, Reply, ReplyT, Request, RequestT
from memvault.domain.reading import Format, Locator
from memvault.domain.source import Source
from memvault.domain.statements import canonical_json
from memvault.domain.value import Value

EXPORT_VERSION = 1
PAGE_ENTRIES = 1_000
PIECE_BYTES = 16 * MIB
PART_BYTES = 2 * MIB
"""In base64, a part still fits in one request."""
FRAME_LENGTH_BYTES = 8

Id = Annotated[str, StringConstraints(pattern="^[a-z]{2,8}_[0-9a-f]{16}$")]
UploadId = Annotated[str, StringConstraints(pattern="^[0-9a-f]{32}$")]
Reader = Annotated[str, StringConstraints(pattern="^[a-z0-9_-]{1,32}/[a-z0-9.+_-]{1,64}$")]


class Manifest(Value):
    """The signed document that makes a folder a whole export."""

    format: Literal["memvault export"] = "memvault export"
    version: int = EXPORT_VERSION
    entries: Position
    checksums_sha256: Sha256
    public_key: Sha256
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes`."""

    def signed_bytes(self) -> bytes:
        return canonical_json(self.model_dump(mode="json", exclude={"signature"}))


class IdKeys(Value):
    """What ids are derived with. They open nothing, and without them a forgotten file could come back."""

    names: Sha256
    snapshots: Sha256


class WaitingJob(Value):
    """A job that the loaded vault is to take up."""

    kind: JobKind
    workspace: Id
    positions: tuple[Position, ...]
    priority: Priority
    due_at: AwareDatetime | None = None


class VaultState(Value):
    """What a vault keeps beside its ledger."""

    id_keys: IdKeys
    embedder: str | None = None
    journal_zone: str | None = None
    paused: tuple[JobKind, ...] = ()
    jobs: tuple[WaitingJob, ...] = ()


class PlaceTombstone(Value):
    """Keeps a forgotten file from being imported again at its place."""

    workspace: Id
    id: Id


class Absence(StrEnum):
    """Why an entry has no record."""

    PURGED = "purged"
    LEFT_OUT = "left_out"


class ExportedEntry(Value):
    """One ledger entry, unsealed."""

    position: Position
    recorded_at: AwareDatetime
    kind: Name
    subject: Name
    workspace: Id | None = None
    parent: Name | None = None
    record: dict[str, Any] | None = None
    absent: Absence | None = None
    """Why there is no record."""


class ExportedCitation(Value):
    """Where an exported memory comes from."""

    source: str
    source_id: str
    snapshot: str
    locator: Locator
    quotes: tuple[str, ...]


class ExportedMemory(Value):
    """A memory's latest version, for people and other programs. A load reads the entries instead."""

    id: str
    kind: Literal["passage", "claim"]
    text: str
    subject: str | None = None
    key: str | None = None
    value: str | None = None
    speaker: str | None = None
    valid_from: AwareDatetime
    valid_to: AwareDatetime | None = None
    recorded_at: AwareDatetime
    marks: tuple[str, ...]
    """Whatever speaks against using it."""
    citations: tuple[ExportedCitation, ...]


class ExportedSnapshot(Value):
    """One version of a source, and the SHA-256 of each reader's reading of it."""

    sha256: Sha256
    format: Format
    readings: dict[Reader, Sha256]
    stored_as: Sha256 | None = None
    """If it is masked, the SHA-256 of the exact bytes. It is the quicker name to ask by; keep it nowhere."""


class ExportedSource(Value):
    """A source, with its snapshots and its passages."""

    id: Id
    source: Source
    snapshots: tuple[ExportedSnapshot, ...]
    passages: tuple[ExportedMemory, ...]


class ExportStart(Reply):
    """What an export is pinned to, and what it holds besides the ledger."""

    entries: int
    public_key: str
    workspaces: tuple[str, ...]
    state: VaultState
    damage: str | None = None
    bars: tuple[PlaceTombstone, ...] = ()
    """They confirm a guess at a path, so they are written only sealed."""


class PinnedRequest(Request):
    """A request within one export, which sees the ledger as it was at the start."""

    entries: Position
    """From the start of the export. Later entries are not seen, so writes can go on."""


class ContentRequest(PinnedRequest):
    """A request within one export for something that may hold secrets."""

    with_secrets: bool = False
    """Exact snapshots, instead of masked ones."""


class PageRequest(ContentRequest):
    """A request for the next page of an export."""

    after: Position = 0


class WorkspacePageRequest(PageRequest):
    """A request for the next page of one workspace."""

    workspace: Name


class EntriesPage(Reply):
    """A page of the ledger."""

    entries: tuple[ExportedEntry, ...]


class SourcesPage(Reply):
    """A page of sources, and where the next begins."""

    sources: tuple[ExportedSource, ...]
    next: int | None


class ClaimsPage(Reply):
    """A page of claims, and where the next begins."""

    claims: tuple[ExportedMemory, ...]
    next: int | None


class PieceRequest(ContentRequest):
    """A request for a stretch of one snapshot."""

    source: Id
    sha256: Sha256
    reader: Reader | None = None
    """That reader's reading, instead of the original."""
    offset: Position = 0


class SnapshotPiece(Reply):
    """A stretch of a snapshot's original or reading."""

    content: bytes
    is_last: bool


class SignRequest(PinnedRequest):
    """A request to sign a finished export's manifest."""

    checksums_sha256: Sha256


class ExportReport(Reply):
    """What an export wrote."""

    entries: int
    memories: int
    sources: int
    files: int
    written: int
    removed: int
    masked: int = 0
    """The sources that have secrets masked in their snapshots."""
    damage: str | None = None
    """The vault's warning, if damage has kept something out."""


class LoadCheckRequest(Request):
    """A question of whether this vault can load an export."""

    manifest: Manifest


class LoadCheck(Reply):
    """The answer of a vault that can take an export."""

    is_loaded: bool
    """This very export is in the vault already."""


class PartRequest(Request):
    """One part of an export that is being uploaded."""

    upload: UploadId
    number: Position
    content: str = Field(json_schema_extra={"contentEncoding": "base64"})


class LoadRequest(LoadCheckRequest):
    """The parts, joined, are frames: a length of 8 bytes, big-endian, and that many bytes.

    They are the state, then each entry. A snapshot's entry is followed by its original and its reading.
    """

    upload: UploadId
    bars: tuple[PlaceTombstone, ...] | None = ()
    """`None` if they were sealed for another machine."""


class LoadReport(Reply):
    """What a load did."""

    entries: int
    public_key: str
    was_loaded_before: bool = False
    lacks_bars: bool = False
    """The places of forgotten files were sealed for another machine."""


_SERVING, _LOADING = "features.export.serving", "features.export.loading"


def _operation(
    handler_module: str, path: str, request: type[RequestT], reply: type[ReplyT], summary: str
) -> Operation[RequestT, ReplyT]:
    return Operation(handler_module, "POST", f"/v1/export/{path}", Right.MANAGE, request, reply, summary)


START_EXPORT = _operation(_SERVING, "start", Request, ExportStart, "Pin the ledger's length for an export")
EXPORT_ENTRIES = _operation(_SERVING, "entries", PageRequest, EntriesPage, "A page of the ledger, unsealed")
EXPORT_SOURCES = _operation(
    _SERVING, "sources", WorkspacePageRequest, SourcesPage, "A page of sources, with their passages"
)
EXPORT_CLAIMS = _operation(_SERVING, "claims", WorkspacePageRequest, ClaimsPage, "A page of claims")
EXPORT_PIECE = _operation(
    _SERVING, "piece", PieceRequest, SnapshotPiece, "A piece of a snapshot's original or reading"
)
SIGN_EXPORT = _operation(_SERVING, "manifest", SignRequest, Manifest, "Sign an export's manifest")
CHECK_LOAD = _operation(
    _LOADING, "load/check", LoadCheckRequest, LoadCheck, "Ask whether this vault can take an export"
)
UPLOAD_PART = _operation(_LOADING, "load/part", PartRequest, Reply, "Upload a part of an export")
LOAD_EXPORT = _operation(
    _LOADING, "load", LoadRequest, LoadReport, "Load an uploaded export into an empty vault"
)
