"""Keeping what the owner types. The note is a source like any other, with its own snapshot."""

import hashlib

from memvault.app.dispatch import handles
from memvault.app.jobs import work_through
from memvault.app.recording import record_passages, record_snapshot
from memvault.app.vault import OpenVault
from memvault.app.views import Viewer
from memvault.app.workspaces import ensure_workspace
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.errors import InvalidInput
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import JobKind, Priority
from memvault.domain.memory import Memory
from memvault.domain.passages import masked_passages, passage_memories
from memvault.domain.reading import Format
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.protocol.remembering import REMEMBER, RememberReply, RememberRequest
from memvault.readers.notes import read_note
from memvault.store.jobs import JobFilter
from memvault.store.ledger import Write
from memvault.store.staging import Staged

EMBED_SECONDS_MAX = 60


@handles(REMEMBER)
def remember(vault: OpenVault, caller: Caller, request: RememberRequest) -> RememberReply:
    note = Staged(request.text.encode(), read_note(request.text))
    if not any(masked_passages(note.reading)):
        raise InvalidInput("text: it is nothing but a secret, and secrets are never remembered.")
    with vault.ledger.writing("remember", request.workspace, request.idempotency_key) as write:
        if not write.is_repeat:
            _record_note(vault, write, caller, request, note)
        memories = vault.ledger.written_with(Memory, write)
    workspace = vault.store.workspace_id(request.workspace)
    embedded = work_through(
        vault, JobFilter((JobKind.EMBED,), workspace, Priority.AWAITED), EMBED_SECONDS_MAX
    )
    viewer = Viewer(vault.ledger, write.head.position, write.now)
    masked = [f"{len(note.reading.secrets)} secret(s) were masked."] if note.reading.secrets else []
    return RememberReply(
        source_id=memories[0].record.evidence[0].source,
        memories=tuple(map(viewer.view, memories)),
        notices=(*masked, *embedded.notices),
    )


def _record_note(
    vault: OpenVault, write: Write, caller: Caller, request: RememberRequest, note: Staged
) -> None:
    source_id, sha256 = new_id(IdKind.SOURCE), hashlib.sha256(note.content).hexdigest()
    source = Source(
        kind=SourceKind.NOTE,
        label=f"note {write.now:%Y-%m-%d} {source_id[-6:]}",
        location=f"note:{source_id}",
        snapshot=sha256,
        sensitivity=request.sensitivity or vault.settings.default_sensitivity,
        reliability=Reliability.DIRECT_NOTE,
    )
    entry = write.append(source_id, source, workspace=ensure_workspace(vault, write, request.workspace))
    snapshot = Snapshot(
        sha256=sha256,
        size_bytes=len(note.content),
        format=Format.TEXT,
        reader=note.reading.reader,
        label=source.label,
        owner=caller.name,
    )
    record_snapshot(vault, write, entry, snapshot, note)
    valid_from = request.valid_from or write.now
    passages = passage_memories(note.reading, source=source_id, snapshot=sha256, titles=(), now=valid_from)
    record_passages(vault, write, entry, passages, Priority.AWAITED)
