"""The pages that show memories: the passages of sources and notes, the claims by subject, and the journal."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from functools import cached_property, partial

from memvault.domain.claim import Claim
from memvault.domain.entry import Entry, IdKind, id_number
from memvault.domain.freshness import Freshness
from memvault.domain.journal import Line, Summary
from memvault.domain.memory import Memory
from memvault.domain.memory_view import Citation, MemoryView
from memvault.domain.names import SENTENCE_KEYS
from memvault.domain.source import Source, SourceState
from memvault.features.journal.activity import Activity
from memvault.features.journal.periods import DAY, JournalItem, Period, Span, roll_up
from memvault.features.journal.summaries import shown_summary, summary_id
from memvault.features.pages.layout import (
    ITEMS_A_PAGE,
    Category,
    PagePart,
    PagePlace,
    Paragraphs,
    PlacedPassage,
    PlannedPage,
    WorkspaceLayout,
    bullets,
    dotted,
    in_parts,
)
from memvault.features.pages.markup import VALUE_LABEL, block_id, escaped, inline, link, quoted, words
from memvault.text.strings import counted

_CORRECTED = "*Corrected by you.*"
_EARLIER = "*Earlier: something said later replaces this, or a part of it.*"

EARLIER_SHOWN = 50
LINES_MAX = {Span.DAY: 100, Span.WEEK: 40, Span.MONTH: 40}
_NAME_FORMATS = {Span.DAY: "%Y-%m-%d", Span.WEEK: "%G-W%V", Span.MONTH: "%Y-%m"}
_TITLE_FORMATS = {Span.DAY: "%A, %Y-%m-%d", Span.WEEK: "Week of %Y-%m-%d", Span.MONTH: "%B %Y"}

_KIND_BY_CATEGORY = {Category.PROJECTS: "project", Category.PEOPLE: "person", Category.TOPICS: "topic"}


def source_pages(layout: WorkspaceLayout, place: PagePlace, source_id: str) -> Iterator[PlannedPage]:
    source = layout.sources[source_id].record
    header = tuple(_header(layout, source_id, source))
    properties: dict[str, object] = {
        "source": source_id,
        "sensitivity": source.sensitivity.value,
        "reliability": source.reliability.value,
    }
    for part, passages in _placed(layout, place, layout.passages.get(source_id, [])):
        layout.paths.setdefault(id_number(source_id), part.path)
        yield PlannedPage(
            part.path,
            part.titled(source.label),
            "session" if source_id in layout.outline.sessions else "source",
            partial(_source_body, layout, header, part, passages),
            (
                header,
                part,
                [passage.position for passage in passages],
                layout.outline.revised_at.get(source_id),
            ),
            layout.name,
            place.domain,
            properties=properties,
        )


def note_pages(
    layout: WorkspaceLayout, place: PagePlace, notes: Sequence[PlacedPassage]
) -> Iterator[PlannedPage]:
    for part, passages in _placed(layout, place, notes):
        yield PlannedPage(
            part.path,
            part.titled(f"Notes of {place.name}"),
            "notes",
            partial(_notes_body, layout, part, passages),
            (part, [passage.position for passage in passages]),
            layout.name,
            place.domain,
        )


def note_blocks(layout: WorkspaceLayout, passages: Sequence[PlacedPassage]) -> Paragraphs:
    for _, shown in _entries(layout, passages):
        yield from _block(shown)


def _placed(
    layout: WorkspaceLayout, place: PagePlace, passages: Sequence[PlacedPassage]
) -> Iterator[tuple[PagePart, Sequence[PlacedPassage]]]:
    for part, its_passages in in_parts(layout.stem(place), passages):
        layout.paths.update(dict.fromkeys((passage.number for passage in its_passages), part.path))
        yield part, its_passages


def _header(layout: WorkspaceLayout, source_id: str, source: Source) -> Paragraphs:
    if entry := layout.outline.sessions.get(source_id):
        session, project = entry.record, layout.outline.projects.get(source_id)
        started_at = session.started_at.astimezone(layout.outline.zone)
        yield dotted(
            layout.up,
            project and link(f"{layout.folder}/{source.domain}/Projects/{project}"),
            f"started {started_at:%Y-%m-%d %H:%M}",
            counted(session.events, "event"),
            f"{session.coverage} coverage",
        )
    else:
        yield dotted(layout.up, words(source.kind), source.format, f"snapshot `{source.snapshot[:12]}`")
    if source.state is not SourceState.PRESENT:
        yield f"**The file is {source.state}.**"
    if source.on_hold:
        yield "**On legal hold.**"


def _source_body(
    layout: WorkspaceLayout, header: Paragraphs, part: PagePart, passages: Sequence[PlacedPassage]
) -> Paragraphs:
    yield from header
    heading = None
    for slot, shown in sorted(_entries(layout, passages), key=lambda pair: _order(pair[0].record)):
        locator = layout.viewer.revoked.shown_locator(slot.record.evidence[0].locator)
        above = locator.section or (locator.page and f"Page {locator.page}")
        if above and above != heading:
            heading = above
            yield f"## {inline(above)}"
        if speaker := slot.record.speaker:
            said_at = slot.record.said_at and slot.record.said_at.astimezone(layout.outline.zone)
            yield dotted(f"**{inline(speaker)}**", said_at and f"{said_at:%Y-%m-%d %H:%M}")
        yield from _passage(layout, slot, shown)
    if not passages:
        yield "Nothing of it is remembered."
    yield from part.neighbours()


def _notes_body(layout: WorkspaceLayout, part: PagePart, passages: Sequence[PlacedPassage]) -> Paragraphs:
    yield layout.up
    heading = None
    for slot, shown in _entries(layout, passages):
        written_at = layout.outline.first_seen[slot.parent or ""].astimezone(layout.outline.zone)
        above = dotted(f"{written_at:%H:%M}", *map(inline, layout.viewer.revoked.shown_context(slot.record)))
        if above != heading:
            heading = above
            yield f"## {heading}"
        yield from _passage(layout, slot, shown)
    yield from part.neighbours()


def _entries(
    layout: WorkspaceLayout, passages: Sequence[PlacedPassage]
) -> Iterator[tuple[Entry[Memory], Entry[Memory]]]:
    """For each, the passage whose place it takes, and the one that is shown."""
    ledger = layout.vault.ledger
    for passage in passages:
        slot = ledger.at(Memory, passage.slot)
        shown = slot if passage.position == passage.slot else ledger.at(Memory, passage.position)
        if slot and shown:  # Else a purge has come since the pages were listed.
            yield slot, shown


def _order(passage: Memory) -> tuple[float, ...]:
    locator = passage.evidence[0].locator
    said_at = passage.said_at.timestamp() if passage.speaker and passage.said_at else 0
    return said_at, locator.page or 0, *(locator.lines or ())


def _passage(layout: WorkspaceLayout, slot: Entry[Memory], shown: Entry[Memory]) -> Paragraphs:
    yield from _block(shown)
    if shown is not slot:
        yield _CORRECTED
    if layout.viewer.replacement_of(shown):
        yield _EARLIER


def _block(entry: Entry[Memory]) -> Paragraphs:
    return quoted(escaped(entry.record.text)), block_id(entry.subject)


def subject_pages(layout: WorkspaceLayout) -> Iterator[PlannedPage]:
    """Call once the sources have their pages, which these link to."""
    outline, places_by_name = layout.outline, defaultdict(list)
    for place in layout.subjects:
        places_by_name[place.name].append(place)
    for place, subject in layout.subjects.items():
        about = outline.titles[place.name]
        header = dotted(
            layout.up, *(_link(layout, each) for each in places_by_name[place.name] if each != place)
        )
        sessions = [link(path) for path in map(layout.path_of, subject.sessions[-ITEMS_A_PAGE:]) if path]
        for part, claims in in_parts(layout.stem(place), subject.claims):
            layout.paths.update(dict.fromkeys(map(id_number, claims), part.path))
            earlier = subject.earlier[-EARLIER_SHOWN:] if part.number == 1 else []
            listed = ("## Sessions", bullets(sessions)) if sessions and part.number == 1 else ()
            footer = (*listed, *part.neighbours())
            yield PlannedPage(
                part.path,
                part.titled(about if place.category in _KIND_BY_CATEGORY else f"{place.category}: {about}"),
                _KIND_BY_CATEGORY.get(place.category, place.category.lower()),
                partial(_subject_body, layout, header, claims, earlier, footer),
                (
                    header,
                    footer,
                    outline.reclassified_at,
                    [_inputs(layout, each) for each in (*claims, *earlier)],
                ),
                layout.name,
                place.domain,
                about,
            )


def cited(layout: WorkspaceLayout, citation: Citation, passage: str | None = None) -> str:
    if path := layout.path_of(passage):
        source = link(path, passage)
    elif path := layout.path_of(citation.source_id):
        source = link(path)
    else:  # A note that only backs a claim has no page.
        return inline(citation.source)
    return ", ".join(filter(None, (source, inline(str(citation.locator)))))


def _link(layout: WorkspaceLayout, place: PagePlace) -> str:
    return link(layout.stem(place), shown=f"{place.category} ({place.domain})")


def _inputs(layout: WorkspaceLayout, claim_id: str) -> tuple[int, int, bool]:
    claim = layout.outline.claims[claim_id]
    has_expired = claim.expires_at is not None and claim.expires_at <= layout.now
    return claim.position, layout.sources[claim.source].position, has_expired


def _subject_body(
    layout: WorkspaceLayout, header: str, claims: Sequence[str], earlier: Sequence[str], footer: Paragraphs
) -> Paragraphs:
    yield header
    key = None
    for claim, view in sorted(_views(layout, claims), key=lambda pair: _key(pair[1]).casefold()):
        if _key(view) and _key(view) != key:
            key = _key(view)
            yield f"## {inline(key)}"
        value = "" if claim.is_a_sentence else f"{VALUE_LABEL} {inline(claim.value)}\n\n"
        yield quoted(value + escaped(claim.text))
        yield block_id(view.id)
        yield bullets(_grounds(layout, claim, view))
    if lines := [_earlier(layout, claim, view) for claim, view in _views(layout, earlier)]:
        yield from ("## Earlier", bullets(lines))
    yield from footer


def _views(layout: WorkspaceLayout, ids: Sequence[str]) -> Iterator[tuple[Claim, MemoryView]]:
    for entry in filter(None, map(layout.viewer.find, ids)):
        if isinstance(entry.record, Claim):
            yield entry.record, layout.viewer.view(entry)


def _key(view: MemoryView) -> str:
    key = "" if view.claim is None or view.claim.key in SENTENCE_KEYS else words(view.claim.key)
    return key[:1].upper() + key[1:]


def _grounds(layout: WorkspaceLayout, claim: Claim, view: MemoryView) -> Iterator[str]:
    status = view.status is not Freshness.FRESH and f"**{words(view.status)}**"
    yield dotted(
        _period(layout, view.valid_from, view.valid_to).capitalize(), words(view.reliability), status
    )
    passages = {evidence.source: evidence.passage for evidence in claim.evidence}
    for citation in view.citations:
        quote = "" if citation.quote == claim.text else f": “{inline(citation.quote)}”"
        yield f"From {cited(layout, citation, passages.get(citation.source_id))}{quote}"
    if view.replaced_by and (later := layout.viewer.find(view.replaced_by)):
        yield f"Earlier: likely replaced by “{inline(later.record.text)}”."
    for rival in view.conflicts:
        yield f"Disputed by “{inline(rival.text)}”. See {link(f'{layout.folder}/Review.md')}."


def _earlier(layout: WorkspaceLayout, claim: Claim, view: MemoryView) -> str:
    said = inline(claim.text) if claim.is_a_sentence else f"{inline(_key(view))}: {inline(claim.value)}"
    return dotted(said, _period(layout, view.valid_from, view.valid_to))


def _period(layout: WorkspaceLayout, start: datetime, end: datetime | None) -> str:
    day_of = layout.outline.day_of
    return f"from {day_of(start)} to {day_of(end)}" if end else f"since {day_of(start)}"


class JournalPages:
    """The pages of days, weeks and months. Make it once all others are planned, since these link there."""

    def __init__(self, layout: WorkspaceLayout) -> None:
        self._layout = layout
        self._items: dict[Period, list[JournalItem]] = {}
        self._stamps = {day: stamp for day in sorted(layout.outline.days) if (stamp := self._stamp(day))}
        self._days: defaultdict[Period, list[date]] = defaultdict(list)
        for day in self._stamps:
            for span in Span:
                self._days[self._around(day, span)].append(day)

    def pages(self) -> Iterator[PlannedPage]:
        for period, days in self._days.items():
            summary = self._summary(period)
            yield PlannedPage(
                self._path(period),
                f"{period.first_day:{_TITLE_FORMATS[period.span]}}",
                period.span.value,
                partial(self._body, period, summary),
                ([self._stamps[day] for day in days], summary and summary.digest),
                self._layout.name,
                properties={"date": period.first_day},
            )

    def links(self, span: Span) -> list[str]:
        """Latest first."""
        return [link(self._path(period)) for period in reversed(self._days) if period.span is span]

    def _stamp(self, day: date) -> str | None:
        """`None` for a day of which these pages may show nothing."""
        layout, outline = self._layout, self._layout.outline
        shown = [
            (
                cited_id,
                layout.path_of(cited_id),
                cited_id not in outline.source_names and layout.passages.get(cited_id),
            )
            for cited_id in sorted(outline.days[day].ids)
            if layout.path_of(cited_id) or cited_id in layout.passages or self._is_earlier_value(cited_id)
        ]
        inputs = day, shown, outline.days[day].position, outline.reclassified_at
        return hashlib.sha256(repr(inputs).encode()).hexdigest() if shown else None

    def _is_earlier_value(self, cited_id: str) -> bool:
        claim = self._layout.outline.claims.get(cited_id)
        return claim is not None and bool(claim.superseded_by) and claim.source in self._layout.sources

    def _body(self, period: Period, summary: Summary | None) -> Paragraphs:
        wider = [self._around(period.first_day, span) for span in Span if period.span is Span.DAY]
        yield dotted(self._layout.up, *(link(self._path(each)) for each in wider[1:]))
        if period.span is not Span.DAY:
            yield dotted(*(link(self._path(self._around(day, Span.DAY))) for day in self._days[period]))
        items = self._items_around(period)
        if summary and (sentences := shown_summary(summary, self._activity, items)):
            yield from ("## Summary", bullets(map(self._line, sentences)))
        for section in roll_up(items, period, LINES_MAX[period.span]):
            earlier = [f"*{section.left_out:,} earlier ones are left out.*"] if section.left_out else []
            yield from (
                f"## {section.heading.capitalize()}",
                *earlier,
                bullets(map(self._line, section.lines)),
            )

    def _line(self, line: Line) -> str:
        for cited_id in line.cites:
            if path := self._layout.path_of(cited_id):
                block = cited_id if cited_id.startswith(IdKind.MEMORY) else None
                return f"{inline(line.text)} {link(path, block, shown='→')}"
        return inline(line.text)

    def _items_around(self, period: Period) -> list[JournalItem]:
        """Read once for a month, with the week that runs over its end."""
        month = self._around(period.first_day, Span.MONTH)
        if month not in self._items:
            outline, first, last = self._layout.outline, month.first_day, month.last_day + 7 * DAY
            ids = {
                cited_id
                for when, day in outline.days.items()
                if first <= when <= last
                for cited_id in day.ids
            }
            claims = (
                each for each, claim in outline.claims.items() if each in ids or claim.superseded_by in ids
            )
            self._items = {month: self._activity.between(month.start, month.end + 7 * DAY, claims)}
        return self._items[month]

    @cached_property
    def _activity(self) -> Activity:
        return Activity(self._layout.vault, self._layout.contract, self._layout.workspace)

    def _summary(self, period: Period) -> Summary | None:
        vault = self._layout.vault
        entry = vault.ledger.latest(Summary, summary_id(vault, self._layout.workspace, period))
        return entry.record if entry else None

    def _around(self, day: date, span: Span) -> Period:
        return Period.around(day, span, self._layout.outline.zone)

    def _path(self, period: Period) -> str:
        name = f"{period.first_day:{_NAME_FORMATS[period.span]}}"
        return f"{self._layout.folder}/Journal/{period.span.capitalize()}s/{name}.md"
