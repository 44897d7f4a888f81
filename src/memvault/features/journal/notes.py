"""Filing a thought, a meeting note or a project's discovery note.

However a note is split, every passage is a slice of what was given. A discovery note skips admission, so its
caller gives short names, never prose.
"""

import re
from collections.abc import Sequence
from itertools import accumulate

from memvault.core.memory.api import WriteReply
from memvault.core.memory.notes import Byline, record_staged_note
from memvault.core.memory.passages import record_passages
from memvault.core.memory.views import open_viewer
from memvault.core.memory.write_requests import finish_jobs, write_memories
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.admission import Reason
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import IdKind, Written, new_id
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.source import Source
from memvault.errors import InvalidInput, Unavailable
from memvault.features.journal.api import DISCOVER, INJECT, DiscoverReply, DiscoverRequest, InjectRequest
from memvault.features.journal.topics import NoteTopic, by_topic, find_topics
from memvault.models.providers.base import BadReply
from memvault.models.risks import risks_in
from memvault.readers.passages import read_note
from memvault.store.staging import Staged
from memvault.text.secrets.finding import find_secrets

_STEERING = frozenset((Reason.INSTRUCTS_AGENT, Reason.PERMISSION_RISK))
_SEPARATORS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


@handles(INJECT)
def inject(vault: OpenVault, caller: Caller, request: InjectRequest) -> WriteReply:
    sensitivity = request.sensitivity or vault.policy.default_sensitivity
    reading, notices = read_note(request.text), []
    if len(reading.passages) > 1:
        try:
            reading = by_topic(reading, find_topics(vault, reading, sensitivity))
        except (Unavailable, BadReply) as failure:
            notices.append(f"It was kept verbatim, not split by topic: {str(failure).rstrip('.')}.")

    def act(writer: MemoryWriter) -> Written:
        name = "meeting note" if request.meeting else "note"
        reliability = Reliability.MEETING_NOTE if request.meeting else Reliability.DIRECT_NOTE
        staged = Staged(request.text.encode(), reading)
        return _file_note(
            writer, new_id(IdKind.SOURCE), staged, name, Byline(caller.name, reliability, sensitivity)
        )

    return write_memories(vault, caller, request, act, notices)


def _file_note(writer: MemoryWriter, source_id: str, staged: Staged, name: str, byline: Byline) -> Written:
    note = record_staged_note(writer, source_id, staged, name, byline, writer.write.now)
    added, _ = record_passages(writer, source_id, note.passages)
    return Written(memories=tuple(passage.subject for passage in added), secrets=note.secrets)


@handles(DISCOVER)
def discover(vault: OpenVault, caller: Caller, request: DiscoverRequest) -> DiscoverReply:
    workspace = vault.store.workspace_id(request.workspace)
    created, notices = False, []
    if not has_discovery_note(vault, workspace):
        paragraphs, left_out = _paragraphs(request)
        if left_out:
            notices.append(f"{left_out} name(s) were left out, as they read as an instruction or a secret.")
        if paragraphs:
            created = _keep(vault, caller, request.workspace, paragraphs)
            notices += finish_jobs(vault, request.workspace)
        else:
            notices.append("Nothing was found to describe, so no note was made.")
    viewer = open_viewer(vault, caller.contract, request.workspace)
    passages = map(viewer.find, vault.ledger.subjects_under(Memory, _note_id(vault, workspace)))
    may_read = Right.READ in caller.contract.rights
    return DiscoverReply(
        created=created,
        memories=tuple(
            viewer.view(each) for each in passages if may_read and each and not each.record.withdrawal
        ),
        notices=tuple(notices),
    )


def has_discovery_note(vault: OpenVault, workspace_id: str) -> bool:
    """Also true of one that was forgotten, which must not come back."""
    return vault.ledger.has(Source, _note_id(vault, workspace_id))


def _note_id(vault: OpenVault, workspace_id: str) -> str:
    return vault.store.id_for(IdKind.SOURCE, workspace_id, "discovery note")


def _paragraphs(request: DiscoverRequest) -> tuple[list[str], int]:
    """Also how many names were left out."""
    parts = {"Stack": request.stack, "Layout": request.layout, "Conventions": request.conventions}
    refused = {name for names in ((request.project,), *parts.values()) for name in names if _is_unsafe(name)}
    project = "this project" if request.project in refused else f"the project {request.project}"
    kept = {part: [name for name in names if name not in refused] for part, names in parts.items()}
    paragraphs = [f"{part} of {project}: {', '.join(names)}.\n\n" for part, names in kept.items() if names]
    if any(map(_steers, paragraphs)):
        raise InvalidInput("Together, the project's names read as an instruction, so no note was made.")
    return paragraphs, len(refused)


def _is_unsafe(name: str) -> bool:
    return _steers(name) or bool(find_secrets(name))


def _steers(text: str) -> bool:
    """A file name joins its words with anything but spaces."""
    return any(_STEERING & risks_in(form) for form in (text, _SEPARATORS.sub(" ", text)))


def _keep(vault: OpenVault, caller: Caller, workspace_name: str, paragraphs: Sequence[str]) -> bool:
    """False if another caller came first."""
    text = "".join(paragraphs)
    topics = [NoteTopic(start) for start in accumulate(map(len, paragraphs[:-1]), initial=0)]
    with vault.ledger.writing("discovery", workspace_name) as write:
        if write.is_repeat:
            return False
        workspace = ensure_workspace(vault, write, workspace_name)
        with memory_writer(vault, write, workspace, Priority.AWAITED) as writer:
            staged = Staged(text.encode(), by_topic(read_note(text), topics))
            byline = Byline(caller.name, Reliability.INFERENCE)
            _file_note(writer, _note_id(vault, workspace), staged, "discovery note", byline)
    return True
