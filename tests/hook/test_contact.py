"""What the hook and the library do about a vault's purges, backups, restores and rollbacks."""

import json
import shutil
from contextlib import contextmanager

import pytest

from memvault import Vault
from memvault.client.contact import drain_spool
from memvault.core.vault.settings import load_settings
from memvault.features.backups.restore import restore
from memvault.features.proofs.api import CHECKPOINT, CheckpointRequest
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.hook.contact import last_brief
from memvault.hook.seal import Seal
from memvault.hook.spool import Spool
from memvault.hook.witness import Seen, after_seeing
from tests.hook.test_hook import hook, injected, readable
from tests.hook.test_spool import bound, event
from tests.support.servers import eventually, free_port, running_server

pytestmark = pytest.mark.usefixtures("loaded_models")


class Box:
    """A server that can be stopped, changed and started again at the same address."""

    def __init__(self, folder, client_home):
        self.home, self.backups, self.copy = (folder / name for name in ("box", "backups", "copy"))
        self._port, self._client_home = free_port(), client_home

    @contextmanager
    def up(self):
        """Yields the owner, on another machine than the hooks."""
        with running_server(self.home, self._port) as server:
            self.url, self.token = server.url, server.token
            save_connection(str(self._client_home), AgentsConnection(server.url, server.token, "laptop"))
            with Vault(
                self.home.with_name("desk"), url=self.url, token=self.token, workspace="sessions"
            ) as owner:
                yield owner

    def restore(self, backup_id):
        restore(load_settings(self.home), self.backups, backup_id, backup_id, None)

    def take_copy(self):
        shutil.copytree(self.home, self.copy)

    def roll_back(self):
        shutil.rmtree(self.home)
        shutil.copytree(self.copy, self.home)


@pytest.fixture
def box(tmp_path, home):
    return Box(tmp_path, home)


def say(text, session="s1"):
    hook("Stop", session_id=session, last_assistant_message=text)


def start():
    """What the owner is shown."""
    return hook("SessionStart", session_id="starting", source="startup").get("systemMessage", "")


def kept_text(home):
    lines = (line for path in home.glob("spool/0*") for line in path.read_bytes().split())
    return " ".join(json.loads(Seal(str(home), "spool").open(line))["text"] for line in lines)


def events_of(owner):
    sessions = owner.list_sessions().sessions
    return {each.agent_session: each.events for each in sessions if each.agent_session != "starting"}


def forget_session(owner, session):
    source = owner.list_sessions(session=session).sessions[0].working_set_id
    owner.forget(source, confirm=source)


def test_what_is_withheld_leaves_the_brief_that_is_kept_for_an_outage(box, home):
    with box.up() as owner:
        notes = Vault(home.with_name("desk"), url=box.url, token=box.token, workspace="default")
        withholdings = {
            "classify": lambda note: notes.classify(note.citations[0].source_id, sensitivity="restricted"),
            "revoke": lambda note: notes.revoke(note.id),
            "unshare": lambda note: notes.share(False),
        }
        with notes:
            notes.share()
            for way, withhold in withholdings.items():
                said = {"subject": "owner", "key": way, "value": "tabs", "type": "preference"}
                [note] = notes.remember(f"I prefer tabs when I {way}.", **said).memories
                assert way in injected(hook("SessionStart", source="startup"))
                owner.remember(f"Something else happened before the {way} step.")
                hook("UserPromptSubmit", prompt="How do I tune a violin?")
                assert way in last_brief(str(home), "sessions")

                withhold(note)
                hook("UserPromptSubmit", prompt="How do I tune a violin?")
                assert way not in last_brief(str(home), "sessions")


def test_a_purge_destroys_briefs_and_kept_events_at_the_next_prompt(box, home):
    with box.up() as owner:
        owner.remember("I prefer tabs.", subject="owner", key="indentation", value="tabs", type="preference")
        assert "tabs" in injected(hook("SessionStart", source="startup"))
        say("Otters hold hands.", "otters")
        say("Badgers dig setts.", "badgers")
        forget_session(owner, "otters")
        assert list(home.glob("briefs/*"))
        assert "Otters" in kept_text(home)

        def is_cleared():
            hook("UserPromptSubmit", prompt="How do I tune a violin?")
            return "Otters" not in kept_text(home)

        eventually(is_cleared)  # A prompt spares only a moment for this, which a busy machine can use up.
    assert not list(home.glob("briefs/*"))
    assert ("Otters" in kept_text(home), "Badgers" in kept_text(home)) == (False, True)


def test_a_purge_in_the_same_home_needs_no_next_contact(home):
    Spool(str(home)).append([event(1, text="Otters hold hands.")])
    with Vault(workspace="sessions") as vault:
        drain_spool(home, vault.backend)
        assert (kept_text(home), b"Otters" in readable(home)) == ("Otters hold hands.", False)
        forget_session(vault, "s")
        assert kept_text(home) == ""
        Spool(str(home)).append([event(1, text="Otters hold hands.")])
        drain_spool(home, vault.backend)
    assert kept_text(home) == ""


def test_events_are_kept_until_a_backup_and_sent_again_after_a_restore(box, home):
    with box.up() as owner:
        say("Covered by the backup.")
        backup_id = owner.create_backup(box.backups).id
        say("Newer than the backup.")
        assert kept_text(home) == "Newer than the backup."
        say("Otters hold hands.", "otters")
        say("The vole's burrow is under the shed.", "voles")
        owner.run_jobs()
        memory = owner.recall("where is the vole's burrow?").results[0].id
        owner.forget(memory, confirm=memory)
        forget_session(owner, "otters")
    box.restore(backup_id)
    with box.up() as owner:
        assert events_of(owner) == {"s1": 1}
        assert start() == f"memvault: The vault was restored from the backup {backup_id}."
        assert start() == ""
        assert events_of(owner) == {"s1": 2}
        assert (owner.status().restored_from, owner.status().warnings) == (backup_id, ())
        assert owner.verify().ok
    assert not {"Otters", "vole's"} & set(kept_text(home).split())


def test_a_rollback_is_told_until_it_is_accepted_and_only_then_made_good(box, cli):
    with box.up():
        say("Before the copy.")
    box.take_copy()
    with box.up():
        for number in range(3):
            say(f"After the copy, step {number}.")
        assert start() == ""
    box.roll_back()
    with box.up() as owner:
        for _ in range(2):
            assert "memvault checkpoint --accept" in start()
        remote = {"MEMVAULT_URL": box.url, "MEMVAULT_TOKEN": box.token}
        assert "Warning: The vault was r" in cli("status", env=remote).stdout
        assert "--accept" in cli("recall", "copy", env=remote).stderr
        with Vault(url=box.url, token=box.token) as here:
            assert [check.ok for check in here.doctor().checks if "history" in check.name] == [False]
        assert events_of(owner) == {"s1": 1}
        assert "events that it lost" in cli("checkpoint", "--accept").stdout
        assert start() == ""
        assert events_of(owner) == {"s1": 4}


def test_an_old_restore_excuses_no_later_rollback(box):
    with box.up() as owner:
        backup_id = owner.create_backup(box.backups).id
    box.restore(backup_id)
    box.take_copy()
    with box.up() as owner:
        owner.remember("The tea was paid for.")
        assert owner.status().warnings == ()
    box.roll_back()
    with box.up() as owner:
        assert "rolled back" in owner.status().warnings[0]


def test_another_vault_at_the_address_is_noticed_and_gets_no_kept_event(box, home):
    with box.up():
        say("Otters hold hands.")
    shutil.rmtree(box.home)
    with box.up() as owner, Vault(url=box.url, token=box.token) as here:
        assert "another vault" in start()
        assert len(here.accept_history().accepted) == 1
        assert (start(), events_of(owner)) == ("", {})
    assert "Otters" not in kept_text(home)


def test_recalls_share_one_check(box, monkeypatch):
    with box.up(), Vault(url=box.url, token=box.token) as here:
        called, call = [], here.backend.call
        monkeypatch.setattr(here.backend, "call", lambda *given: called.append(given[0]) or call(*given))
        for _ in range(3):
            here.recall("otters")
    assert (len(called), called.count(CHECKPOINT)) == (4, 1)


def test_a_damaged_saved_checkpoint_is_not_taken_for_a_first_contact(box, home):
    with box.up(), Vault(url=box.url, token=box.token) as here:
        assert start() == ""
        [saved] = home.glob("checkpoints/*")
        saved.write_bytes(saved.read_bytes().replace(b"size", b"seiz"))
        assert "cannot be read" in start()
        here.accept_history()
        assert start() == ""


def test_a_restore_that_the_vault_did_not_sign_excuses_nothing(vault):
    def reply():
        return vault.backend.call(CHECKPOINT, CheckpointRequest()).model_dump()

    old = reply()
    vault.remember("The tea was paid for.")
    unsigned = {"backup": "b", "entries": 0, "at_micros": 1, "signature": "00" * 64}
    seen = after_seeing(after_seeing(Seen(), reply()), old | {"restoration": unsigned})
    assert "rolled back" in seen.alarm


def test_kept_events_are_shed_first_and_leave_no_gap(home):
    bound(home, 60_000)
    spool = Spool(str(home))
    spool.append([event(number, text="x" * 10_000) for number in range(3)])
    with Vault() as vault:
        drain_spool(home, vault.backend)
    assert spool.status().kept == 3
    spool.append([event(f"tool{number}", "tool", "y" * 10_000) for number in range(3)])
    status = spool.status()
    assert (status.events, status.kept, status.last_failure) == (3, 0, None)
    assert kept_text(home).count("y") == 30_000
