"""The pages of days, weeks and months."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cached_property, partial

from memvault.app.journal.activity import Activity
from memvault.app.journal.rolling_up import shown_summary
from memvault.app.journal.summaries import summary_id
from memvault.app.pages.sheet import Paragraphs, Sheet, bullets, dotted
from memvault.app.pages.shelves import Shelves
from memvault.domain.ids import IdKind
from memvault.domain.journal import DAY, Happening, Line, Period, Span, Summary, roll_up
from memvault.projections.pages.markup import inline, link

LINES_MAX = {Span.DAY: 100, Span.WEEK: 40, Span.MONTH: 40}

_NAME_FORMATS = {Span.DAY: "%Y-%m-%d", Span.WEEK: "%G-W%V", Span.MONTH: "%Y-%m"}
_TITLE_FORMATS = {Span.DAY: "%A, %Y-%m-%d", Span.WEEK: "Week of %Y-%m-%d", Span.MONTH: "%B %Y"}


class JournalPages:
    """Make it once everything else has its page, since these link there."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._happenings: dict[Period, list[Happening]] = {}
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
            (cited, shelves.path_of(cited), cited not in outline.source_names and shelves.passages.get(cited))
            for cited in sorted(outline.days[day].ids)
            if shelves.path_of(cited) or cited in shelves.passages or self._is_earlier_value(cited)
        ]
        inputs = day, shown, outline.days[day].position, outline.reclassified_at
        return hashlib.sha256(repr(inputs).encode()).hexdigest() if shown else None

    def _is_earlier_value(self, cited: str) -> bool:
        claim = self._shelves.outline.claims.get(cited)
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
        for cited in line.cites:
            if path := self._shelves.path_of(cited):
                block = cited if cited.startswith(IdKind.MEMORY) else None
                return f"{inline(line.text)} {link(path, block, shown='→')}"
        return inline(line.text)

    def _happenings_around(self, period: Period) -> list[Happening]:
        """Read once for a month, with the week that runs over its end."""
        month = self._around(period.first_day, Span.MONTH)
        if month not in self._happenings:
            outline, first, last = self._shelves.outline, month.first_day, month.last_day + 7 * DAY
            ids = {cited for when, day in outline.days.items() if first <= when <= last for cited in day.ids}
            claims = (
                each for each, claim in outline.claims.items() if each in ids or claim.superseded_by in ids
            )
            self._happenings = {month: self._activity.between(month.start, month.end + 7 * DAY, claims)}
        return self._happenings[month]

    @cached_property
    def _activity(self) -> Activity:
        return Activity(self._shelves.vault, self._shelves.contract, self._shelves.outline.workspace)

    def _summary(self, period: Period) -> Summary | None:
        vault = self._shelves.vault
        entry = vault.ledger.latest(Summary, summary_id(vault, self._shelves.outline.workspace, period))
        return entry.record if entry else None

    def _around(self, day: date, span: Span) -> Period:
        return Period.around(day, span, self._shelves.outline.zone)

    def _path(self, period: Period) -> str:
        name = f"{period.first_day:{_NAME_FORMATS[period.span]}}"
        return f"{self._shelves.folder}/Journal/{period.span.capitalize()}s/{name}.md"
