import json
import pkgutil
import re
from importlib import import_module

import pytest

import memvault.domain
from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.domain.claim import Extracted
from memvault.domain.clock import ClockCheck, Redating
from memvault.domain.entry import Record
from memvault.domain.journal import Summary
from memvault.domain.kinds import CARRIED, LEFT_OUT
from memvault.domain.query import Query
from memvault.errors import Forbidden, Unauthenticated
from memvault.features.conversations.api import ADD_MESSAGES, CREATE_CONVERSATION
from tests.support.folders import REPOSITORY, every_byte_under
from tests.support.servers import running_server
from tests.support.vaults import actions, answer, opened

QUESTIONS = ("deploys frozen", "package manager", "price sheet", "salary", "orders", "standup", "diabetes")


def event(session, kind, text):
    about = {"workspace": "default", "agent": "codex", "time": "2026-04-05T12:00:00Z"}
    return {"id": kind, "session": session, "kind": kind, "text": text, **about}


FORGOTTEN_EVENT = event("gone", "prompt", "We decided that the session canary is 9912.")


@pytest.fixture
def lived_in(small, notes, clock, tmp_path):
    """A vault with a record of every kind."""
    vault, ledger = small, opened(small).ledger
    vault.create_token("agent")
    vault.create_backup(tmp_path / "backups")
    clock.advance(days=7)
    notes.write("ops/deploy.md", "Deploys are frozen on Mondays.\r\n")
    notes.write("prices.txt", "The old price sheet lists jam at 4 euros.\n")
    notes.write("team.md", "Standup is at nine.\n\nThe door canary is 4410.\n")
    vault.import_paths(notes)
    vault.remember("We moved to pnpm.", subject="shop", key="manager", value="pnpm")
    vault.remember("Perhaps yarn.", subject="docs", key="manager", value="yarn", as_agent=True)
    vault.remember("The sign is white.", replaces=[vault.remember("The sign is red.").id])
    vault.cardinality("manager", "single")
    vault.capture([event("gone", "start", ""), FORGOTTEN_EVENT])
    session = vault.list_sessions().sessions[0].working_set_id
    vault.capture([event("kept", "prompt", "Ana was diagnosed with diabetes last year.")])
    vault.run_jobs()
    door = vault.recall("door canary").results[0].id
    for target in ("notes/canary-folder/pay.md", door, session):
        vault.forget(target, confirm=target)
    vault.derive(Query.select("deploys frozen"), "Ship midweek.", subject="ship", key="day", value="midweek")
    vault.revoke("notes/prices.txt")
    vault.hold("notes/ops/deploy.md")
    vault.classify("notes/ops", sensitivity="high")
    vault.request_action("Send the invoice.")
    for _ in range(2):
        vault.remember("Standup is in the blue room.")
    episode = vault.open_episode("Find the standup").id
    vault.recall("standup", episode=episode)
    vault.report_outcome(episode, "success")
    vault.consolidate()
    vault.set_memory_paths(["/kept/"])
    for folder in ("kept", "canary-drawer"):
        vault.make_folder(folder)
        vault.write_file(f"{folder}/a.md", f"A file in {folder}.")
    vault.forget("canary-drawer/a.md", confirm="canary-drawer/a.md")
    vault.call(CREATE_CONVERSATION, conversation="tale", world={"place": "an inn"})
    vault.call(ADD_MESSAGES, conversation="tale", messages=[{"text": "I live in Lyon."}])
    with ledger.writing("what a provider would add") as write:
        place = {"workspace": opened(vault).store.workspace_id("default")}
        write.append("jrn_00", Summary(sentences=(), inputs=(), digest="d", writer="w"), **place)
        write.append("mem_00", Extracted(extractor="e", proposed=0, discarded=0), **place)
        write.append("clock_00", ClockCheck())
        write.append("clock_01", Redating(after=0, resumes=1, at=1))
    vault.set_policy({"retention.rejected_days": 400})
    clock.advance(days=1)
    return vault


@pytest.fixture(params=["local", "remote"])
def new(request, loaded_models, tmp_path, clock):
    home = tmp_path / "new-home"
    if request.param == "local":
        with Vault(backend=LocalBackend(open_vault(load_settings(home), clock))) as vault:
            yield vault
        return
    with running_server(home, clock=clock) as server, Vault(url=server.url, token=server.token) as vault:
        yield vault


def entries(folder):
    files = sorted(folder.glob("ledger/*"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def everything_told(vault):
    """But for the names of purged snapshots, for which an export has pseudonyms."""
    times = ({}, {"known_at": "2026-04-06"}, {"as_of": "2026-04-06"})
    kept = {each.sha256 for source in vault.list_sources() for each in vault.show_source(source.id).snapshots}
    told = (
        [answer(vault.recall(question, **when)) for question in QUESTIONS for when in times],
        answer(vault.query(Query.select())),
        vault.history(subject="shop"),
        [vault.show_source(source.id) for source in vault.list_sources()],
        (vault.review(), vault.list_actions(), vault.list_sessions(), vault.census(), vault.list_episodes()),
    )
    text = repr(told).replace("TzInfo(0)", "datetime.timezone.utc")  # UTC, as it comes from a server.
    return re.sub(r"snap_\w+|\b[0-9a-f]{64}\b", lambda name: name[0] * (name[0] in kept), text).split(", ")


def kinds_of(record=Record):
    own = {record.entry_kind} if "entry_kind" in vars(record) else set()
    return own.union(*map(kinds_of, record.__subclasses__())) if "memvault." in record.__module__ else set()


def test_every_kind_of_record_is_carried_or_left_out_and_documented():
    for module in pkgutil.iter_modules(memvault.domain.__path__):
        import_module(f"memvault.domain.{module.name}")
    assert sorted([*CARRIED, *LEFT_OUT]) == sorted(kinds_of())
    page = (REPOSITORY / "docs/internals/storage.md").read_text()
    assert [kind for kind in kinds_of() if f"`{kind}`" not in page] == []


def test_a_loaded_vault_tells_the_same_and_exports_the_same(lived_in, new, out, tmp_path):
    lived_in.export(out)
    assert {entry["kind"] for entry in entries(out) if "record" in entry} == set(CARRIED)

    new.load_export(out)

    assert new.verify().ok
    assert new.recall("deploys frozen", known_at="2026-04-06").results[0].text.endswith("Fridays.")
    assert everything_told(new) == everything_told(lived_in)
    assert new.original("notes/ops/deploy.md") == b"Deploys are frozen on Mondays.\r\n"
    assert new.replay(new.history(subject="ship").memories[0].id).outcome == "exact"
    again = tmp_path / "again"
    new.export(again)
    for old, loaded in zip(entries(out), entries(again)[: len(entries(out))], strict=True):
        for record in (old.get("record", {}), loaded.get("record", {})):
            record.pop("signature", None)
            record.get("claim", record).get("derivation", {}).get("receipt", {}).pop("chain_hash", None)
        assert loaded == old
    for part in ("workspaces", "snapshots"):
        files = [path.relative_to(out) for path in (out / part).rglob("*") if path.is_file()]
        assert all((again / file).read_bytes() == (out / file).read_bytes() for file in files)


def test_what_was_purged_is_absent_and_stays_barred_and_a_hold_holds(lived_in, new, out, notes):
    lived_in.export(out)
    assert b"canary" not in every_byte_under(out)
    new.load_export(out)

    imported = actions(new.import_paths(notes))
    # Nothing in an export knows the line that was forgotten of this one.
    assert imported == actions(lived_in.import_paths(notes)) | {"notes/team.md": "skipped"}
    assert imported["notes/ops/deploy.md"] == "unchanged"
    assert new.capture([FORGOTTEN_EVENT]).events[0].outcome == "duplicate"
    assert new.recall("canary").results == ()
    with pytest.raises(Forbidden, match="legal hold"):
        new.forget("notes/ops/deploy.md", confirm="notes/ops/deploy.md")
    new.approve("admission")
    new.forget("notes/prices.txt", confirm="notes/prices.txt")
    assert new.recall("diabetes").results
    assert new.verify().ok


def test_tokens_stay_behind_and_only_the_owner_exports(small, server, out, tmp_path):
    old_token = small.create_token("old", owner=True).token
    small.export(out)
    assert b"secret_sha256" not in every_byte_under(out)
    with Vault(url=server.url, token=server.token) as owner:
        with Vault(url=server.url, token=owner.create_token("agent", write=True).token) as agent:
            with pytest.raises(Forbidden):
                agent.load_export(out)
            owner.load_export(out)
            assert agent.recall("deploys frozen").results
            with pytest.raises(Forbidden):
                agent.export(tmp_path / "theirs")
        assert not (tmp_path / "theirs").exists()
    with Vault(url=server.url, token=old_token) as old, pytest.raises(Unauthenticated):
        old.status()


def test_a_client_that_saw_the_empty_server_raises_no_alarm(small, server, out):
    small.export(out)
    with Vault(url=server.url, token=server.token) as owner:
        assert owner.accept_history().accepted == ()
        owner.load_export(out)
        assert owner.accept_history().accepted == ()


def test_waiting_jobs_run_in_the_new_vault(small, empty, out):
    small.capture([event("one", "prompt", "We decided to keep orders in Postgres, for the joins.")])
    small.pause_provider()
    small.export(out)
    empty.load_export(out)
    assert empty.status().jobs
    assert {job.kind for job in empty.status().jobs} == {job.kind for job in small.status().jobs}
    empty.run_jobs()
    assert "Postgres" in empty.recall("where are orders kept?").results[0].text
    assert opened(empty).store.jobs.is_paused("extract")


def test_a_vault_that_was_open_during_the_load_sees_it_and_can_be_restored(small, empty, out, tmp_path, cli):
    small.export(out)
    home = {"MEMVAULT_HOME": str(empty.settings.home)}
    assert empty.recall("deploys frozen").results == ()
    cli("load-export", out, env=home)
    assert empty.recall("deploys frozen").results
    backup, key = empty.create_backup(tmp_path / "backups").id, tmp_path / "key"
    cli("key", "export", key, env=home)
    home = {"MEMVAULT_HOME": str(tmp_path / "third")}
    cli("backup", "restore", tmp_path / "backups", backup, "--confirm", backup, "--key-file", key, env=home)
    with Vault(tmp_path / "third") as third:
        assert third.recall("deploys frozen").results


def test_pages_pieces_and_parts_join_up(small, empty, notes, out, monkeypatch):
    for name in ("features.export.api", "features.export.serving"):
        monkeypatch.setattr(f"memvault.{name}.PAGE_ENTRIES", 2)
    monkeypatch.setattr("memvault.features.export.serving.PIECE_BYTES", 7)
    monkeypatch.setattr("memvault.features.export.uploading.PART_BYTES", 301)
    for key in "abc":
        small.remember(f"Shelf {key} holds jam.", subject="shelf", key=key, value="jam")
    report = small.export(out)
    assert (report.sources, report.memories) == (6, 6)
    assert empty.load_export(out).entries == len(entries(out))
    assert empty.original("notes/ops/deploy.md") == (notes / "ops/deploy.md").read_bytes()
