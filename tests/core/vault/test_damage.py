"""Damage costs only what is damaged, opens nothing that was closed, is warned of, and is mended."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import pytest

from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.domain.job import JobKind, Priority
from memvault.errors import InvalidInput, Unauthenticated
from memvault.features.access.tokens import authenticate
from memvault.features.backups.restore import restore
from memvault.store.chain import Header
from tests.support.folders import Folder, every_byte_under
from tests.support.vaults import actions, opened, tamper, texts, warned_of

APPLES, BEES, CHERRIES = "Apples keep for months.", "Bees swarm in May.", "Cherries come first."
REVOKED_FILE, REVOKED_NOTE, FORGOTTEN = "Dingoes dig dens.", "Eels migrate at night.", "Ferns unfurl slowly."
RESTRICTED, REPLACED, LATER = "Geckos shed their skin.", "The port is 4310.", "Herons wade at dawn."
COLUMNS = (*Header._fields[1:], "hash", "body")
LAST = "SELECT max(position) FROM entries WHERE "
DECISIONS = {
    "a source's revocation": f"{LAST} kind = 'source' AND subject = :revoked_file",
    "a memory's revocation": f"{LAST} kind = 'memory' AND subject = :revoked_note",
    "a restriction": f"{LAST} kind = 'source' AND subject = :restricted",
    "a replacement": f"{LAST} kind = 'claim' AND subject = :replaced",
    "a token's end": f"{LAST} kind = 'token'",
    "a purge": f"{LAST} kind = 'purge'",
    "a workspace": f"{LAST} kind = 'workspace'",
    "a bar": f"{LAST} kind = 'bar'",
    "a source's only entry": f"{LAST} kind = 'source' AND subject = :bees",
    "the last entry": f"{LAST} true",
}


@dataclass
class Scene:
    home: Path
    notes: Folder
    backups: Path
    token: str
    ids: dict[str, str]

    def value(self, sql):
        with closing(sqlite3.connect(self.home / "vault" / "ledger.db")) as connection:
            return connection.execute(sql, self.ids).fetchone()[0]

    def flip(self, table, column, where, mask=2):
        """False if the cell is empty."""
        match cell := self.value(f"SELECT {column} FROM {table} WHERE {where}"):
            case None:
                return False
            case int():
                flipped = str(cell ^ mask << 54)
            case str():
                flipped = f"CAST(x'{spoiled(cell.encode(), mask).hex()}' AS TEXT)"
            case _:
                flipped = f"x'{spoiled(cell, mask).hex()}'"
        tamper(self.home, f"UPDATE {table} SET {column} = {flipped} WHERE {where}")
        return True

    def snapshot_file(self, source, part):
        snapshot = self.value(f"SELECT subject FROM entries WHERE kind = 'snapshot' AND parent = :{source}")
        return next(self.home.glob(f"vault/snapshots/*/{snapshot}*.{part}"))


def spoiled(content, mask):
    return content[:-2] + bytes([content[-2] ^ mask]) + content[-1:]


def event(session, text):
    said = {"kind": "prompt", "text": text, "time": "2026-04-05T12:00:00Z"}
    return {"id": text, "workspace": "default", "agent": "codex", "session": session, **said}


@pytest.fixture
def scene(loaded_models, home, notes, tmp_path):
    files = {"apples": APPLES, "bees": BEES, "revoked_file": REVOKED_FILE, "restricted": RESTRICTED}
    for name, text in (files | {"forgotten": FORGOTTEN}).items():
        notes.write(f"{name}.md", text)
    with Vault() as vault:
        vault.create_backup(tmp_path / "backups")
        vault.import_paths(notes)
        ids = {name: vault.show_source(f"notes/{name}.md").source.id for name in files}
        ids["revoked_note"] = vault.remember(REVOKED_NOTE).id
        ids["replaced"] = vault.remember(REPLACED, subject="web", key="port", value="4310").id
        vault.remember("The port is 8080.", subject="web", key="port", value="8080")
        vault.remember(CHERRIES)
        token = vault.create_token("reader").token
        vault.revoke_token("reader")
        vault.revoke(ids["revoked_file"])
        vault.revoke(ids["revoked_note"])
        vault.classify("notes/restricted.md", sensitivity="restricted")
        vault.forget("notes/forgotten.md", confirm="notes/forgotten.md")
        vault.create_backup(tmp_path / "backups")
    return Scene(home, notes, tmp_path / "backups", token, ids)


def served(vault):
    questions = ("apples bees cherries", "dingoes eels ferns geckos", "the port", "herons")
    return {text for each in questions for text in texts(vault.recall(each))}


def is_warned(vault):
    return "damage" in warned_of(vault)


def assert_nothing_reopened(vault, scene):
    assert not served(vault) & {REVOKED_FILE, REVOKED_NOTE, FORGOTTEN, REPLACED}
    with pytest.raises(Unauthenticated):
        authenticate(opened(vault), scene.token)
    vault.sync_pages()
    pages = every_byte_under(scene.home / "pages")
    assert not any(text.encode() in pages for text in (RESTRICTED, FORGOTTEN))


def assert_goes_on_and_is_mended(scene):
    with Vault() as vault:
        assert_nothing_reopened(vault, scene)
        vault.remember(LATER)
        vault.import_paths(scene.notes)
        vault.rebuild()
        assert_nothing_reopened(vault, scene)
        assert len({APPLES, BEES, CHERRIES} - served(vault)) <= 1
        assert [check.ok for check in vault.doctor().checks if check.name == "damage"] == [False]
    with Vault() as vault:
        assert any("memvault mend" in warning for warning in vault.status().warnings)
        assert vault.mend().ok
        assert {APPLES, BEES, CHERRIES, LATER} <= served(vault)
        assert_nothing_reopened(vault, scene)
        assert (is_warned(vault), vault.verify().damage) == (False, ())


@pytest.mark.parametrize(
    ("decision", "column"), list(zip(DECISIONS, cycle(("subject", "body", "kind")), strict=False))
)
def test_a_damaged_decision_reopens_nothing_and_is_mended(scene, decision, column):
    where = f"position = {scene.value(DECISIONS[decision])}"
    scene.flip("entries", column, where, mask=3)
    assert_goes_on_and_is_mended(scene)


@pytest.mark.parametrize("decision", ["a source's revocation", "the last entry"])
def test_a_flipped_bit_in_any_column_is_undone_without_a_backup(scene, decision):
    shutil.rmtree(scene.backups)
    for column in COLUMNS:
        if scene.flip("entries", column, f"position = {scene.value(DECISIONS[decision])}"):
            with Vault() as vault:
                assert REVOKED_FILE not in texts(vault.recall("dingoes"))
                assert vault.remember(f"Written over a damaged {column}.").id
                assert (vault.mend().entries, vault.verify().damage) == (1, ())


@pytest.mark.parametrize("decision", list(DECISIONS)[:5])
def test_a_deleted_decision_reopens_nothing_and_is_mended(scene, decision):
    tamper(scene.home, f"DELETE FROM entries WHERE position = {scene.value(DECISIONS[decision])}")
    assert_goes_on_and_is_mended(scene)


@pytest.mark.parametrize("then", ["it was the last entry", "it is backed up and restored", "it is given up"])
def test_a_deleted_revocation_holds_where_nothing_mends_it(vault, home, tmp_path, then):
    token = vault.create_token("reader").token
    vault.revoke_token("reader")
    if then != "it was the last entry":
        vault.create_token("later")
    vault.close()
    tamper(home, "DELETE FROM entries WHERE kind = 'token' AND replaces IS NOT NULL")
    with Vault() as damaged:
        if then == "it is given up":
            assert damaged.mend(give_up=damaged.mend().give_up).ok
        made = then == "it is backed up and restored" and damaged.create_backup(tmp_path / "backups").id
    if made:
        restore(load_settings(), tmp_path / "backups", made, made, None)
    with Vault() as damaged:
        with pytest.raises(Unauthenticated):
            authenticate(opened(damaged), token)
        assert is_warned(damaged) == (then != "it is given up")


def test_a_recall_says_that_damage_may_hide_its_answer(scene):
    position = scene.value(f"{LAST} kind = 'memory' AND parent = :bees")
    scene.flip("entries", "body", f"position = {position}")
    with Vault() as vault:
        reply = vault.recall("When do bees swarm?")
        assert (BEES in texts(reply), "memvault mend" in "".join(reply.notices)) == (False, True)
        vault.mend()
        assert vault.recall("When do bees swarm?").notices == ()


def test_entries_that_are_gone_are_put_back(scene):
    first = scene.value("SELECT min(position) FROM entries WHERE subject = :bees")
    tamper(scene.home, f"DELETE FROM entries WHERE position IN ({first}, {first + 1})")
    assert_goes_on_and_is_mended(scene)


@pytest.mark.parametrize(("subject", "mask"), [("revoked_note", 3), ("vault", 2)])
def test_a_damaged_key_is_put_back(scene, subject, mask):
    scene.flip("keyring", "wrapped", f"subject = '{scene.ids.get(subject, subject)}'", mask)
    assert_goes_on_and_is_mended(scene)


def test_a_damaged_snapshot_is_put_back(scene):
    path = scene.snapshot_file("bees", "original")
    path.write_bytes(spoiled(path.read_bytes(), 3))
    assert_goes_on_and_is_mended(scene)


def test_the_damaged_key_of_a_cache_costs_nothing(scene):
    tamper(scene.home, "UPDATE keyring SET wrapped = zeroblob(60) WHERE subject GLOB '[is][nt]*'")
    with Vault() as vault:
        vault.import_paths(scene.notes.write("later.md", LATER))
        assert ({APPLES, LATER} <= served(vault), is_warned(vault)) == (True, False)


def test_a_damaged_job_holds_up_no_other(scene):
    with Vault() as vault:
        opened(vault).store.jobs.schedule(JobKind.EMBED, "ws", [1], Priority.BACKLOG)
    tamper(scene.home, "UPDATE jobs SET arguments = '{1]'")
    assert_goes_on_and_is_mended(scene)


def test_a_vault_that_is_open_withholds_what_another_process_found(scene):
    with Vault() as serving:
        assert BEES in served(serving)
        scene.flip("entries", "body", f"subject = '{scene.ids['bees']}'", mask=3)
        with Vault() as other:
            other.doctor()
            assert (BEES in served(serving), is_warned(serving)) == (False, True)
            other.mend()
        assert BEES in served(serving)


def test_mending_revives_nothing_that_a_purge_took_while_the_backup_was_away(scene, tmp_path):
    away = scene.backups.rename(tmp_path / "away")
    with Vault() as vault:
        vault.forget("notes/bees.md", confirm="notes/bees.md")
    scene.flip("entries", "body", f"position = {scene.value(DECISIONS['a purge'])}", mask=3)
    scene.flip("entries", "body", f"subject = '{scene.ids['bees']}'", mask=3)
    with Vault() as vault:
        reply = vault.mend(away)
        assert (reply.entries, reply.keys, reply.files, len(reply.unmended)) == (1, 0, 0, 1)
        assert BEES not in served(vault)


def test_what_no_backup_holds_is_named_and_can_be_given_up(scene):
    shutil.rmtree(scene.backups)
    scene.flip("entries", "body", f"subject = '{scene.ids['bees']}'", mask=3)
    scene.snapshot_file("apples", "original").unlink()
    with Vault() as vault:
        reply = vault.mend()
        assert (reply.ok, len(reply.unmended), scene.ids["bees"] in reply.withheld) == (False, 2, True)
        assert actions(vault.import_paths(scene.notes))["notes/bees.md"] == "refused"
        with pytest.raises(InvalidInput, match="not the code"):
            vault.mend(give_up="loss_0000000000000000")
        assert vault.mend(give_up=reply.give_up).ok
        assert (is_warned(vault), vault.verify().damage, BEES in served(vault)) == (False, (), False)
        vault.import_paths(scene.notes)
        assert ({APPLES, BEES} <= served(vault), vault.verify().damage) == (True, ())


def test_a_damaged_session_sets_aside_its_own_events_alone(scene):
    with Vault() as vault:
        vault.capture([event("one", "We use pnpm.")])
    scene.flip("entries", "body", f"position = {scene.value(LAST + 'kind = ' + repr('source'))}")
    with Vault() as vault:
        reply = vault.capture([event("one", "We use ruff."), event("two", "We use mypy.")])
        assert [each.outcome for each in reply.events] == ["rejected", "stored"]


def test_a_session_goes_on_without_its_damaged_snapshot(scene):
    with Vault() as vault:
        vault.capture([event("one", "We use pnpm.")])
        vault.capture([event("one", "We use ruff.")])
        scene.ids["session"] = vault.list_sessions().sessions[0].working_set_id
        scene.snapshot_file("session", "reading").unlink()
        for session, occasion in (("one", "compaction"), ("two", "start")):
            vault.session_context(session, agent="codex", occasion=occasion)
        assert is_warned(vault)
        assert vault.mend(give_up=vault.mend().give_up).ok
        assert "ruff" in vault.session_context("one", agent="codex", occasion="compaction").model_dump_json()
        assert (is_warned(vault), vault.verify().damage) == (False, ())


@pytest.mark.parametrize("column", ["body", "kind", "subject", None])
def test_a_damaged_policy_holds_as_the_strictest(vault, home, column):
    vault.set_policy({"default_sensitivity": "high"})
    vault.remember(CHERRIES)
    harm = f"UPDATE entries SET {column} = {column} || 'x'" if column else "DELETE FROM entries"
    tamper(home, f"{harm} WHERE kind = 'policy'")
    with Vault() as vault:
        policy = opened(vault).policy
        assert (policy.default_sensitivity, policy.pages.enabled) == ("restricted", False)
        vault.remember(LATER)
        vault.mend()
        assert {each.sensitivity for each in vault.list_sources()} == {"high", "restricted"}


@pytest.mark.parametrize("decision", ["a source's revocation", "a purge", "a workspace"])
def test_an_export_leaves_out_what_is_damaged_and_loads(scene, decision, tmp_path):
    scene.flip("entries", "kind", f"position = {scene.value(DECISIONS[decision])}", mask=128)
    scene.snapshot_file("apples", "reading").unlink()
    with Vault() as vault:
        assert "damaged" in vault.export(tmp_path / "export").damage
    with Vault(tmp_path / "new") as loaded:
        loaded.load_export(tmp_path / "export")
        assert served(loaded) - {RESTRICTED} == {APPLES, BEES, CHERRIES, "The port is 8080."}
