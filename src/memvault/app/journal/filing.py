"""A note whose passages follow its topics."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from memvault.app.claims.book import ClaimBook
from memvault.app.recording import record_passages, record_snapshot
from memvault.domain.classification import Reliability, Sensitivity
from memvault.domain.entry import Written
from memvault.domain.errors import InvalidInput
from memvault.domain.passages import passage_memories
from memvault.domain.reading import Format, Locator, Passage, Reading
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.readers.splitting import split_span
from memvault.store.staging import Staged

READER = "topics/1"


class Topic(NamedTuple):
    """It runs to the start of the next one, so no text can fall between two."""

    start: int
    title: str | None = None


def by_topic(reading: Reading, topics: Sequence[Topic]) -> Reading:
    """The first topic starts at 0."""
    text = reading.text
    ends = [*(topic.start for topic in topics[1:]), len(text)]
    passages = (
        Passage(
            start=start,
            end=end,
            locator=Locator(lines=(text.count("\n", 0, start) + 1, text.count("\n", 0, end) + 1)),
            headings=(topic.title,) if topic.title else (),
        )
        for topic, topic_end in zip(topics, ends, strict=True)
        for start, end in split_span(text, topic.start, topic_end)
    )
    return reading.model_copy(update={"reader": READER, "passages": tuple(passages)})


def file_note(
    book: ClaimBook,
    source_id: str,
    staged: Staged,
    *,
    name: str,
    author: str,
    reliability: Reliability,
    sensitivity: Sensitivity,
) -> Written:
    now, reading, sha256 = book.write.now, staged.reading, hashlib.sha256(staged.content).hexdigest()
    passages = passage_memories(reading, source=source_id, snapshot=sha256, titles=(), now=now)
    if not passages:
        raise InvalidInput("text: it is nothing but a secret, and secrets are never remembered.")
    source = Source(
        kind=SourceKind.NOTE,
        label=f"{name} {now:%Y-%m-%d} {source_id[-6:]}",
        location=f"note:{source_id}",
        snapshot=sha256,
        format=Format.TEXT,
        sensitivity=sensitivity,
        domain=book.vault.settings.default_domain,
        reliability=reliability,
    )
    snapshot = Snapshot(
        sha256=sha256,
        size_bytes=len(staged.content),
        format=Format.TEXT,
        reader=reading.reader,
        label=source.label,
        owner=author,
    )
    entry = book.write.append(source_id, source, workspace=book.workspace)
    record_snapshot(book.vault, book.write, entry, snapshot, staged)
    added, _ = record_passages(book, source_id, passages)
    return Written(memories=tuple(passage.subject for passage in added), secrets=len(reading.secrets))
