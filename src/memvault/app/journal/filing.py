"""A note whose passages follow its topics."""

from collections.abc import Sequence
from typing import NamedTuple

from memvault.app.claims.book import ClaimBook
from memvault.app.notes import Byline, record_staged_note
from memvault.app.recording import record_passages
from memvault.domain.entry import Written
from memvault.domain.reading import Locator, Passage, Reading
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


def file_note(book: ClaimBook, source_id: str, staged: Staged, name: str, byline: Byline) -> Written:
    note = record_staged_note(book, source_id, staged, name, byline, book.write.now)
    added, _ = record_passages(book, source_id, note.passages)
    return Written(memories=tuple(passage.subject for passage in added), secrets=note.secrets)
