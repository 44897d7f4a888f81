"""Reading one period's journal, and the job that has the provider summarise it.

The job writes one summary, and queues itself again while any is lacking. No caller is there to say where days
begin, so it goes by the zone in which the owner last read the journal.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo

from memvault.core.vault.dispatch import handles
from memvault.core.vault.tasks import SummariseTask
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.domain.admission import Reason
from memvault.domain.classification import Sensitivity
from memvault.domain.clock import TICK, to_micros
from memvault.domain.contract import Caller, reading_up_to
from memvault.domain.entry import IdKind
from memvault.domain.forgetting import Purge
from memvault.domain.job import Job, JobKind, JobState, Priority
from memvault.domain.journal import Line, Section, Summary
from memvault.features.journal.activity import Activity
from memvault.features.journal.api import JOURNAL, JournalReply, JournalRequest
from memvault.features.journal.periods import (
    JournalItem,
    Period,
    Span,
    cited_in,
    digest_of,
    machine_zone,
    roll_up,
    zone_named,
)
from memvault.models.derivation import Purpose, Statements
from memvault.models.providers.base import BadReply, Prompt
from memvault.models.risks import risks_in
from memvault.store.jobs import JobFilter
from memvault.store.ledger import Write
from memvault.store.markers import Markers, set_summary_zone, stated_zone
from memvault.text.secrets.finding import mask_secrets

PROMPT_VERSION = "summary/2"
PERIODS_BACK = {Span.DAY: 14, Span.WEEK: 4, Span.MONTH: 2}
"""Bounds what a long absence, or years of imported history, can cost."""
SECTION_LINES_MAX = 15
TEXT_CHARS_MAX = 400
SENDABLE = reading_up_to(Sensitivity.HIGH)


SUMMARISING = Purpose(
    Statements,
    "They are the lines of one `period` of a work journal. Summarise what was worked on, decided, learned "
    "and left broken.",
    statements_max=5,
    chars_max=TEXT_CHARS_MAX,
)


@handles(JOURNAL)
def read_journal(vault: OpenVault, caller: Caller, request: JournalRequest) -> JournalReply:
    workspace = vault.store.workspace_id(request.workspace)
    now, zone = vault.ledger.now(), zone_named(request.zone)
    period = Period.around(request.date or now.astimezone(zone).date(), request.span, zone)
    activity = Activity(vault, caller.contract, workspace)
    items = activity.between(period.start, period.end)
    is_pending = False
    if vault.provider and vault.ledger.last_position(workspace):
        if caller.contract.is_owner:
            set_summary_zone(vault.store.markers, request.zone)
        is_pending = bool(items) and lacks_summary(vault, workspace, period)
        catch_up(vault, workspace)
    stored = vault.ledger.latest(Summary, summary_id(vault, workspace, period))
    return JournalReply(
        span=period.span,
        first_day=period.first_day,
        last_day=period.last_day,
        zone=request.zone,
        finished=period.end <= now,
        summary=shown_summary(stored.record, activity, items) if stored else (),
        summary_pending=is_pending,
        sections=roll_up(items, period, request.limit),
    )


def shown_summary(summary: Summary, activity: Activity, items: list[JournalItem]) -> tuple[Line, ...]:
    # A model may use a line without citing it, so the caller must be allowed all that it was shown.
    if not all(map(activity.can_see, summary.inputs)):
        return ()
    standing = {cited for each in items for cited in each.cites}
    return tuple(sentence for sentence in summary.sentences if standing.issuperset(sentence.cites))


def summarise(vault: OpenVault, job: Job) -> Work[Statements] | Commit:
    last_purge = vault.ledger.last_of_kind(Purge, job.workspace)
    if vault.provider is None:
        return nothing
    now, zone = vault.ledger.now(), summary_zone(vault.store.markers)
    periods, today = periods_in_reach(now, zone), Period.at(now, Span.DAY, zone)
    items = Activity(vault, SENDABLE, job.workspace).between(min(p.start for p in periods), today.end)
    lacking = list(_lacking(vault, job.workspace, periods, items))
    writer = f"{vault.provider.version} {PROMPT_VERSION}"

    def queue_next(write: Write) -> None:
        if len(lacking) > 1:
            vault.store.jobs.schedule(JobKind.SUMMARISE, job.workspace, [], Priority.BACKLOG)
        elif _has_unfinished_period(items, now, zone):
            _queue_for_midnight(vault, job.workspace, now)

    def commit(write: Write, reply: Statements) -> None:
        period, sections = lacking[0]
        is_unpurged = vault.ledger.last_of_kind(Purge, job.workspace) == last_purge
        if is_unpurged and any(_lacking(vault, job.workspace, [period], items)):
            summary = _summary(reply, sections, writer)
            write.append(summary_id(vault, job.workspace, period), summary, workspace=job.workspace)
        queue_next(write)

    return Work(SummariseTask(prompt=_prompt(*lacking[0])), commit) if lacking else queue_next


def _lacking(
    vault: OpenVault, workspace_id: str, periods: Sequence[Period], items: Sequence[JournalItem]
) -> Iterator[tuple[Period, tuple[Section, ...]]]:
    for period in periods:
        if sections := roll_up(items, period, SECTION_LINES_MAX):
            stored = vault.ledger.latest(Summary, summary_id(vault, workspace_id, period))
            if stored is None or stored.record.digest != digest_of(sections):
                yield period, sections


def _lines(sections: Sequence[Section]) -> list[tuple[str, Line]]:
    return [(section.heading, line) for section in sections for line in section.lines]


def _prompt(period: Period, sections: Sequence[Section]) -> Prompt:
    lines = [{"kind": heading, "text": line.text[:TEXT_CHARS_MAX]} for heading, line in _lines(sections)]
    return SUMMARISING.prompt(lines, period=f"{period.span} of {period.first_day}")


def _summary(reply: Statements, sections: Sequence[Section], writer: str) -> Summary:
    lines = [line for _, line in _lines(sections)]
    sentences = tuple(
        Line(
            text=mask_secrets(" ".join(statement.text.split())),
            cites=tuple(dict.fromkeys(cited for index in statement.cites for cited in lines[index].cites)),
        )
        for statement in SUMMARISING.usable(reply, len(lines)).statements
        if Reason.INSTRUCTS_AGENT not in risks_in(statement.text)
    )
    if reply.statements and not sentences:
        raise BadReply("no sentence of the provider's summary was usable")
    return Summary(sentences=sentences, inputs=cited_in(sections), digest=digest_of(sections), writer=writer)


def lacks_summary(vault: OpenVault, workspace_id: str, period: Period) -> bool:
    """Whether the job would write one for this period."""
    zone = summary_zone(vault.store.markers)
    period = Period(period.span, period.first_day, zone)
    if period not in periods_in_reach(vault.ledger.now(), zone):
        return False
    items = Activity(vault, SENDABLE, workspace_id).between(period.start, period.end)
    return any(_lacking(vault, workspace_id, [period], items))


def summary_id(vault: OpenVault, workspace_id: str, period: Period) -> str:
    return vault.store.id_for(IdKind.JOURNAL, workspace_id, period.span, period.first_day.isoformat())


def periods_in_reach(now: datetime, zone: tzinfo) -> list[Period]:
    """The finished ones, latest first."""
    periods = []
    for span, count in PERIODS_BACK.items():
        period = Period.at(now, span, zone)
        for _ in range(count):
            period = period.previous
            periods.append(period)
    return sorted(periods, key=lambda each: each.end, reverse=True)


def schedule_summaries(vault: OpenVault, workspace_id: str, now: datetime) -> None:
    """Have the job run once today is over. After a day's first call, this reads one marker."""
    if vault.provider is None:
        return
    markers, name = vault.store.markers, f"journal {workspace_id}"
    ahead = int(markers.get(name) or 0) - to_micros(now)
    if ahead <= 0 or ahead * TICK > timedelta(days=2):  # So far off, it was set during a leap of the clock.
        midnight = _queue_for_midnight(vault, workspace_id, now)
        markers.set(name, b"%d" % to_micros(midnight))


def catch_up(vault: OpenVault, workspace_id: str) -> None:
    """Have the job run now."""
    with vault.store.database.writing():
        if _job_states(vault, workspace_id) <= {JobState.SCHEDULED}:
            vault.store.jobs.schedule(JobKind.SUMMARISE, workspace_id, [], Priority.BACKLOG)
    vault.work_waiting.set()


def _has_unfinished_period(items: Sequence[JournalItem], now: datetime, zone: tzinfo) -> bool:
    earliest = min(Period.at(now, span, zone).start for span in Span)
    return any(each.time >= earliest for each in items)


def _queue_for_midnight(vault: OpenVault, workspace_id: str, now: datetime) -> datetime:
    """A job that is still to run will queue the next one itself."""
    midnight = Period.at(now, Span.DAY, summary_zone(vault.store.markers)).end
    if _job_states(vault, workspace_id) <= {JobState.RUNNING, JobState.DEAD}:
        vault.store.jobs.schedule(JobKind.SUMMARISE, workspace_id, [], Priority.BACKLOG, midnight)
    return midnight


def _job_states(vault: OpenVault, workspace_id: str) -> set[JobState]:
    return {count.state for count in vault.store.jobs.counts(JobFilter((JobKind.SUMMARISE,), workspace_id))}


def summary_zone(markers: Markers) -> tzinfo:
    """The zone in which the owner last read the journal, else this machine's."""
    with suppress(ValueError):  # The vault may have moved to a machine that lacks it.
        return zone_named(stated_zone(markers) or machine_zone())
    return UTC
