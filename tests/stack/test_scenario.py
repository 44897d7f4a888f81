"""One server's life, in order: each test starts from what the one before it left."""

import json
import re
import shutil
from contextlib import nullcontext
from pathlib import Path

import httpx2
import pytest
import redis
import yaml

from memvault.core.vault.api import PROJECTIONS
from memvault.domain.operation import Request
from memvault.errors import Unavailable
from memvault.store.migrations import FORMAT_VERSION
from tests.stack.client import DESTINATION
from tests.stack.downloads import CHECKOUT
from tests.stack.engine import run, until
from tests.stack.load import ANSWER, QUESTION, SESSION, Load
from tests.stack.server import PASSPHRASE, SERVICES, files_holding
from tests.support.browser import Tab, chromium
from tests.support.documents import make_docx, make_pdf

CANARY, DECOY = "zqxcanary", "zqxdecoy"
OURS = ("api", "worker", "graphd", "web", "backup")
STORES = ("hindsight", "neo4j", "redis")


@pytest.fixture(scope="module")
def load(server, client):
    return Load(server, client)


def test_compose_and_its_variables_alone_deploy_the_stack(server):
    server.install()
    variables = server.set_up(server.checkout / "deploy/bootstrap").stdout
    assert not server.containers()

    server.deploy_as_portainer_would(variables)

    server.wait_until_healthy()
    ports = {"web": 4310, "api": 8765, "control_plane": 9999}
    assert json.loads(server.stack("status").stdout) == {"locked": False, "running": True, "ports": ports}


def test_the_containers_are_confined(server):
    containers = server.containers()
    secrets = [path.read_text().strip() for path in (server.volume / "secrets").iterdir()]
    assert sorted(containers) == sorted(SERVICES)
    for name, container in containers.items():
        limits, mounts = container["HostConfig"], container["Mounts"]
        process = Path(f"/proc/{container['State']['Pid']}/status").read_text()
        assert "Uid:\t1500\t" in process
        assert f"CapBnd:\t{'0' * 16}" in process
        assert limits["Memory"] == limits["MemorySwap"] > 0
        assert limits["ReadonlyRootfs"] or name not in OURS
        assert {port["HostIp"] for ports in limits["PortBindings"].values() for port in ports} <= {
            "127.0.0.1"
        }
        writable = {mount["Source"] for mount in mounts if mount["RW"] and mount["Type"] != "tmpfs"}
        elsewhere = {source for source in writable if not source.startswith(f"{server.volume}/")}
        assert elsewhere <= {server.variables["STACK_BACKUPS"]}
    for name in ("neo4j", "redis", "graphd"):
        assert list(containers[name]["NetworkSettings"]["Networks"]) == ["from-portainer_inside"]
    shown = json.dumps(containers) + run("ps", "-eww", "-o", "args").stdout + str(server.logs())
    shown += "".join(map(server.environments, OURS))
    assert not [secret for secret in secrets if secret in shown]


def test_the_stores_ask_for_their_secrets(server):
    banks = httpx2.get(f"http://{server.address('hindsight')}:8888/v1/default/banks", trust_env=False)
    assert banks.status_code == 401
    host, port = server.stack("redis-address").stdout.split(":")  # As another machine's worker reaches it.
    with pytest.raises(redis.AuthenticationError), redis.Redis(host, int(port)) as broker:
        broker.ping()


def test_prometheus_can_scrape_what_its_configuration_names(server):
    jobs = yaml.safe_load((CHECKOUT / "deploy/monitoring/prometheus.yml").read_text())["scrape_configs"]
    targets = [each["targets"][0] for job in jobs for each in job.get("static_configs", ())]
    targets += [
        f"{each['names'][0]}:{each['port']}" for job in jobs for each in job.get("dns_sd_configs", ())
    ]
    assert sorted(target.partition(":")[0] for target in targets) == sorted(OURS)
    for target in targets:
        request = f"GET /metrics HTTP/1.0\\r\\nHost: {target}\\r\\n\\r\\n"
        scrape = f"exec 3<>/dev/tcp/{target.replace(':', '/')} && printf '{request}' >&3 && cat <&3"
        assert "# HELP" in server.inside("redis", scrape), target


def test_a_client_connects_imports_captures_and_recalls(server, client):
    plan = client.json("connect", DESTINATION, "--ssh-config", client.ssh_config, "--no-start", "--yes")
    assert plan["ports"]["api"] != 8765  # Here, the server's own ports are taken.
    client.open_tunnel()
    notes = shutil.copytree(CHECKOUT / "examples/notes", client.folder / "notes")
    (notes / "lease.pdf").write_bytes(make_pdf(["The warehouse lease ends in October."]))
    (notes / "audit.docx").write_bytes(make_docx("The auditors visit in March."))
    (notes / f"{CANARY}.md").write_text(f"The alarm code is kept by [[Warden {CANARY}]] in the cellar.\n")
    until(client.is_served)

    client("import", notes, "--yes")
    client.capture_turn("first", "turn-1", "We decided to keep the invoices in Postgres.")

    assert top_citation(client, QUESTION) == ("notes/ops/deploy.md", ANSWER)
    assert top_citation(client, "when does the warehouse lease end?")[0] == "notes/lease.pdf"
    assert top_citation(client, "when do the auditors visit?")[0] == "notes/audit.docx"
    until(lambda: client.recalls("where are invoices kept?", "invoices in Postgres"))
    assert not (client.home / "vault").exists()
    until(lambda: sum(worker["committed"] for worker in client.json("worker", "list")["workers"]))
    assert server.logs()["worker"].count("Reading committed") == 2


def test_a_browser_signs_in_through_the_tunnel(server, client):
    with chromium() as browser:
        tab = Tab(browser)
        tab.follow(client.json("open")["url"])
        tab.go("Sources")
        tab.sees("notes/ops/deploy.md")
    assert not tab.errors
    assert ":4310" not in tab.page.url


def test_the_stack_is_ready_at_the_runtime_level(server, client):
    client("readiness", "runtime")


def test_the_searches_for_a_canary_can_find_one(server, client):
    wait_until_converged(client)
    for pattern in ("(:Decoy {key: $word})", "(:Decoy)-[:EDGE {key: $word}]->(:Decoy)"):
        server.cypher(f"CREATE {pattern}", word=DECOY)
        assert server.neo4j_holds(DECOY)
        server.cypher("MATCH (each:Decoy) DETACH DELETE each")
        assert not server.neo4j_holds(DECOY)
    server.redis("config set rdbcompression no")
    server.redis(f"set decoy {DECOY * 20}")
    assert server.redis("save") == "OK"
    assert files_holding(DECOY * 20, server.volume / "redis")
    assert files_holding(DECOY, server.data / "encrypted") == []


def test_a_canary_is_in_no_raw_file_and_its_purge_names_what_is_left(server, client):
    assert client.json("recall", f"who is Warden {CANARY}?", "--effort", "deep")["results"]
    with client.vault() as vault:
        until(lambda: is_in_neo4j(vault, f"Warden {CANARY}", edges=1))
    assert not server.neo4j_holds(CANARY)  # It has the edge, but under numbers.
    assert server.redis("save") == "OK"
    until(lambda: files_holding(CANARY, server.volume / "hindsight"))  # So the search can find it.
    outside = (server.data / "encrypted", server.variables["STACK_BACKUPS"], client.home)
    client("backup", "create", "/backups")
    assert files_holding(CANARY, *outside) == []

    source = f"notes/{CANARY}.md"
    certificate = client.json("forget", source, "--confirm", source)

    holders = {store for store in STORES if files_holding(CANARY, server.volume / store)}
    named = [copy for copy in certificate["outstanding"] if "memvault-stack scrub" in copy]
    assert all(store in " ".join(named).lower() for store in holders), certificate
    assert not server.neo4j_holds(CANARY)
    assert files_holding(CANARY, server.volume / "home") == []
    assert CANARY not in str(server.logs()).lower()
    assert "py.warnings" not in str(server.logs())  # Such as Celery's, that it runs as root.
    (client.folder / "purge").write_text(certificate["purge"])


def test_faults_under_load_lose_and_double_nothing(server, client, load):
    with load.running():
        load.goes_on()
        for service in SERVICES:
            with load.api_down() if service == "api" else nullcontext():
                server.kill(service)
            load.goes_on()
        server.wait_until_healthy("redis")
        assert server.redis("flushall") == "OK"
        load.goes_on()
        client.cut_tunnel()
        load.goes_on()
    server.wait_until_healthy()

    assert_whole(server, client, load)


def test_wiped_stores_refill_without_the_canary(server, client, load):
    with load.running():
        load.goes_on()
        witnesses = [server.volume / store / "data/from-before" for store in STORES]
        for witness in witnesses:
            witness.touch()
        server.stack("scrub")
        assert not any(witness.exists() for witness in witnesses)
        load.goes_on()
    server.wait_until_healthy()

    assert_whole(server, client, load)
    assert files_holding(CANARY, server.volume) == []
    assert not [each for each in outstanding_copies(client) if "scrub" in each]


def test_after_a_reboot_the_stack_waits_to_be_unlocked(engine, server, client, load):
    engine.stop()
    server.run("fusermount3", "-u", server.volume)
    engine.start()
    assert server.stack("compose", "up", "--detach", expect=None).returncode != 0
    states = {name: container["State"] for name, container in server.containers().items()}
    assert not [name for name, state in states.items() if state["Running"]]
    assert not list(server.volume.iterdir())
    assert "is locked" in client("recall", QUESTION, expect=1).stderr
    client.capture_turn("offline", "turn-1", "We decided to move the archive to Lyon.")
    assert client.json("spool", "status")["events"] == 2
    assert "passphrase is wrong" in client("unlock", input="not the passphrase\n", expect=1).stderr

    client("unlock", input=f"{PASSPHRASE}\n")

    until(client.is_served)  # The tunnel is back.
    assert_nothing_lost(client, load)
    until(lambda: client.recalls("where is the archive?", "archive to Lyon"))


def test_a_providers_key_is_saved_and_reaches_those_who_call_it(server):
    key, before = "sk-a key with $paces", server.containers()
    assert "No API key was given" in server.stack("provider-key", expect=1).stderr

    server.stack("provider-key", input=f"{key}\r\n")

    after = server.containers()
    restarted = [name for name in SERVICES if after[name]["State"]["Pid"] != before[name]["State"]["Pid"]]
    assert sorted(restarted) == ["api", "hindsight", "worker"]
    setting = (
        "from memvault.core.vault.settings import load_settings; "
        "print(load_settings().provider.api_key.get_secret_value())"
    )
    for name in ("api", "worker"):
        assert server.inside(name, f"python -c '{setting}'") == key
    until(lambda: f"HINDSIGHT_API_LLM_API_KEY={key}\0" in server.environments("hindsight"))
    assert key not in json.dumps(after) + str(server.logs())


def test_the_runbook_rolls_an_upgrade_back_over_the_live_vault(server, client, load):
    """The upgrade changes the format, so the older version has to restore a backup."""
    server.install()
    migrations = server.checkout / "src/memvault/store/migrations.py"
    older, key = migrations.read_text(), server.home / "recovery.key"
    up = ("make", "-C", server.checkout, "up")
    until(client.is_served)
    client("key", "export", client.folder / "before-upgrade.key")
    with client.vault() as vault:
        noted = vault.pull_backup(client.folder / "before-upgrade").id
    image = server.containers()["api"]["Image"]

    migrations.write_text(
        older.replace("\nFORMAT_VERSION =", "\nMIGRATIONS += (lambda _: None,)\nFORMAT_VERSION =")
    )
    server.set_up(*up)
    until(client.is_served)
    with client.vault() as vault:
        vault.remember("The harbour master is called on channel twelve.")
        vault.forget("notes/audit.docx", confirm="notes/audit.docx")
    assert server.containers()["api"]["Image"] != image

    migrations.write_text(older)
    assert f"This vault has format {FORMAT_VERSION + 1}" in server.set_up(*up, expect=2).stderr
    witness = server.volume / "neo4j/data/from-the-newer-version"
    witness.touch()
    key.write_text("0" * 64)
    restore = ("restore", server.variables["STACK_BACKUPS"], key, noted)
    assert "Nothing was restored" in server.stack(*restore, expect=1).stderr
    key.write_text((client.folder / "before-upgrade.key").read_text())
    server.stack(*restore)
    key.unlink()

    until(client.is_served)
    assert (server.containers()["api"]["Image"], witness.exists()) == (image, False)
    assert_nothing_lost(client, load)
    with client.vault() as vault:
        for gone in ("which channel is the harbour master called on?", "when do the auditors visit?"):
            assert not re.search("twelve|auditors", str([each.text for each in vault.recall(gone).results]))
        until(lambda: vault.list_workers().workers)  # With a token that the restored vault knows.


def test_the_clients_copy_and_key_restore_a_lost_server(engine, server, client, load):
    copy, key = client.folder / "copy", client.folder / "recovery.key"
    client("backup", "pull", copy)
    client("key", "export", key)
    client.capture_turn("late", "turn-1", "We decided to paint the office green.")
    engine.remove_containers()
    server.lose_everything()
    shutil.copytree(copy, server.home / "copy")
    shutil.copy(key, server.home)
    server.install()

    restore = (f"RESTORE={server.home}/copy", f"KEY={server.home}/recovery.key")
    printed = server.set_up("make", "-C", server.checkout, "up", *restore).stdout

    assert "memvault connect owner@" in printed
    assert server.unhealthy() == []
    assert_whole(server, client, load)
    assert client.json("recall", CANARY)["state"] == "no_evidence"
    # The client sends again what it captured after the backup.
    until(lambda: client.recalls("what colour is the office?", "office green"))


def test_locking_stops_every_service_cleanly(server):
    server.stack("lock")

    assert json.loads(server.stack("status").stdout)["locked"]
    assert not list(server.volume.iterdir())
    codes = {name: container["State"]["ExitCode"] for name, container in server.containers().items()}
    assert set(codes.values()) <= {0, 143}, codes  # Not 137, which a kill after the grace period leaves.
    assert files_holding(ANSWER, server.data, server.variables["STACK_BACKUPS"]) == []


def top_citation(client, question):
    citation = client.json("recall", question)["results"][0]["citations"][0]
    return citation["source"], citation["quote"]


def is_in_neo4j(vault, entity, edges):
    around = vault.neighbours(entity, hops=1)
    return (around.engine, around.total) == ("graphd", edges)


def spool_is_empty_after_a_hook(client):
    client.hook("SessionStart", "next")
    return client.json("spool", "status")["events"] == 0


def outstanding_copies(client):
    return client.json("certificate", (client.folder / "purge").read_text())["outstanding"]


def wait_until_converged(client):
    """By itself: nothing here runs a job or asks for a resync."""

    def unsettled():
        try:
            with client.vault() as vault:
                projections = vault.backend.call(PROJECTIONS, Request()).projections
                lagging = [each for each in projections if each.state != "current"]
                return [*lagging, *vault.status().jobs]
        except Unavailable as cause:
            return [cause]

    until(lambda: not unsettled(), unsettled)


def assert_nothing_lost(client, load):
    assert load.failed_recalls == []
    until(lambda: spool_is_empty_after_a_hook(client))
    with client.vault() as vault:
        pages = range(0, vault.browse(kind="claim").total, 200)
        crates = [
            each.text for at in pages for each in vault.browse(kind="claim", offset=at, limit=200).memories
        ]
        assert sorted(crates) == sorted(load.written)
        assert vault.verify().ok
    with client.vault("sessions") as vault:
        (session,) = vault.list_sessions(session=SESSION).sessions
        assert (session.events, session.gaps) == (2 * len(load.turns), 0)


def assert_whole(server, client, load):
    """The ledger has each acknowledged write once, and so have Neo4j and Hindsight."""
    wait_until_converged(client)
    assert_nothing_lost(client, load)
    with client.vault() as vault:

        def found_by_hindsight(question, answer):
            reply = vault.recall(question, effort="deep", engines=["hindsight"], limit=50)
            return answer in [result.text for result in reply.results]

        until(
            lambda: is_in_neo4j(vault, "Harbour", len(load.written)),
            lambda: vault.neighbours("Harbour", hops=1),
        )
        until(lambda: found_by_hindsight(QUESTION, ANSWER))
        until(lambda: found_by_hindsight(load.written[-1], load.written[-1]))
        until(lambda: vault.list_workers().workers)
