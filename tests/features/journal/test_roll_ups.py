import json
from datetime import date, timedelta

import pytest

from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.domain.contract import Caller, Contract, Right
from memvault.domain.job import JobKind
from memvault.errors import Forbidden, InvalidInput
from memvault.features.journal.periods import Period, Span, zone_named
from memvault.features.journal.summaries import PERIODS_BACK, schedule_summaries
from memvault.store.jobs import JobFilter
from tests.support.extraction import provider_environment
from tests.support.scripted_model import Failure, scripted_model
from tests.support.vaults import ledger_length, opened

SUNDAY = "2026-04-05"


def event(name, kind, time=f"{SUNDAY}T09:00Z", **more):
    base = {"workspace": "default", "session": "one", "agent": "codex", "directory": "/shop"}
    return base | {"id": name, "kind": kind, "time": time} | more


def lines(reply):
    return {section.heading.value: [line.text for line in section.lines] for section in reply.sections}


def decide(vault, value, **more):
    claim = {"subject": "shop", "key": "package_manager", "value": value, "type": "decision"}
    return vault.remember(f"We use {value}.", **claim | more).id


def reader(vault, workspace="default"):
    contract = Contract(
        rights=(Right.READ,), workspaces=(workspace,), max_sensitivity="medium", domains=["professional"]
    )
    return Vault(backend=LocalBackend(opened(vault), Caller("reader", contract)))


@pytest.fixture
def writer(loaded_models, monkeypatch):
    """A provider that sums each line up in a sentence of its own."""

    def echo(request):
        sent = json.loads(request.data)["memories"]
        return {"statements": [{"cites": [line["index"]], "text": f"So: {line['text']}"} for line in sent]}

    with scripted_model(echo) as model:
        for name, value in provider_environment(model).items():
            monkeypatch.setenv(name, value)
        yield model


@pytest.fixture
def summarising(writer, open_vault):
    return open_vault()


def test_a_day_lists_sessions_claims_notes_and_imports_with_their_ids(shared_vault, notes, clock):
    vault = shared_vault
    vault.capture(
        [
            event("1", "prompt", text="Fix the checkout page"),
            event("2", "file_change", files=["/shop/cart.py"]),
            event("3", "file_change", files=["/shop/cart.py"]),
            event("4", "tool", tool="Bash", command="pytest", text="FAILED test_cart.py"),
            event("5", "tool", tool="Bash", command='git commit -am "Don\'t round twice"', text="[main 1]"),
        ]
    )
    npm = decide(vault, "npm")
    clock.advance(hours=1)
    pnpm = decide(vault, "pnpm")
    vault.inject("Ask Ana about the invoices.")
    notes.write("ops.md", "Deploys are frozen on Fridays.")
    vault.import_paths(notes)
    length = ledger_length(vault)
    reply = vault.journal(zone="UTC")
    assert lines(reply) == {
        "sessions": ["codex: Fix the checkout page"],
        "decisions": ["We use npm. (since superseded)", "We use pnpm."],
        "superseded": ["We use npm. → We use pnpm."],
        "commits": ["Don't round twice"],
        "files": ["cart.py (2 times)"],
        "errors": ["pytest: FAILED test_cart.py"],
        "notes": ["Ask Ana about the invoices."],
        "imports": ["notes/ops.md"],
    }
    cites = {section.heading: section.lines[0].cites for section in reply.sections}
    assert cites["superseded"] == (npm, pnpm)
    assert vault.working_open(*cites["errors"]).text == "FAILED test_cart.py"
    assert (vault.journal(zone="UTC"), ledger_length(vault)) == (reply, length)
    assert lines(vault.journal("month", zone="UTC")) == lines(reply)
    assert [section.left_out for section in vault.journal(zone="UTC", limit=1).sections[:2]] == [0, 1]


def test_a_late_event_belongs_to_its_own_day_in_the_callers_zone(shared_vault):
    shared_vault.capture([event("1", "prompt", "2026-03-31T23:30-07:00", text="Ship the release")])
    days = {
        (zone, day)
        for zone in ("America/Los_Angeles", "-07:00", "UTC")
        for day in ("2026-03-31", "2026-04-01", SUNDAY)
        if shared_vault.journal(date=day, zone=zone).sections
    }
    assert days == {("America/Los_Angeles", "2026-03-31"), ("-07:00", "2026-03-31"), ("UTC", "2026-04-01")}


def test_periods_follow_the_calendar_and_summer_time():
    paris = zone_named("Europe/Paris")
    day, week, month = (Period.around(date(2026, 3, 29), span, paris) for span in Span)
    assert day.end - day.start == timedelta(hours=23)
    assert (week.first_day, week.last_day) == (date(2026, 3, 23), date(2026, 3, 29))
    assert (month.previous.last_day, month.last_day) == (date(2026, 2, 28), date(2026, 3, 31))


def test_a_caller_is_shown_only_what_its_contract_allows(open_vault, monkeypatch, notes, clock):
    decide(open_vault(), "npm")
    monkeypatch.setenv("MEMVAULT_DEFAULT_SENSITIVITY", "high")
    clock.advance(hours=1)
    vault = open_vault()
    decide(vault, "pnpm")
    vault.capture([event("1", "prompt", text="Plan the merger")])
    vault.inject("The merger is in May.")
    vault.import_paths(notes.write("merger.md", "It is in May."))
    assert len(vault.journal(zone="UTC").sections) == 5
    vault.remember("Otters hold hands.", sensitivity="low")
    # The decision for npm is withheld with the one that superseded it.
    assert lines(reader(vault).journal(zone="UTC")) == {"notes": ["Otters hold hands."]}
    with pytest.raises(Forbidden):
        reader(vault, "another").journal()


@pytest.mark.parametrize(
    "bad",
    [{"zone": "Mars/Olympus"}, {"zone": "../x"}, {"date": "soon"}, {"date": "9999-12-31"}, {"span": "y"}],
)
def test_bad_input_is_named(shared_vault, bad):
    with pytest.raises(InvalidInput, match=f"^{next(iter(bad))}:"):
        shared_vault.journal(**bad)


def test_nothing_is_queued_without_a_provider(shared_vault, clock):
    decide(shared_vault, "npm")
    schedule_summaries(opened(shared_vault), opened(shared_vault).store.workspace_id("default"), clock.now)
    clock.advance(days=1)
    assert not shared_vault.journal(date=SUNDAY, zone="UTC").summary_pending
    assert opened(shared_vault).store.jobs.counts(JobFilter((JobKind.SUMMARISE,))) == []


def test_each_period_is_summarised_once_when_it_is_over(summarising, writer, clock, monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    claim = decide(summarising, "npm")
    schedule_summaries(opened(summarising), opened(summarising).store.workspace_id("default"), clock.now)
    calls = []
    for days in (0, 1, 1, 30, 1):
        clock.advance(days=days)
        summarising.run_jobs()
        calls.append(len(writer.requests))
    assert calls == [0, 2, 2, 3, 3]
    for span in Span:
        (sentence,) = summarising.journal(span, date=SUNDAY).summary
        assert (sentence.text, sentence.cites) == ("So: We use npm.", (claim,))
    assert summarising.verify().ok


def test_reading_catches_up_and_a_late_arrival_is_worked_in(summarising, clock):
    decide(summarising, "npm")
    clock.advance(days=2)
    assert summarising.journal(date=SUNDAY, zone="UTC").summary_pending
    assert len(summarising.journal(date=SUNDAY, zone="UTC", wait=True).summary) == 1
    decide(summarising, "Redis", key="cache", said_at=f"{SUNDAY}T15:00Z")
    reply = summarising.journal(date=SUNDAY, zone="UTC", wait=True)
    assert (len(reply.summary), reply.summary_pending) == (2, False)


def test_a_summary_gives_away_nothing_restricted_guarded_or_retracted(summarising, writer, clock):
    npm = decide(summarising, "npm")
    decide(summarising, "Redis", key="cache", sensitivity="high")
    decide(summarising, "canary", key="codename", sensitivity="restricted")
    clock.advance(days=1)
    assert len(summarising.journal(date=SUNDAY, zone="UTC", wait=True).summary) == 2
    assert not any("canary" in request.data for request in writer.requests)
    assert reader(summarising).journal(date=SUNDAY, zone="UTC").summary == ()
    summarising.retract(npm)
    assert [line.text for line in summarising.journal(date=SUNDAY, zone="UTC").summary] == [
        "So: We use Redis."
    ]


def test_the_backlog_is_bounded(summarising, writer, clock):
    times = (clock.now - timedelta(days=days) for days in range(1, 120))
    summarising.capture([event(str(time), "gap", time.isoformat(), text="Lost") for time in times])
    summarising.journal(zone="UTC")
    summarising.run_jobs()
    assert len(writer.requests) == sum(PERIODS_BACK.values())


@pytest.mark.parametrize("reply", [Failure(503), {"statements": [{"cites": [7], "text": "Made up."}]}])
def test_a_failing_provider_costs_only_the_summary(summarising, writer, clock, reply):
    writer.reply = lambda request: reply
    decide(summarising, "npm")
    clock.advance(days=1)
    for _ in range(3):
        shown = summarising.journal(date=SUNDAY, zone="UTC", wait=True)
    assert (lines(shown), shown.summary, shown.summary_pending) == ({"decisions": ["We use npm."]}, (), True)
    assert [count.jobs for count in opened(summarising).store.jobs.counts()] == [1]
