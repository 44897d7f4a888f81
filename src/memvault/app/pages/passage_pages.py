"""The pages of sources, sessions and typed notes: their passages, word for word."""

from collections.abc import Iterator, Sequence
from functools import partial

from memvault.app.pages.sheet import Paragraphs, Part, Sheet, dotted, in_parts
from memvault.app.pages.shelves import Passage, Place, Shelves
from memvault.domain.entry import Entry
from memvault.domain.ids import id_number
from memvault.domain.memory import Memory
from memvault.domain.phrasing import counted
from memvault.domain.source import Source, SourceState
from memvault.projections.pages.markup import block_id, escaped, inline, link, quoted, words

_CORRECTED = "*Corrected by you.*"
_EARLIER = "*Earlier: something said later replaces this, or a part of it.*"


def source_sheets(shelves: Shelves, place: Place, source_id: str) -> Iterator[Sheet]:
    source = shelves.sources[source_id].record
    header = tuple(_header(shelves, source_id, source))
    properties: dict[str, object] = {
        "source": source_id,
        "sensitivity": source.sensitivity.value,
        "reliability": source.reliability.value,
    }
    for part, passages in _placed(shelves, place, shelves.passages.get(source_id, [])):
        shelves.paths.setdefault(id_number(source_id), part.path)
        yield Sheet(
            part.path,
            part.titled(source.label),
            "session" if source_id in shelves.outline.sessions else "source",
            partial(_source_body, shelves, header, part, passages),
            (
                header,
                part,
                [passage.position for passage in passages],
                shelves.outline.revised_at.get(source_id),
            ),
            shelves.name,
            place.domain,
            properties=properties,
        )


def note_sheets(shelves: Shelves, place: Place, notes: Sequence[Passage]) -> Iterator[Sheet]:
    for part, passages in _placed(shelves, place, notes):
        yield Sheet(
            part.path,
            part.titled(f"Notes of {place.name}"),
            "notes",
            partial(_notes_body, shelves, part, passages),
            (part, [passage.position for passage in passages]),
            shelves.name,
            place.domain,
        )


def note_blocks(shelves: Shelves, passages: Sequence[Passage]) -> Paragraphs:
    for _, shown in _entries(shelves, passages):
        yield from _block(shown)


def _placed(
    shelves: Shelves, place: Place, passages: Sequence[Passage]
) -> Iterator[tuple[Part, Sequence[Passage]]]:
    for part, its_passages in in_parts(shelves.stem(place), passages):
        shelves.paths.update(dict.fromkeys((passage.number for passage in its_passages), part.path))
        yield part, its_passages


def _header(shelves: Shelves, source_id: str, source: Source) -> Paragraphs:
    if entry := shelves.outline.sessions.get(source_id):
        session, project = entry.record, shelves.outline.projects.get(source_id)
        started_at = session.started_at.astimezone(shelves.outline.zone)
        yield dotted(
            shelves.up,
            project and link(f"{shelves.folder}/{source.domain}/Projects/{project}"),
            f"started {started_at:%Y-%m-%d %H:%M}",
            counted(session.events, "event"),
            f"{session.coverage} coverage",
        )
    else:
        yield dotted(shelves.up, words(source.kind), source.format, f"snapshot `{source.snapshot[:12]}`")
    if source.state is not SourceState.PRESENT:
        yield f"**The file is {source.state}.**"
    if source.on_hold:
        yield "**On legal hold.**"


def _source_body(shelves: Shelves, header: Paragraphs, part: Part, passages: Sequence[Passage]) -> Paragraphs:
    yield from header
    heading = None
    for slot, shown in sorted(_entries(shelves, passages), key=lambda pair: _order(pair[0].record)):
        locator = slot.record.evidence[0].locator
        above = locator.section or (locator.page and f"Page {locator.page}")
        if above and above != heading:
            heading = above
            yield f"## {inline(above)}"
        if speaker := slot.record.speaker:
            said_at = slot.record.said_at and slot.record.said_at.astimezone(shelves.outline.zone)
            yield dotted(f"**{inline(speaker)}**", said_at and f"{said_at:%Y-%m-%d %H:%M}")
        yield from _block(shown)
        if shown is not slot:
            yield _CORRECTED
        yield from _replacement(shelves, shown)
    if not passages:
        yield "Nothing of it is remembered."
    yield from part.neighbours()


def _notes_body(shelves: Shelves, part: Part, passages: Sequence[Passage]) -> Paragraphs:
    yield shelves.up
    heading = None
    for slot, shown in _entries(shelves, passages):
        written_at = shelves.outline.first_seen[slot.parent or ""].astimezone(shelves.outline.zone)
        above = dotted(f"{written_at:%H:%M}", *map(inline, slot.record.context))
        if above != heading:
            heading = above
            yield f"## {heading}"
        yield from _block(shown)
        if shown is not slot:
            yield _CORRECTED
        yield from _replacement(shelves, shown)
    yield from part.neighbours()


def _entries(shelves: Shelves, passages: Sequence[Passage]) -> Iterator[tuple[Entry[Memory], Entry[Memory]]]:
    """For each, the passage whose place it takes, and the one that is shown."""
    ledger = shelves.vault.ledger
    for passage in passages:
        slot = ledger.at(Memory, passage.slot)
        shown = slot if passage.position == passage.slot else ledger.at(Memory, passage.position)
        if slot and shown:  # Else a purge has come since the pages were listed.
            yield slot, shown


def _order(passage: Memory) -> tuple[float, ...]:
    locator = passage.evidence[0].locator
    said_at = passage.said_at.timestamp() if passage.speaker and passage.said_at else 0
    return said_at, locator.page or 0, *(locator.lines or ())


def _replacement(shelves: Shelves, entry: Entry[Memory]) -> Paragraphs:
    if shelves.viewer.replacement_of(entry):
        yield _EARLIER


def _block(entry: Entry[Memory]) -> Paragraphs:
    return quoted(escaped(entry.record.text)), block_id(entry.subject)
