from datetime import timedelta

import pytest

from memvault import Query, Vault
from memvault.client.local import LocalBackend
from memvault.core.vault import opening
from memvault.core.vault.api import RUN_JOBS, RunJobsRequest
from memvault.core.vault.settings import load_settings
from memvault.domain.job import JobKind
from memvault.errors import Unauthenticated
from memvault.features.access.api import SIGN_IN, SignInRequest
from memvault.features.access.tokens import authenticate
from tests.support.vaults import opened

MINUTE = timedelta(minutes=1)


def texts(vault, question, **when):
    return [result.text for result in vault.recall(question, **when).results]


def ferry(vault, **when):
    return [text for text in texts(vault, "when does the ferry leave?", **when) if "ferry" in text]


def stamps_never_fall(vault):
    rows = opened(vault).store.database.execute("SELECT recorded_at FROM entries ORDER BY position")
    return (stamps := rows.fetchall()) == sorted(stamps)


@pytest.fixture
def vault(open_vault):
    return open_vault()


def test_with_no_policy_nothing_expires_and_a_leap_is_shown_and_leaves_no_trace(vault, clock):
    event = {"id": "1", "agent": "codex", "session": "one", "kind": "prompt", "text": "Otters hold hands."}
    vault.capture([event | {"time": clock.now.isoformat(), "workspace": vault.workspace}])
    vault.run_jobs()
    assert vault.recall("otters").results
    head = opened(vault).ledger.head()
    clock.advance(days=365)
    vault.run_jobs()
    assert vault.expire().workspaces == ()
    assert "leapt 365 days" in vault.clock().doubts[0]
    clock.advance(days=-365)
    assert (vault.clock().doubts, opened(vault).ledger.head()) == ((), head)


@pytest.mark.parametrize("leaps", [[365], [0.2], [365, 20_000]])
def test_after_a_leap_all_is_dated_and_recalled_by_the_true_time(vault, open_vault, clock, notes, leaps):
    def live_in(city):
        vault.remember(f"Ada lives in {city}.", subject="Ada", key="city", value=city)

    live_in("Oslo")
    vault.import_paths(notes.write("ferry.md", "The ferry leaves at nine."))
    left = clock.now
    for days in leaps:
        clock.advance(days=days)
        live_in("Paris")
        clock.advance(minutes=1)
        live_in("Bergen")
    vault.import_paths(notes.write("ferry.md", "The ferry leaves at noon."))
    vault.remember("The lighthouse opens to visitors.", valid_from="2200-01-01")
    clock.now = back = left + 10 * MINUTE

    for each in (vault, open_vault()):
        assert ferry(each) == ["The ferry leaves at noon."]
        assert [result.claim.value for result in each.query(Query.select(subject="Ada")).results] == [
            "Bergen"
        ]
        assert "lighthouse" not in str(texts(each, "lighthouse visitors"))
    clock.advance(days=2)
    vault.remember("Otters hold hands.")
    note = vault.recall("otters").results[0]
    assert (note.valid_from, note.recorded_at) == (clock.now, clock.now)
    assert note.text not in texts(vault, "otters", known_at=clock.now - MINUTE)
    assert ferry(vault, known_at=back - MINUTE) == ["The ferry leaves at nine."]
    assert (vault.clock().doubts, stamps_never_fall(vault), vault.verify().damage) == ((), True, ())


def test_an_export_keeps_the_true_time(vault, clock, tmp_path):
    vault.remember("Badgers dig setts.")
    clock.advance(days=365)
    vault.remember("Otters hold hands.")
    clock.advance(days=-364)
    vault.export(tmp_path / "export")
    with Vault(backend=LocalBackend(opening.open_vault(load_settings(tmp_path / "other"), clock))) as other:
        other.load_export(tmp_path / "export")
        clock.advance(days=1)
        other.remember("Herons stand still.")
        assert other.recall("herons").results[0].valid_from == clock.now
        assert "Otters hold hands." in texts(other, "otters")


def test_after_a_leap_the_journal_is_todays_and_a_temporary_fact_keeps_its_term(
    extracting, extractor, notes, clock
):
    def run_jobs():
        extracting.backend.call(RUN_JOBS, RunJobsRequest(kinds=tuple(set(JobKind) - {JobKind.SUMMARISE})))

    def extract(name, city):
        said = extractor.knows(f"{name} is working from {city}.", name, "location", city, temporary=True)
        extracting.import_paths(notes.write(f"{name}.md", said), extract=True)
        run_jobs()

    def statuses():
        run_jobs()
        return [result.status for result in extracting.query(Query.select(key="location")).results]

    extract("Ana", "Lisbon")
    clock.advance(days=365)
    extract("Bo", "Oslo")
    assert sorted(statuses()) == ["fresh", "stale"]
    clock.advance(days=-364)
    assert statuses() == ["fresh", "fresh"]
    extracting.remember("Otters hold hands.")
    assert "Otters" in extracting.journal(date=clock.now.date(), zone="UTC").model_dump_json()
    clock.advance(days=8)
    assert statuses() == ["stale", "stale"]
    assert extracting.verify().damage == ()


def test_a_clock_that_is_set_back_among_the_entries_redates_none(vault, clock):
    for day in range(6):
        vault.remember(f"The otter count of day {day} is in.")
        last = clock.now
        clock.advance(days=1)
    clock.advance(days=-5, hours=3)
    assert max(result.valid_from for result in vault.recall("otter count").results) == last
    assert "behind" in vault.clock().doubts[0]


def test_a_vault_that_began_under_a_wrong_clock_takes_the_owners_word(vault, clock):
    vault.remember("Otters hold hands.")
    clock.advance(days=-365)
    assert vault.clock(confirm=True).doubts == ()
    (note,) = vault.recall("otters").results
    assert abs(note.valid_from - clock.now) < MINUTE
    assert stamps_never_fall(vault)


@pytest.mark.parametrize(
    ("once", "age", "back"), [(False, 29 * 1440, 20 * 1440), (False, 31 * 1440, 2 * 1440), (True, 14, 10)]
)
def test_a_clock_set_back_lengthens_no_sign_in(vault, clock, once, age, back):
    secret = vault.backend.call(SIGN_IN, SignInRequest(once=once)).secret
    clock.advance(minutes=age)
    vault.list_tokens()
    clock.advance(minutes=-back)
    with pytest.raises(Unauthenticated):
        authenticate(opened(vault), secret)
    again = vault.backend.call(SIGN_IN, SignInRequest(once=once)).secret
    clock.advance(minutes=5)
    assert authenticate(opened(vault), again)


def test_a_sign_in_from_a_leap_does_not_outlast_it(vault, clock):
    clock.advance(days=365)
    secret = vault.backend.call(SIGN_IN, SignInRequest(once=False)).secret
    assert authenticate(opened(vault), secret)
    clock.advance(days=-365)
    with pytest.raises(Unauthenticated):
        authenticate(opened(vault), secret)
