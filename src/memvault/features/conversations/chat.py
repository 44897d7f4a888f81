"""A conversation in the ledger: finding it for a caller who may read it, and storing its messages.

The messages of one request are one snapshot, in the format of a conversation file.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from memvault.core.memory.passages import record_snapshot
from memvault.core.memory.revocations import still_revoked
from memvault.core.memory.writer import MemoryWriter
from memvault.core.search.gate import permits_source
from memvault.core.vault.provider import MeteredProvider, may_send
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.conversation import (
    UNRATED,
    Conversation,
    JudgedMessage,
    Part,
    Progress,
    Rating,
    Role,
    Verdict,
    WorldState,
    own_workspace,
)
from memvault.domain.entry import Entry, IdKind
from memvault.domain.memory import Evidence, Memory
from memvault.domain.names import plain_name
from memvault.domain.reading import Format, Locator, Passage, Reading
from memvault.domain.source import Snapshot, Source
from memvault.errors import NotFound
from memvault.features.conversations.api import ConversationRequest, ConversationView
from memvault.store.ledger import Write
from memvault.store.staging import Staged

READER = "messages/1"


@dataclass(frozen=True)
class Chat:
    """An open conversation."""

    vault: OpenVault
    caller: Caller
    entry: Entry[Conversation]
    source: Entry[Source]

    @property
    def id(self) -> str:
        return self.entry.subject

    @property
    def workspace_name(self) -> str:
        return own_workspace(self.id)

    @property
    def workspace(self) -> str:
        assert self.source.workspace is not None
        return self.source.workspace

    def progress(self) -> Progress:
        entry = self.vault.ledger.latest(Progress, self.id)
        return entry.record if entry else Progress()

    def world_state(self) -> Entry[WorldState] | None:
        """Where the last one was purged, the one before it."""
        ledger = self.vault.ledger
        last = ledger.at(WorldState, ledger.last_of_kind(WorldState, self.workspace))
        return last or next(reversed(list(ledger.current(WorldState, self.workspace))), None)

    def rating(self, memory_id: str) -> Rating:
        entry = self.vault.ledger.latest(Rating, memory_id)
        return entry.record if entry else UNRATED

    def provider(self, purpose: str) -> MeteredProvider | None:
        is_usable = self.vault.provider and may_send(self.vault, self.source.record.sensitivity)
        return MeteredProvider(self.vault, purpose) if is_usable else None

    def again(self) -> "Chat":
        """For use inside a write: it may have been changed or deleted since it was opened."""
        chat = chat_of(self.vault, self.caller, self.vault.ledger.latest(Conversation, self.id))
        if chat is None:
            raise unknown_conversation(self.entry.record.name)
        return chat

    def view(self) -> ConversationView:
        progress, state = self.progress(), self.world_state()
        return ConversationView(
            **dict(self.entry.record),
            own_workspace=self.workspace_name,
            messages=progress.messages,
            world=state and state.record.world,
            time=progress.time,
            sensitivity=self.source.record.sensitivity,
            domain=self.source.record.domain,
        )


def open_chat(vault: OpenVault, caller: Caller, request: ConversationRequest) -> Chat:
    chat = chat_of(vault, caller, conversation_named(vault, request.workspace, request.conversation))
    if chat is None:
        raise unknown_conversation(request.conversation)
    return chat


def chat_of(vault: OpenVault, caller: Caller, entry: Entry[Conversation] | None) -> Chat | None:
    """What the caller may not read looks like what does not exist."""
    source = vault.ledger.latest(Source, entry.subject) if entry else None
    if entry and source and permits_source(caller.contract.for_use(None), source.record):
        return Chat(vault, caller, entry, source)
    return None


def conversation_named(vault: OpenVault, workspace_name: str, name: str) -> Entry[Conversation] | None:
    return next(vault.ledger.children(Conversation, place_of(vault, workspace_name, name)), None)


def place_of(vault: OpenVault, workspace_name: str, name: str) -> str:
    return vault.store.id_for(IdKind.PLACE, vault.store.workspace_id(workspace_name), "conversation", name)


def unknown_conversation(name: str) -> NotFound:
    return NotFound(f"conversation: this workspace has none called {name!r}. Create it first.")


class MessageSnapshot:
    """The messages of one request, as the bytes of a snapshot."""

    def __init__(self, messages: Sequence[JudgedMessage], first_number: int) -> None:
        self.numbered = list(enumerate(messages, first_number))
        lines = (
            {"id": str(number), "speaker": each.speaker, "time": each.time.isoformat(), "text": each.text}
            for number, each in self.numbered
        )
        self.content = "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines).encode()
        self.sha256 = hashlib.sha256(self.content).hexdigest()

    def record(self, chat: Chat, write: Write) -> str:
        """Returns the snapshot's id."""
        snapshot = Snapshot(
            sha256=self.sha256,
            size_bytes=len(self.content),
            format=Format.CONVERSATION,
            reader=READER,
            label=chat.source.record.label,
            owner=chat.caller.name,
        )
        record_snapshot(chat.vault, write, chat.source, snapshot, Staged(self.content, self._reading()))
        return chat.vault.store.snapshots.id_of(chat.id, self.sha256)

    def _reading(self) -> Reading:
        text, passages = "", []
        for number, message in self.numbered:
            for part in message.parts:
                start = len(text) + len(_margins(part.text)[0])
                end, locator = start + len(part.text.strip()), Locator(message=str(number))
                passages.append(
                    Passage(start=start, end=end, locator=locator, speaker=message.speaker, time=message.time)
                )
                text += part.text
            text += "\n\n"
        return Reading(reader=READER, text=text, passages=tuple(passages))


def store_messages(chat: Chat, writer: MemoryWriter, messages: Sequence[JudgedMessage]) -> str:
    """Every part becomes a passage, whatever its verdict. Returns the snapshot's id."""
    progress = chat.progress()
    transcript = MessageSnapshot(messages, progress.messages + 1)
    snapshot_id = transcript.record(chat, writer.write)
    for number, message in transcript.numbered:
        evidence = Evidence(source=chat.id, snapshot=transcript.sha256, locator=Locator(message=str(number)))
        for part in message.parts:
            passage = _passage(message, part, evidence, writer.write)
            if message.role is Role.ASSISTANT:
                passage = still_revoked(writer, passage)
            writer.put_passage(part.id, chat.id, passage)
            rating = Rating(
                verdict=Verdict(**part.model_dump(include=set(Verdict.model_fields))),
                role=message.role,
                message=number,
                margins=_margins(part.text),
                superseded_by=part.superseded_by,
            )
            parent = part.superseded_by if part.valid_to else slot_of(chat, part.subject)
            writer.write.append(part.id, rating, workspace=chat.workspace, parent=parent)
    progress = progress.but(messages=progress.messages + len(messages))
    writer.write.append(chat.id, progress, workspace=chat.workspace)
    return snapshot_id


def slot_of(chat: Chat, subject: str | None) -> str | None:
    return subject and chat.vault.store.id_for(IdKind.SLOT, chat.workspace, "subject", plain_name(subject))


def current_on(chat: Chat, subject: str | None) -> list[Entry[Rating]]:
    slot = slot_of(chat, subject)
    return list(chat.vault.ledger.children(Rating, slot)) if slot else []


def _passage(message: JudgedMessage, part: Part, evidence: Evidence, write: Write) -> Memory:
    valid_from = min(message.time, write.now)  # An app's clock may run ahead.
    return Memory(
        text=part.text.strip(),
        context=(part.subject,) if part.subject else (),
        speaker=message.speaker,
        said_at=message.time,
        evidence=(evidence,),
        valid_from=valid_from,
        valid_to=part.valid_to and max(valid_from, min(part.valid_to, write.now)),
    )


def _margins(text: str) -> tuple[str, str]:
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
