"""What a server does with whatever a worker may say, on a clock that the test moves."""

import base64
import errno
import json
from contextlib import contextmanager

import pytest

from memvault import Query
from memvault.core.vault import jobs
from memvault.core.vault.api import Failure, Fault
from memvault.core.vault.operations import OPERATIONS
from memvault.core.vault.provider import hold_off
from memvault.core.vault.roster import roster_of
from memvault.core.vault.settings import load_settings
from memvault.domain.contract import Right
from memvault.domain.job import ATTEMPTS_MAX, HOLD_MAX, JobKind, Lane
from memvault.domain.memory import Vectors
from memvault.errors import InvalidInput, Unavailable
from memvault.features.workers import api as workers
from memvault.models.providers.base import ProviderOutage
from tests.features.workers.by_hand import ByHand
from tests.support.servers import eventually
from tests.support.vaults import ledger_length, opened, values

PNPM = "The shop uses pnpm as its package manager."
THREE = "Bees swarm in May.\n\nThe invoice is due on Friday.\n\nGranite is an igneous rock."


@contextmanager
def left_undone(vault, kind):
    opened(vault).store.jobs.set_paused(kind, True)
    yield
    opened(vault).store.jobs.set_paused(kind, False)


@pytest.fixture
def unembedded(shared_vault, notes):
    with left_undone(shared_vault, JobKind.EMBED):
        shared_vault.import_paths(notes.write("a.md", THREE))
    return shared_vault


@pytest.fixture
def unextracted(extracting, extractor, notes):
    with left_undone(extracting, JobKind.EXTRACT):
        said = extractor.knows(PNPM, "shop", "package_manager", "pnpm")
        extracting.import_paths(notes.write("a.md", said), extract=True)
        extracting.import_paths(notes.write("b.md", "Bees swarm in May."), extract=True)
    return extracting


def vectors(vault):
    return list(opened(vault).ledger.everywhere(Vectors))


def job_notes(vault):
    return [(group.state, group.note) for group in vault.status().jobs]


def changed(result, **changes):
    whole = json.loads(result)
    return json.dumps(whole | {name: change(whole[name]) for name, change in changes.items()})


def test_a_result_that_comes_twice_is_committed_once(unembedded):
    worker = ByHand(unembedded, "one")
    lease = worker.lease()
    assert [worker.finish(lease), worker.finish(lease), worker.lease()] == [True, False, None]
    assert (len(vectors(unembedded)), job_notes(unembedded)) == (3, [])


def test_a_lease_lasts_while_it_is_renewed_and_a_late_result_is_refused(unembedded, clock):
    slow, quick = ByHand(unembedded, "slow"), ByHand(unembedded, "quick")
    lease = slow.lease()
    for _ in range(3):
        clock.advance(seconds=20)
        slow.beat(lease)
        assert quick.lease() is None
    clock.advance(seconds=31)
    again = quick.lease()
    assert [slow.finish(lease), slow.finish(again), quick.finish(again)] == [False, False, True]
    assert len(vectors(unembedded)) == 3


def test_a_worker_that_hangs_cannot_keep_its_job(unembedded, clock):
    hanging = ByHand(unembedded, "hanging")
    lease = hanging.lease()
    for _ in range(int(HOLD_MAX.total_seconds()) // 25 + 2):
        clock.advance(seconds=25)
        hanging.beat(lease)
    assert ByHand(unembedded, "other").lease().job == lease.job


def test_the_servers_own_slow_job_keeps_its_lease(open_vault, clock, notes, monkeypatch):
    monkeypatch.setenv("MEMVAULT_WORKERS__LEASE_SECONDS", "1")
    vault, embed = open_vault(), jobs._preparers()[JobKind.EMBED]

    def slowly(opened_vault, job):
        clock.advance(seconds=5)
        eventually(lambda: job_notes(vault) == [("running", None)])
        return embed(opened_vault, job)

    monkeypatch.setitem(jobs._preparers(), JobKind.EMBED, slowly)
    assert vault.import_paths(notes.write("a.md", THREE)).notices == ()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda result: result[:-9],
        lambda result: "",
        lambda result: '{"verifications": []}',
        lambda result: changed(result, windows=lambda each: each[1:]),
        lambda result: changed(result, windows=lambda each: each[1:] + each[:1]),
        lambda result: changed(result, windows=lambda each: [*each[:2], []]),
        lambda result: changed(result, windows=lambda each: [*each[:2], ["AQID"]]),
        lambda result: changed(result, windows=lambda each: [*each[:2], ["A" * 512]]),
    ],
    ids=["cut", "empty", "another kind", "too few", "out of order", "no window", "too short", "zeros"],
)
def test_wrong_vectors_are_refused_and_another_runner_does_the_job(unembedded, clock, spoil):
    worker = ByHand(unembedded, "broken")
    lease = worker.lease()
    assert not worker.finish(lease, spoil(worker.compute(lease)))
    assert (vectors(unembedded), "a worker's result" in job_notes(unembedded)[0][1]) == ([], True)

    clock.advance(seconds=3)
    assert worker.lease() is None
    assert "rests from embed" in unembedded.list_workers().workers[0].notices[0]
    assert (unembedded.run_jobs().notices, len(vectors(unembedded))) == ((), 3)


def test_a_job_that_keeps_failing_ends_as_a_dead_letter_that_can_be_retried(unembedded, clock):
    worker, attempts = ByHand(unembedded, "one"), 0
    while lease := worker.lease():
        attempts += 1
        worker.finish(lease, Failure(fault=Fault.JOB, cause="MemoryError at tasks.py:1"))
        clock.advance(minutes=5)
    assert (attempts, job_notes(unembedded)) == (ATTEMPTS_MAX, [("dead", "MemoryError at tasks.py:1")])
    clock.advance(minutes=5)
    assert (unembedded.run_jobs(retry=True).notices, len(vectors(unembedded))) == ((), 3)


def test_one_workers_missing_login_holds_up_nobody_else(unextracted):
    worker = ByHand(unextracted, "logged out")
    lease = worker.lease(Lane.PROVIDER)
    worker.reserve(lease)
    worker.finish(lease, Failure(fault=Fault.WORKER, cause="Codex has no login."))
    assert (unextracted.provider_status().outage, unextracted.provider_status().usage) == (None, ())
    assert worker.lease(Lane.PROVIDER) is None
    assert ByHand(unextracted, "other").lease(Lane.PROVIDER).job == lease.job


@pytest.mark.parametrize(
    "overtake",
    [
        lambda vault, notes: vault.forget("a.md", confirm="a.md"),
        lambda vault, notes: vault.classify("a.md", sensitivity="restricted"),
        lambda vault, notes: vault.import_paths(notes.write("a.md", "The shop has closed."), extract=False),
    ],
    ids=["purged", "restricted", "edited"],
)
@pytest.mark.parametrize("when", ["before the call", "after the call"])
def test_what_changes_under_a_lease_is_neither_sent_nor_committed(unextracted, notes, overtake, when):
    worker = ByHand(unextracted, "one", embedder=None)
    lease = worker.lease(Lane.PROVIDER)
    result = worker.compute(lease)
    overtake(unextracted, notes)
    before = ledger_length(unextracted)
    if when == "before the call":
        with pytest.raises(Unavailable, match="changed"):
            worker.reserve(lease)
    worker.finish(lease, result)
    assert "pnpm" in result
    assert ledger_length(unextracted) == before
    assert "pnpm" not in worker.lease(Lane.PROVIDER).task


def test_a_quote_that_is_not_in_the_passage_makes_no_claim(unextracted, clock):
    worker = ByHand(unextracted, "one")
    lease = worker.lease(Lane.PROVIDER)
    invented = {"quote": "The shop uses yarn.", "value": "yarn"}
    result = changed(worker.compute(lease), claims=lambda c: [*c, c[0] | invented, c[0] | {"excerpt": 9}])
    assert worker.finish(lease, result)
    verifying = worker.lease()
    assert "yarn" not in verifying.task
    assert worker.finish(verifying)
    assert values(unextracted.query(Query.select())) == ["pnpm"]


def test_a_verification_that_skips_the_rules_admits_nothing(extracting, extractor, notes):
    denial = "The shop does not use yarn."
    extractor.knows(denial, "shop", "package_manager", "yarn", statement="The shop uses yarn.")
    with left_undone(extracting, JobKind.VERIFY):
        extracting.import_paths(notes.write("a.md", denial), extract=True)
    worker = ByHand(extracting, "one")
    lease = worker.lease()
    lenient = changed(
        worker.compute(lease), verifications=lambda v: [v[0] | {"support": 1, "mismatches": []}]
    )
    assert not worker.finish(lease, lenient)
    assert values(extracting.query(Query.select())) == []


def say(vault, number, text):
    about = {"workspace": "default", "session": "s", "agent": "codex", "time": "2026-04-05"}
    events = [{"id": f"{number}", "kind": "prompt", "text": text}, {"id": f"{number}-end", "kind": "end"}]
    vault.capture([about | event for event in events])


def leased(worker, kind):
    while (lease := worker.lease()).kind is not kind:
        assert worker.finish(lease)
    return lease


def test_two_workers_distil_a_growing_session_once_and_only_its_own_sentences(shared_vault, clock):
    first, second = "We decided to deploy on Mondays.", "We agreed to round discounts down."
    one, two, broken = (ByHand(shared_vault, name) for name in ("one", "two", "broken"))
    say(shared_vault, 1, first)
    lease = leased(broken, JobKind.DISTIL)
    half = {"turn": "prompt", "start": 14, "end": len(first), "label": "decision", "weight": 1, "sureness": 1}
    forged = {"marks": [half], "vectors": [base64.b64encode(b"\1" * 384).decode()]}
    assert not broken.finish(lease, json.dumps({"exchanges": [forged]}))
    clock.advance(seconds=3)
    earlier = leased(one, JobKind.DISTIL)
    say(shared_vault, 2, second)
    later = leased(two, JobKind.DISTIL)
    assert [one.finish(earlier), two.finish(later)] == [True, True]
    clock.advance(minutes=1)
    shared_vault.run_jobs()
    assert sorted(values(shared_vault.query(Query.select()))) == [second, first]


def test_calls_in_flight_count_against_the_budget(unextracted):
    one, two = ByHand(unextracted, "one"), ByHand(unextracted, "two")
    first, second = one.lease(Lane.PROVIDER), two.lease(Lane.PROVIDER)
    one.reserve(first, 3000)
    with pytest.raises(ProviderOutage, match="budget"):
        two.reserve(second, 3000)
    assert [state for state, note in job_notes(unextracted) if note and "budget" in note] == ["postponed"]

    for _ in range(2):
        one.api.call(workers.SETTLE, workers.SettleRequest(lease=first.id, input_tokens=70, output_tokens=7))
    (usage,) = unextracted.provider_status().usage
    assert (usage.purpose, usage.calls, usage.input_tokens, usage.output_tokens) == ("extract", 1, 70, 7)


def test_a_pause_stops_a_job_that_is_already_leased(unextracted):
    worker = ByHand(unextracted, "one")
    lease = worker.lease(Lane.PROVIDER)
    unextracted.pause_provider()
    with pytest.raises(ProviderOutage, match="paused"):
        worker.reserve(lease)
    assert worker.lease(Lane.PROVIDER) is None


def test_a_claim_that_has_become_restricted_is_not_put_to_the_provider(extracting, extractor, notes, clock):
    german = "Das Büro ist am Freitag geschlossen, weil wir nicht da sind."
    with left_undone(extracting, JobKind.VERIFY_BY_PROVIDER):
        said = extractor.knows(german, "Büro", "closed", "Freitag")
        extracting.import_paths(notes.write("a.md", said), extract=True)
    worker = ByHand(extracting, "one")
    before = worker.lease(Lane.PROVIDER)
    extracting.classify("a.md", sensitivity="restricted")
    with pytest.raises(Unavailable, match="changed"):
        worker.reserve(before)
    after = worker.lease(Lane.PROVIDER)
    asks = [json.loads(lease.task)["questions"][0]["ask_provider"] for lease in (before, after)]
    assert asks == [True, False]


@pytest.mark.parametrize(
    ("profile", "lane", "notice"),
    [
        ({"version": "0.0.1"}, Lane.LOCAL, "the server runs memvault"),
        ({"embedder": "another"}, Lane.LOCAL, "the server's embedder"),
        ({"provider": "openai scripted http://127.0.0.1:1/v1"}, Lane.PROVIDER, "must be the server's"),
        ({"provider": None}, Lane.PROVIDER, "must be the server's"),
    ],
)
def test_a_worker_that_differs_from_the_server_is_told_so_and_gets_no_such_job(
    unextracted, notes, profile, lane, notice
):
    with left_undone(unextracted, JobKind.EMBED):
        unextracted.import_paths(notes.write("c.md", THREE))
    odd = ByHand(unextracted, "odd", **profile)
    assert (odd.lease(lane), notice in odd.beat().notices[0]) == (None, True)
    assert ByHand(unextracted, "alike").lease(lane)


def test_one_deaf_worker_does_not_make_the_server_compete_with_a_busy_one(unembedded, clock):
    roster, busy = roster_of(opened(unembedded)), ByHand(unembedded, "busy")
    ByHand(unembedded, "deaf").beat()
    lease = busy.lease()
    assert roster.call([JobKind.EMBED]) == [Lane.LOCAL]
    clock.advance(seconds=10)
    assert JobKind.EMBED in roster.covered()
    busy.finish(lease)
    assert JobKind.EMBED not in roster.covered()


def test_a_call_made_while_a_job_is_prepared_is_answered_by_its_lease(unembedded, clock, monkeypatch):
    roster, embed = roster_of(opened(unembedded)), jobs._preparers()[JobKind.EMBED]
    monkeypatch.setitem(
        jobs._preparers(), JobKind.EMBED, lambda *job: roster.call([JobKind.EMBED]) and embed(*job)
    )
    worker = ByHand(unembedded, "one")
    lease = worker.lease()
    clock.advance(seconds=10)
    worker.finish(lease)
    assert JobKind.EMBED in roster.covered()


def test_a_clock_that_is_set_back_keeps_no_silent_worker(unembedded, clock):
    roster = roster_of(opened(unembedded))
    ByHand(unembedded, "silent").beat()
    clock.advance(days=-30)
    assert JobKind.EMBED in roster.covered()
    clock.advance(seconds=31)
    assert roster.covered() == set()


def test_a_clock_that_is_set_back_ends_the_hold_on_the_provider(extracting, clock):
    hold_off(opened(extracting), ProviderOutage("it is down"))
    assert extracting.provider_status().outage
    clock.advance(days=-30)
    assert extracting.provider_status().outage is None


def test_a_job_that_meets_a_full_disk_says_so_and_waits(unembedded, monkeypatch):
    def out_of_space(vault, job):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setitem(jobs._preparers(), JobKind.EMBED, out_of_space)
    unembedded.run_jobs()
    assert job_notes(unembedded) == [("postponed", "the disk is full")]


def test_remember_waits_for_no_worker(shared_vault):
    ByHand(shared_vault, "silent").beat()
    assert shared_vault.remember("The spare key is in the shed.").notices == ()
    assert len(vectors(shared_vault)) == 1


def test_a_workers_token_reaches_only_the_work_routes(server, cli):
    remote = {"MEMVAULT_URL": server.url, "MEMVAULT_TOKEN": server.token}
    token = cli("token", "create", "worker", "--worker", env=remote).stdout.strip()
    paths = server.http.get("/openapi.json").json()["paths"]
    routes = [("POST", "/mcp"), *((method, path) for path, methods in paths.items() for method in methods)]
    reached = {
        path for method, path in routes if server.request(method, path, token=token).status_code != 403
    }
    working = {operation.path for operation in OPERATIONS if operation.right is Right.WORK}
    assert reached - {"/health", "/ready", "/metrics"} == working
    assert {path.rpartition("/")[0] for path in working} == {"/v1/work"}

    wider = server.request("POST", "/v1/tokens/create", json={"name": "wider", "worker": True, "write": True})
    assert "no other right" in wider.json()["error"]["message"]


@pytest.mark.parametrize("url", ["amqp://127.0.0.1", "127.0.0.1:6379", "redis://:canary@127.0.0.1"])
def test_a_wrong_broker_url_is_named_and_not_repeated(url, monkeypatch):
    monkeypatch.setenv("MEMVAULT_WORKERS__BROKER_URL", url)
    with pytest.raises(InvalidInput, match=r"workers\.broker_url") as refusal:
        load_settings()
    assert "canary" not in str(refusal.value)
