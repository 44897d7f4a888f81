"""All of one workspace's pages, with its overview, its lists and what waits for review.

The pages of days, weeks and months.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property, partial

from memvault.core.memory.review_queues import ReviewItem, open_items
from memvault.domain.classification import Domain
from memvault.domain.contract import Action, ActionState
from memvault.domain.entry import IdKind
from memvault.domain.journal import Line, Summary
from memvault.features.journal.activity import Activity
from memvault.features.journal.periods import DAY, JournalItem, Period, Span, roll_up
from memvault.features.journal.summaries import shown_summary, summary_id
from memvault.features.pages.markup import HOME, inline, link, words
from memvault.features.pages.memory_pages import cited, note_sheets, source_sheets, subject_sheets
from memvault.features.pages.sheet import Paragraphs, Sheet, bullets, dotted, in_parts, written_sheet
from memvault.features.pages.sorting import Place, Shelf, Shelves
from memvault.text.strings import counted

LINES_MAX = {Span.DAY: 100, Span.WEEK: 40, Span.MONTH: 40}

_NAME_FORMATS = {Span.DAY: "%Y-%m-%d", Span.WEEK: "%G-W%V", Span.MONTH: "%Y-%m"}
_TITLE_FORMATS = {Span.DAY: "%A, %Y-%m-%d", Span.WEEK: "Week of %Y-%m-%d", Span.MONTH: "%B %Y"}

LINKS_IN_OVERVIEW = 12
ITEMS_A_GROUP = 20


class JournalPages:
    """Make it once everything else has its page, since these link there."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._happenings: dict[Period, list[JournalItem]] = {}
        self._stamps = {day: stamp for day in sorted(shelves.outline.days) if (stamp := self._stamp(day))}
        self._days: defaultdict[Period, list[date]] = defaultdict(list)
        for day in self._stamps:
            for span in Span:
                self._days[self._around(day, span)].append(day)

    def sheets(self) -> Iterator[Sheet]:
        for period, days in self._days.items():
            summary = self._summary(period)
            yield Sheet(
                self._path(period),
                f"{period.first_day:{_TITLE_FORMATS[period.span]}}",
                period.span.value,
                partial(self._body, period, summary),
                ([self._stamps[day] for day in days], summary and summary.digest),
                self._shelves.name,
                properties={"date": period.first_day},
            )

    def links(self, span: Span) -> list[str]:
        """Latest first."""
        return [link(self._path(period)) for period in reversed(self._days) if period.span is span]

    def _stamp(self, day: date) -> str | None:
        """`None` for a day of which these pages may show nothing."""
        shelves, outline = self._shelves, self._shelves.outline
        shown = [
            (
                cited_id,
                shelves.path_of(cited_id),
                cited_id not in outline.source_names and shelves.passages.get(cited_id),
            )
            for cited_id in sorted(outline.days[day].ids)
            if shelves.path_of(cited_id) or cited_id in shelves.passages or self._is_earlier_value(cited_id)
        ]
        inputs = day, shown, outline.days[day].position, outline.reclassified_at
        return hashlib.sha256(repr(inputs).encode()).hexdigest() if shown else None

    def _is_earlier_value(self, cited_id: str) -> bool:
        claim = self._shelves.outline.claims.get(cited_id)
        return claim is not None and bool(claim.superseded_by) and claim.source in self._shelves.sources

    def _body(self, period: Period, summary: Summary | None) -> Paragraphs:
        wider = [self._around(period.first_day, span) for span in Span if period.span is Span.DAY]
        yield dotted(self._shelves.up, *(link(self._path(each)) for each in wider[1:]))
        if period.span is not Span.DAY:
            yield dotted(*(link(self._path(self._around(day, Span.DAY))) for day in self._days[period]))
        happenings = self._happenings_around(period)
        if summary and (sentences := shown_summary(summary, self._activity, happenings)):
            yield from ("## Summary", bullets(map(self._line, sentences)))
        for section in roll_up(happenings, period, LINES_MAX[period.span]):
            earlier = [f"*{section.left_out:,} earlier ones are left out.*"] if section.left_out else []
            yield from (
                f"## {section.heading.capitalize()}",
                *earlier,
                bullets(map(self._line, section.lines)),
            )

    def _line(self, line: Line) -> str:
        for cited_id in line.cites:
            if path := self._shelves.path_of(cited_id):
                block = cited_id if cited_id.startswith(IdKind.MEMORY) else None
                return f"{inline(line.text)} {link(path, block, shown='→')}"
        return inline(line.text)

    def _happenings_around(self, period: Period) -> list[JournalItem]:
        """Read once for a month, with the week that runs over its end."""
        month = self._around(period.first_day, Span.MONTH)
        if month not in self._happenings:
            outline, first, last = self._shelves.outline, month.first_day, month.last_day + 7 * DAY
            ids = {
                cited_id
                for when, day in outline.days.items()
                if first <= when <= last
                for cited_id in day.ids
            }
            claims = (
                each for each, claim in outline.claims.items() if each in ids or claim.superseded_by in ids
            )
            self._happenings = {month: self._activity.between(month.start, month.end + 7 * DAY, claims)}
        return self._happenings[month]

    @cached_property
    def _activity(self) -> Activity:
        return Activity(self._shelves.vault, self._shelves.contract, self._shelves.workspace)

    def _summary(self, period: Period) -> Summary | None:
        vault = self._shelves.vault
        entry = vault.ledger.latest(Summary, summary_id(vault, self._shelves.workspace, period))
        return entry.record if entry else None

    def _around(self, day: date, span: Span) -> Period:
        return Period.around(day, span, self._shelves.outline.zone)

    def _path(self, period: Period) -> str:
        name = f"{period.first_day:{_NAME_FORMATS[period.span]}}"
        return f"{self._shelves.folder}/Journal/{period.span.capitalize()}s/{name}.md"


def workspace_sheets(shelves: Shelves) -> list[Sheet]:
    """A page is planned after those that it links to. The overview is last."""
    files, notes = list(shelves.files()), shelves.notes()
    sheets = [sheet for place, source_id in files for sheet in source_sheets(shelves, place, source_id)]
    sheets += (sheet for place, passages in notes.items() for sheet in note_sheets(shelves, place, passages))
    sheets += subject_sheets(shelves)
    journal = JournalPages(shelves)
    sheets += journal.sheets()
    links = _links_by_shelf(shelves, [*(place for place, _ in files), *notes, *shelves.subjects])
    for (domain, shelf), its_links in links.items():
        sheets += _list_sheets(shelves, domain, shelf, its_links)
    waiting = [item for item in open_items(shelves.vault, shelves.name) if _may_show(shelves, item)]
    review = written_sheet(
        f"{shelves.folder}/Review.md", "Review", "review", _review(shelves, waiting), shelves.name
    )
    overview = _overview(shelves, links, journal, dotted(link(HOME), _to_review(review, waiting)))
    return [
        *sheets,
        review,
        written_sheet(shelves.overview, shelves.name, "workspace", overview, shelves.name),
    ]


def _links_by_shelf(shelves: Shelves, places: list[Place]) -> dict[tuple[Domain, Shelf], list[str]]:
    links: dict[tuple[Domain, Shelf], list[str]] = {
        (domain, shelf): [] for domain in Domain for shelf in Shelf
    }
    for place in sorted(places, key=lambda place: (place.name.casefold(), place.name)):
        links[place.domain, place.shelf].append(link(f"{shelves.stem(place)}.md", shown=place.name))
    return {shelf: its_links for shelf, its_links in links.items() if its_links}


def _list_sheets(shelves: Shelves, domain: Domain, shelf: Shelf, links: list[str]) -> Iterator[Sheet]:
    for part, its_links in in_parts(f"{shelves.folder}/{domain}/{shelf}", links):
        body = shelves.up, bullets(its_links), *part.neighbours()
        yield replace(written_sheet(part.path, part.titled(shelf), "list", body, shelves.name), domain=domain)


def _overview(
    shelves: Shelves, links: dict[tuple[Domain, Shelf], list[str]], journal: JournalPages, header: str
) -> Paragraphs:
    yield header
    for domain in dict.fromkeys(domain for domain, _ in links):
        yield f"## {domain.capitalize()}"
        for shelf in Shelf:
            if its_links := links.get((domain, shelf)):
                yield f"### {link(f'{shelves.folder}/{domain}/{shelf}')}"
                is_short = len(its_links) <= LINKS_IN_OVERVIEW
                yield bullets(its_links) if is_short else f"{counted(len(its_links), 'page')}."
    if days := journal.links(Span.DAY):
        yield "## Journal"
        yield bullets(
            (
                f"Days: {dotted(*days[:7])}",
                f"Weeks: {dotted(*journal.links(Span.WEEK)[:6])}",
                f"Months: {dotted(*journal.links(Span.MONTH))}",
            )
        )


def _to_review(review: Sheet, waiting: list[ReviewItem]) -> str:
    return link(review.path, shown=f"Review: {len(waiting):,} waiting" if waiting else "Review")


def _may_show(shelves: Shelves, item: ReviewItem) -> bool:
    return all(evidence.source in shelves.sources for evidence in item.entry.record.evidence)


def _review(shelves: Shelves, waiting: list[ReviewItem]) -> Paragraphs:
    yield shelves.up
    yield "Decide in the web app, or with `memvault review`." if waiting else "No memory waits for you."
    groups = defaultdict(list)
    for item in waiting:
        groups[item.cause.queue, item.cause.blocked_by].append(item)
    for (queue, blocked_by), items in sorted(groups.items()):
        yield from (f"## {words(queue).capitalize()}: {counted(len(items), 'item')}", inline(blocked_by))
        yield bullets(_item(shelves, item) for item in items[:ITEMS_A_GROUP])
    actions = shelves.vault.ledger.current(Action, shelves.workspace)
    # An action's content has no sensitivity of its own, so it is not shown.
    if lines := [
        dotted(words(entry.record.use), f"asked by {inline(entry.record.requested_by)}", f"`{entry.subject}`")
        for entry in actions
        if entry.record.state is ActionState.WAITING
    ]:
        yield from ("## Actions", "See `memvault action list`.", bullets(lines))


def _item(shelves: Shelves, item: ReviewItem) -> str:
    memory = item.entry.record
    sources = dict.fromkeys(cited(shelves, citation) for citation in shelves.viewer.citations(memory))
    return dotted(f"“{inline(memory.text)}”", *sources, f"`{item.entry.subject}`")
