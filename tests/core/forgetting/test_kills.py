"""A kill leaves the files as they are at that instant, so a copy made at each step stands for one."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from memvault import Vault
from memvault.core.vault.settings import load_settings
from memvault.features.backups.restore import restore
from memvault.store.database import Database
from tests.support.folders import every_byte_under
from tests.support.forensics import recoverable_text
from tests.support.vaults import as_if_never_copied, opened, texts

QUOKKA, BADGERS = "The quokka sleeps.", "Badgers dig setts."


class Machine:
    def __init__(self, scratch):
        self.disk = scratch / "disk"
        self.home, self.folder = self.disk / "home", self.disk / "backups"
        self._scratch, self._states = scratch, {}

    @contextmanager
    def watched(self):
        """Copies the disk around every commit, and before every sync, rename and removal."""

        def after_a_copy(step):
            return lambda *arguments, **options: self._copy() or step(*arguments, **options)

        @contextmanager
        def writing(database, real=Database.writing):
            with real(database) as transaction:
                yield transaction
                self._copy()
            self._copy()

        with pytest.MonkeyPatch.context() as patch:
            for name in ("fsync", "rename", "replace", "unlink"):
                patch.setattr(os, name, after_a_copy(getattr(os, name)))
            patch.setattr(Database, "writing", writing)
            yield
        self._copy()

    def after_each_kill(self):
        """The copies go back to the same path, since a vault knows its backup folders by theirs."""
        for state in self._states.values():
            shutil.rmtree(self.disk)
            state.rename(self.disk)
            as_if_never_copied(self.home)
            with Vault(self.home) as vault:
                assert vault.verify().ok
                yield vault

    def _copy(self):
        # By another process: closing a database's file in this one would drop SQLite's locks.
        draft = self._scratch / "draft"
        subprocess.run(["rm", "-rf", draft], check=True)
        subprocess.run(["cp", "-a", self.disk, draft], check=True)
        if (content := every_byte_under(draft)) not in self._states:
            self._states[content] = self._scratch / f"state-{len(self._states)}"
            subprocess.run(["mv", draft, self._states[content]], check=True)


@pytest.fixture
def machine(loaded_models, tmp_path):
    """Its one backup holds the quokka, and its vault the badgers too."""
    machine = Machine(tmp_path)
    with Vault(machine.home) as vault:
        machine.quokka = vault.remember(QUOKKA).id
        machine.backup = vault.create_backup(machine.folder).id
        vault.remember(BADGERS)
    return machine


def held(vault):
    return frozenset(texts(vault.recall("quokka badgers")))


def test_a_killed_backup_is_whole_or_absent_and_the_next_one_works(machine):
    with Vault(machine.home) as vault, machine.watched():
        vault.create_backup(machine.folder)
    listings = set()
    for vault in machine.after_each_kill():
        listings.add(tuple(each.problem for each in vault.list_backups(machine.folder).backups))
        assert held(vault) == {QUOKKA, BADGERS}
        vault.create_backup(machine.folder)
    assert listings == {(None,), (None, None)}


def test_a_killed_purge_has_not_begun_or_is_finished_by_its_job(machine):
    with Vault(machine.home) as vault, machine.watched():
        vault.forget(machine.quokka, confirm=machine.quokka)
    outcomes = set()
    for vault in machine.after_each_kill():
        recalled = held(vault)
        assert vault.run_jobs().notices == ()
        assert vault.list_backups(machine.folder).backups[0].problem is None
        outcomes.add(
            (recalled, b"quokka" in recoverable_text(opened(vault).store, machine.home, machine.folder))
        )
    assert outcomes == {(frozenset({QUOKKA, BADGERS}), True), (frozenset({BADGERS}), False)}


def test_a_killed_restore_leaves_the_old_vault_or_the_restored_one(machine):
    with machine.watched():
        restore(load_settings(machine.home), machine.folder, machine.backup, machine.backup, None)
    outcomes = set(map(held, machine.after_each_kill()))
    assert outcomes == {frozenset({QUOKKA, BADGERS}), frozenset({QUOKKA})}
