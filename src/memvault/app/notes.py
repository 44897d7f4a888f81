"""What is typed becomes a source like any other, with its own snapshot."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from memvault.app.claims.book import ClaimBook
from memvault.app.recording import record_snapshot
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.entry import Entry
from memvault.domain.errors import InvalidInput
from memvault.domain.ids import IdKind, new_id
from memvault.domain.memory import Evidence, Memory
from memvault.domain.passages import passage_memories
from memvault.domain.reading import Format
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.readers.notes import read_note
from memvault.store.staging import Staged


@dataclass(frozen=True)
class Byline:
    """Who wrote a note, and how it is classified. A class that is left out is the vault's default."""

    author: str
    reliability: Reliability
    sensitivity: Sensitivity | None = None
    domain: Domain | None = None


@dataclass(frozen=True)
class Note:
    source: Entry[Source]
    passages: list[Memory]
    """Not yet written: a note that backs a claim is recalled through the claim alone."""
    secrets: int

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(
            passage.evidence[0].model_copy(update={"excerpt": passage.text}) for passage in self.passages
        )


def record_note(book: ClaimBook, text: str, byline: Byline, valid_from: datetime) -> Note:
    staged = Staged(text.encode(), read_note(text))
    return record_staged_note(book, new_id(IdKind.SOURCE), staged, "note", byline, valid_from)


def record_staged_note(
    book: ClaimBook, source_id: str, staged: Staged, name: str, byline: Byline, valid_from: datetime
) -> Note:
    vault, write, sha256 = book.vault, book.write, hashlib.sha256(staged.content).hexdigest()
    passages = passage_memories(staged.reading, source=source_id, snapshot=sha256, titles=(), now=valid_from)
    if not passages:
        raise InvalidInput("text: it is nothing but a secret, and secrets are never remembered.")
    source = Source(
        kind=SourceKind.NOTE,
        label=f"{name} {write.now:%Y-%m-%d} {source_id[-6:]}",
        location=f"note:{source_id}",
        snapshot=sha256,
        format=Format.TEXT,
        sensitivity=byline.sensitivity or vault.policy.default_sensitivity,
        domain=byline.domain or vault.policy.default_domain,
        reliability=byline.reliability,
    )
    entry = write.append(source_id, source, workspace=book.workspace)
    snapshot = Snapshot(
        sha256=sha256,
        size_bytes=len(staged.content),
        format=Format.TEXT,
        reader=staged.reading.reader,
        label=source.label,
        owner=byline.author,
    )
    record_snapshot(vault, write, entry, snapshot, staged)
    return Note(entry, passages, len(staged.reading.secrets))
