"""Messages in the ledger. Those of one request are one snapshot, in the format of a conversation file."""

import hashlib
import json
from collections.abc import Sequence

from memvault.app.claims.book import ClaimBook
from memvault.app.conversations.chat import Chat
from memvault.app.forgetting.revoked_words import still_revoked
from memvault.app.recording import record_snapshot
from memvault.domain.conversation import JudgedMessage, Part, Rating, Role, Verdict
from memvault.domain.entry import Entry
from memvault.domain.ids import IdKind
from memvault.domain.memory import Evidence, Memory
from memvault.domain.names import plain_name
from memvault.domain.reading import Format, Locator, Passage, Reading
from memvault.domain.source import Snapshot
from memvault.store.ledger import Write
from memvault.store.staging import Staged

READER = "messages/1"


class Transcript:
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


def store_messages(chat: Chat, book: ClaimBook, messages: Sequence[JudgedMessage]) -> str:
    """Every part becomes a passage, whatever its verdict. Returns the snapshot's id."""
    progress = chat.progress()
    transcript = Transcript(messages, progress.messages + 1)
    snapshot_id = transcript.record(chat, book.write)
    for number, message in transcript.numbered:
        evidence = Evidence(source=chat.id, snapshot=transcript.sha256, locator=Locator(message=str(number)))
        for part in message.parts:
            passage = _passage(message, part, evidence, book.write)
            if message.role is Role.ASSISTANT:
                passage = still_revoked(book, passage)
            book.put_passage(part.id, chat.id, passage)
            rating = Rating(
                verdict=Verdict(**part.model_dump(include=set(Verdict.model_fields))),
                role=message.role,
                message=number,
                margins=_margins(part.text),
                superseded_by=part.superseded_by,
            )
            parent = part.superseded_by if part.valid_to else slot_of(chat, part.subject)
            book.write.append(part.id, rating, workspace=chat.workspace, parent=parent)
    progress = progress.but(messages=progress.messages + len(messages))
    book.write.append(chat.id, progress, workspace=chat.workspace)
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
