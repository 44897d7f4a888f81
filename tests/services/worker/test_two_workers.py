"""A server, Redis and two worker processes. Each runner has its own key, so the model sees who calls.

The server's clock stands still, so no lease ends and no worker is given up on until a test moves it.
"""

import base64
import json
import secrets
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from memvault import Query, Vault
from memvault.core.vault.roster import roster_of
from memvault.core.vault.settings import load_settings
from memvault.domain.claim import Extracted
from memvault.domain.memory import Memory, Vectors
from memvault.features.workers.broker import WAKE_TASK, open_broker
from tests.support.documents import make_pdf
from tests.support.extraction import Extractor, provider_environment
from tests.support.scripted_model import Failure, ScriptedModel, scripted_model
from tests.support.servers import PATIENCE_SECONDS, Server, eventually, running_server
from tests.support.vaults import SetClock
from tests.support.workers import PASSWORD, Redis, WorkerProcess

NAMES = {"one", "two"}
LEASE_SECONDS = 3
PNPM = "The shop uses pnpm as its package manager."


@dataclass
class Stack:
    server: Server
    redis: Redis
    model: ScriptedModel
    workers: dict[str, WorkerProcess]

    def is_whole(self):
        """Both workers report, and no call to them is unanswered."""
        listed = self.server.request("GET", "/v1/workers").json()
        reporting = {worker["name"] for worker in listed["workers"] if not worker["notices"]}
        return reporting == NAMES and not self.is_being_called() and self._listeners() == len(NAMES)

    def is_being_called(self):
        return bool(roster_of(self.server.vault)._unanswered_since)

    def let_time_pass(self, reporting):
        """Half a lease: long enough to give up on a call, but not on a worker that reports."""
        now, roster = self.server.vault.clock.advance(seconds=LEASE_SECONDS / 2), roster_of(self.server.vault)
        eventually(lambda: {m.profile.name for m in roster.members() if m.seen_at == now} == reporting)

    def _listeners(self):
        return sum(client["cmd"] == "brpop" for client in self.redis.client.client_list())


@pytest.fixture(scope="module")
def running(embedder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    with ExitStack() as ending:
        model, redis = ending.enter_context(scripted_model()), Redis(folder)
        ending.callback(redis.kill)
        redis.start()
        shared = redis.environment | provider_environment(model)
        own = {"MEMVAULT_PROVIDER__API_KEY": "server", "MEMVAULT_WORKERS__LEASE_SECONDS": str(LEASE_SECONDS)}
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (shared | own | {"MEMVAULT_PAGES__ENABLED": "false"}).items():
                patch.setenv(name, value)
            server = ending.enter_context(running_server(folder / "server", clock=SetClock()))
        created = server.request("POST", "/v1/tokens/create", json={"name": "workers", "worker": True})
        (folder / "token").write_text(created.json()["token"])
        shared |= {
            "MEMVAULT_URL": server.url,
            "MEMVAULT_TOKEN_FILE": str(folder / "token"),
            "MEMVAULT_MODEL_CACHE": str(load_settings(folder).model_cache),
            "MEMVAULT_LOG_FORMAT": "json",
        }
        workers = {n: WorkerProcess(n, folder, shared | {"MEMVAULT_PROVIDER__API_KEY": n}) for n in NAMES}
        for worker in workers.values():
            ending.callback(worker.kill)
            worker.start()
        yield Stack(server, redis, model, workers)


@pytest.fixture
def stack(running):
    for worker in running.workers.values():
        if worker.process.poll() is not None:
            worker.start()
    eventually(lambda: all(worker.is_ready() for worker in running.workers.values()) and running.is_whole())
    running.model.reply = Extractor()
    running.model.requests.clear()
    return running


@pytest.fixture
def owner(stack):
    with Vault(url=stack.server.url, token=stack.server.token, workspace=secrets.token_hex(4)) as vault:
        yield vault


def caller(request):
    return request.headers["authorization"].removeprefix("Bearer ")


def callers(stack):
    return {caller(request) for request in stack.model.requests}


def crates(notes, count=40, name="crates.md"):
    return notes.write(name, "\n\n".join(f"Crate {n} of {name} holds quince jam." for n in range(count)))


def assert_all_done_once(stack, owner):
    eventually(lambda: not owner.status().jobs)
    vault = stack.server.vault
    workspace = vault.store.workspace_id(owner.workspace)
    once = Counter(entry.subject for entry in vault.ledger.current(Memory, workspace))
    assert once
    for kind in (Vectors, Extracted):
        written = (entry.subject for entry in vault.ledger.follow([kind], workspace))
        assert Counter(subject for subject in written if subject in once) == once
    assert owner.verify().ok


def test_two_workers_share_an_import_and_hold_no_vault(stack, owner, notes, entailer, cli):
    extractor, both_are_calling = stack.model.reply, threading.Barrier(2, timeout=PATIENCE_SECONDS)
    crates(notes, 31)
    said = extractor.knows(PNPM, "shop", "package_manager", "pnpm")
    (notes.path / "shop.pdf").write_bytes(make_pdf([said]))

    def reply(request):
        if len(stack.model.requests) <= 2:
            both_are_calling.wait()
        return extractor(request)

    stack.model.reply = reply
    assert owner.import_paths(notes, extract=True).notices == ()

    assert callers(stack) == NAMES
    assert [result.claim.value for result in owner.query(Query.select()).results] == ["pnpm"]
    assert_all_done_once(stack, owner)
    metrics = "".join(worker.get("/metrics").text for worker in stack.workers.values())
    for kind in ("read", "embed", "extract", "verify"):
        assert f'kind="{kind}",outcome="committed"' in metrics
    for worker in stack.workers.values():
        log = worker.log.read_text()
        assert not worker.home.exists()
        assert all(json.loads(line)["message"] for line in log.splitlines())
        assert [word for word in ("quince", "pnpm", PASSWORD) if word in log + metrics] == []
    remote = {"MEMVAULT_URL": stack.server.url, "MEMVAULT_TOKEN": stack.server.token}
    assert all(name in cli("worker", "list", env=remote).stdout for name in NAMES)


def test_a_message_is_json_names_only_a_lane_and_is_acknowledged_late(stack, owner, notes):
    held = []

    def reply(request):
        held.extend(json.loads(each)[0] for each in stack.redis.client.hvals("unacked"))
        return {"claims": []}

    stack.model.reply = reply
    owner.import_paths(crates(notes, 1), extract=True)

    assert {message["content-type"] for message in held} == {"application/json"}
    assert [["provider"], {}] in [json.loads(base64.b64decode(message["body"]))[:2] for message in held]
    assert [word for word in ("quince", owner.workspace) if word in json.dumps(held)] == []


def test_repeated_and_senseless_messages_double_nothing(stack, owner, notes):
    celery, extractor = open_broker(stack.server.vault.settings.workers), stack.model.reply

    def reply(request):
        for lane in ("provider", "provider", "local", "no such lane"):
            celery.send_task(WAKE_TASK, (lane,), task_id="same", queue="provider")
        return extractor(request)

    stack.model.reply = reply
    with celery:
        owner.import_paths(crates(notes), extract=True)

    assert len(extractor.seen) == len(set(extractor.seen)) == 40
    assert_all_done_once(stack, owner)


def test_a_flushed_redis_loses_nothing_and_workers_go_on(stack, owner, notes):
    stack.model.reply = lambda request: stack.redis.client.flushall() and {"claims": []}
    for name in ("first.md", "second.md"):
        owner.import_paths(crates(notes, name=name), extract=True)

    assert callers(stack) <= NAMES
    assert_all_done_once(stack, owner)


def test_a_pause_and_a_rate_limit_hold_every_worker(stack, owner, notes):
    owner.pause_provider()
    assert "paused" in owner.import_paths(crates(notes, 64), extract=True).notices[0]
    assert stack.model.requests == []

    stack.model.reply = lambda request: Failure(429, {"Retry-After": "600"})
    owner.pause_provider(paused=False)
    eventually(lambda: {group.state for group in owner.status().jobs} == {"postponed"})
    assert 0 < len(stack.model.requests) <= len(NAMES)
    assert "limiting the rate" in owner.provider_status().outage

    stack.model.reply = Extractor()
    owner.pause_provider(paused=False)
    assert_all_done_once(stack, owner)


def test_a_killed_workers_job_passes_to_the_other(stack, owner, notes):
    killed = []

    def reply(request):
        if not killed:
            killed.append(caller(request))
            stack.workers[killed[0]].kill()
        return {"claims": []}

    stack.model.reply = reply
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(owner.import_paths, crates(notes, 1), extract=True)
        eventually(lambda: killed and stack.workers[killed[0]].process.poll() is not None)
        survivors = NAMES - set(killed)
        for _ in range(2):
            eventually(lambda: not stack.is_being_called())
            stack.let_time_pass(survivors)
        assert importing.result().notices == ()

    assert [caller(request) for request in stack.model.requests] == [*killed, *survivors]
    assert_all_done_once(stack, owner)


def test_with_redis_dead_the_server_does_the_work_until_it_is_back(stack, owner, notes):
    stack.redis.kill()
    try:
        assert owner.remember("The spare key is in the shed.").notices == ()
        assert owner.recall("where is the spare key?").notices == ()
        assert owner.import_paths(crates(notes, 3), extract=True).notices == ()
        assert (owner.recall("quince jam").notices, callers(stack)) == ((), {"server"})
        assert all("not connected to Redis" in worker.notices[0] for worker in owner.list_workers().workers)
        eventually(lambda: not any(worker.is_ready() for worker in stack.workers.values()))
    finally:
        stack.redis.start()
    eventually(stack.is_whole)
    owner.import_paths(crates(notes, 3, "later.md"), extract=True)
    assert caller(stack.model.requests[-1]) in NAMES


def test_when_no_call_is_answered_the_server_does_the_work(stack, owner, notes):
    stack.redis.client.execute_command("ACL", "SETUSER", "default", "-lpush")
    try:
        with ThreadPoolExecutor() as pool:
            importing = pool.submit(owner.import_paths, crates(notes, 3), extract=True)
            eventually(lambda: stack.let_time_pass(NAMES) or importing.done())
        assert (importing.result().notices, callers(stack)) == ((), {"server"})
        assert "No worker answers" in owner.list_workers().notices[0]
    finally:
        stack.redis.client.execute_command("ACL", "SETUSER", "default", "+lpush")
    eventually(stack.is_whole)
    assert_all_done_once(stack, owner)


def test_stopped_workers_finish_their_jobs_and_the_server_takes_over(stack, owner, notes):
    def reply(request):
        if len(stack.model.requests) == 1:
            for worker in stack.workers.values():
                worker.process.terminate()
            eventually(lambda: any(worker.process.poll() is not None for worker in stack.workers.values()))
        return {"claims": []}

    stack.model.reply = reply
    assert owner.import_paths(crates(notes, 1), extract=True).notices == ()

    assert [worker.process.wait(PATIENCE_SECONDS) for worker in stack.workers.values()] == [0, 0]
    assert (len(stack.model.requests), owner.list_workers().workers) == (1, ())
    assert owner.import_paths(crates(notes, 3, "later.md"), extract=True).notices == ()
    assert caller(stack.model.requests[-1]) == "server"
    assert_all_done_once(stack, owner)
