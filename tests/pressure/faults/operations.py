"""The operations that faults interrupt, and what must be true of the disk afterwards.

`run` yields a name for each thing that it has been told is done. `check` is given those names. It looks at
what the fault left, finishes the operation as its user would, and looks again.
"""

import shutil
import sqlite3
from collections import Counter
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from memvault import Vault
from memvault.client.contact import drain_spool
from memvault.core.vault.opening import upgrade
from memvault.core.vault.settings import WarningSettings, load_settings
from memvault.domain.claim import Claim
from memvault.domain.memory import Memory
from memvault.domain.session import SessionEvent
from memvault.errors import Unavailable
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.recovery_key import export_recovery_key, rotate_master_key
from memvault.features.backups.restore import prove_restore, restore
from memvault.features.pages.markup import seal_of
from memvault.hook.spool import Spool
from memvault.store.database import Database, explained_storage_errors
from memvault.store.home import Home
from memvault.store.migrations import MIGRATIONS, format_version
from memvault.store.store import Store
from tests.support.forensics import recoverable_text
from tests.support.vaults import as_if_never_copied, opened, texts

QUOKKA, BADGERS, OTTERS = "The quokka sleeps.", "Badgers dig setts.", "Otters hold hands."


def expect(found, *allowed):
    """pytest explains no assertion in a forked process."""
    assert found in allowed, f"found {found!r}, and not {' or '.join(map(repr, allowed))}"


def unhindered(reply):
    """A notice here says that a job could not run."""
    if reply.notices:
        raise Unavailable(" ".join(reply.notices))
    return reply


class Operation:
    def __init__(self, scratch):
        self.scratch, self.disk, self.before = scratch, scratch / "disk", scratch / "before"
        self.home, self.folder = self.disk / "home", self.disk / "backups"
        self.settings = load_settings(self.home)
        self.disk.mkdir(parents=True)
        self.prepare()
        shutil.copytree(self.disk, self.before)
        self.all_done = list(self.run())
        self.check(self.all_done)
        self._undisturbed = self._entries_by_kind()

    def prepare(self):
        """The disk as it is before the operation."""

    def empty_disk(self):
        for each in self.disk.iterdir():
            shutil.rmtree(each) if each.is_dir() else each.unlink()

    def reset(self):
        """At the same path, since a vault knows its backup folders by theirs."""
        self.empty_disk()
        shutil.copytree(self.before, self.disk, dirs_exist_ok=True)
        as_if_never_copied(self.home)

    def recover(self, done, fault):
        as_if_never_copied(self.home)  # A power cut's disk is built anew.
        try:
            self.check(done)
            expect(self._entries_by_kind(), self._undisturbed)
        except Exception as error:
            raise AssertionError(f"After {fault}, with {done} acknowledged: {error!r}") from error

    @contextmanager
    def verified(self):
        with Vault(self.home) as vault:
            expect(vault.verify().damage, ())
            yield vault
            expect(vault.run_jobs().notices, ())
            expect([group for group in vault.status().jobs if group.state != "scheduled"], [])
            expect(vault.verify().damage, ())

    def _entries_by_kind(self):
        with closing(sqlite3.connect(self.home / "vault" / "ledger.db")) as database:
            return Counter(kind for (kind,) in database.execute("SELECT kind FROM entries"))


def held(vault, kind=Memory):
    """From the ledger, since recall would show a doubled memory once."""
    workspace = opened(vault).store.workspace_id(vault.workspace)
    return sorted(entry.record.text for entry in opened(vault).ledger.current(kind, workspace))


class Import(Operation):
    """Into a home that does not exist yet."""

    FOLDERS = ("jars", "bolts")

    def prepare(self):
        for goods in self.FOLDERS:
            (self.scratch / goods).mkdir()
            for number in range(2):
                text = "\n\n".join(self.passages(goods, [number]))
                (self.scratch / goods / f"{number}.md").write_text(text)

    def passages(self, goods, numbers=range(2)):
        return [f"Crate {number} of {goods} {did}." for number in numbers for did in ("came", "left")]

    def run(self):
        with Vault(self.home) as vault:
            for goods in self.FOLDERS:
                unhindered(vault.import_paths(self.scratch / goods))
                yield goods

    def check(self, done):
        with self.verified() as vault:
            for goods in done:
                expect(set(self.passages(goods)) - set(texts(vault.recall(f"crate of {goods}"))), set())
            vault.import_paths(*(self.scratch / goods for goods in self.FOLDERS))
            expect(held(vault), sorted(text for goods in self.FOLDERS for text in self.passages(goods)))


class Capture(Operation):
    """Through the spool, as a hook's events go. Each is a session, so that batching changes no count."""

    SAID = (QUOKKA, BADGERS, OTTERS)

    def prepare(self):
        Vault(self.home).close()

    def event(self, text):
        about = {"workspace": "default", "session": text, "agent": "codex", "time": "2026-01-01T12:00:00Z"}
        return {"id": text, "kind": "prompt", "text": f"We decided on this: {text}", **about}

    def run(self):
        spool = Spool(str(self.home))
        with Vault(self.home) as vault:
            for text in self.SAID:
                with explained_storage_errors():  # The hook reports this error itself.
                    spool.append([self.event(text)])
                yield text
                if text != self.SAID[0]:
                    drain_spool(self.home, vault.backend)
            unhindered(vault.run_jobs())

    def check(self, done):
        with self.verified() as vault:
            drain_spool(self.home, vault.backend)
            expect(Spool(str(self.home)).status().events, 0)
            again = vault.capture([self.event(text) for text in self.SAID]).events
            expect([each.outcome for each in again[: len(done)]], ["duplicate"] * len(done))
            expect(
                sum(e.replaces is None for e in opened(vault).ledger.everywhere(SessionEvent)), len(self.SAID)
            )


class Admission(Operation):
    """An agent's claim goes through the real verifier, and the owner decides another."""

    PNPM, REGION = "The shop uses pnpm.", "The shop runs in Frankfurt."

    def prepare(self):
        with Vault(self.home) as vault:
            self.passage = vault.remember(self.PNPM).id
            about = {"subject": "shop", "key": "region", "value": "Frankfurt"}
            self.waiting = vault.remember(self.REGION, **about, as_agent=True).id

    def propose(self, vault):
        about = {"subject": "shop", "key": "package_manager", "value": "pnpm", "cites": self.passage}
        return vault.remember(self.PNPM, **about, as_agent=True, idempotency_key="once")

    def run(self):
        with Vault(self.home) as vault:
            expect(unhindered(self.propose(vault)).outcome, "admitted")
            yield self.PNPM
            vault.approve(self.waiting)
            yield self.REGION
            unhindered(vault.run_jobs())

    def check(self, done):
        with self.verified() as vault:
            expect(set(done) - set(held(vault, Claim)), set())
            vault.run_jobs(retry=True)
            expect(self.propose(vault).outcome, "admitted")
            if self.REGION not in held(vault, Claim):
                vault.approve(self.waiting)
            expect(held(vault, Claim), sorted([self.PNPM, self.REGION]))


class WithABackup(Operation):
    """Its one backup holds the quokka, and its vault the badgers too."""

    def prepare(self):
        with Vault(self.home) as vault:
            self.quokka = vault.remember(QUOKKA).id
            self.backup = vault.create_backup(self.folder).id
            vault.remember(BADGERS)

    def sound_backups(self, vault):
        backups = vault.list_backups(self.folder).backups
        expect([each.problem for each in backups if each.problem], [])
        return {each.id: each.entries for each in backups}

    def prove(self, store, backup):
        on_any_disk = self.settings.model_copy(update={"warnings": WarningSettings(free_mib=0)})
        with Home(self.home).trial() as scratch:
            prove_restore(on_any_disk, scratch, BackupDirectory(self.folder, store.recovery_key), backup)


class Purge(WithABackup):
    def prepare(self):
        super().prepare()
        with Vault(self.home) as vault:
            vault.sync_pages()

    def forget(self, vault):
        return vault.forget(self.quokka, confirm=self.quokka, idempotency_key="once")

    def run(self):
        with Vault(self.home) as vault:
            if not self.forget(vault).outstanding:
                yield "no copy is left"

    def is_recoverable(self, vault):
        return b"quokka" in recoverable_text(opened(vault).store, self.home, self.folder)

    def check(self, done):
        with self.verified() as vault:
            expect(bool(done) and self.is_recoverable(vault), False)
            vault.run_jobs(retry=True)  # A purge that began is finished without being asked for again.
            outcome = (held(vault), self.is_recoverable(vault))
            expect(outcome, ([BADGERS, QUOKKA], True), ([BADGERS], False))
            expect(self.forget(vault).outstanding, ())
            expect((held(vault), self.is_recoverable(vault)), ([BADGERS], False))
            expect(list(self.sound_backups(vault)), [self.backup])

    def _entries_by_kind(self):
        """A certificate that named a copy is followed by one that names none."""
        return super()._entries_by_kind() | Counter(certificate=2)


class Backup(WithABackup):
    def run(self):
        with Vault(self.home) as vault:
            yield vault.create_backup(self.folder).id

    def check(self, done):
        with self.verified() as vault:
            expect(held(vault), [BADGERS, QUOKKA])
            backups = self.sound_backups(vault)
            expect({self.backup, *done} - set(backups), set())
            new = set(backups) - {self.backup} or {vault.create_backup(self.folder).id}
            expect(len(new), 1)
            self.prove(opened(vault).store, *new)


class Restore(WithABackup):
    def run(self):
        restore(self.settings, self.folder, self.backup, self.backup, None)
        yield "restored"

    def check(self, done):
        with self.verified() as vault:
            found = held(vault)
        expect(found, [QUOKKA], *([] if done else [[BADGERS, QUOKKA]]))
        if BADGERS in found:
            list(self.run())
        with self.verified() as vault:
            expect(texts(vault.recall("quokka badgers")), [QUOKKA])
            backups = self.sound_backups(vault)
            with_badgers = max(backups, key=backups.get)
            expect(with_badgers != self.backup, True)
            self.prove(opened(vault).store, with_badgers)
        expect(Home(self.home).set_aside(), [])


class Migration(WithABackup):
    """Format 1 has none yet. This one rebuilds a table, and fails if it is begun twice."""

    @staticmethod
    def step(database):
        database.execute("CREATE TABLE sizes (position INTEGER PRIMARY KEY, bytes INTEGER)")
        database.execute("ALTER TABLE markers RENAME TO old_markers")
        database.execute("CREATE TABLE markers (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID")
        for row in database.execute("SELECT position, length(body) FROM entries").fetchall():
            database.execute("INSERT INTO sizes VALUES (?, ?)", row)
        database.execute("INSERT INTO markers SELECT * FROM old_markers")
        database.execute("DROP TABLE old_markers")

    @contextmanager
    def upgraded(self):
        migrations = (*MIGRATIONS, self.step)
        with explained_storage_errors(), closing(Store(Home(self.home), migrations=migrations)) as store:
            upgrade(store, migrations)
            yield store

    def run(self):
        with self.upgraded():
            yield "migrated"

    def check(self, done):
        with closing(Database(self.home / "vault" / "ledger.db")) as database:
            version = format_version(database)
        expect(version - len(MIGRATIONS), 1, *([] if done else [0]))
        with self.upgraded() as store:
            expect(format_version(store.database), len(MIGRATIONS) + 1)
            expect(store.database.value("SELECT count(*) FROM sizes"), store.ledger.head().position)
            store.database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")  # For today's `verify`.
        with self.verified() as vault:
            expect(held(vault), [BADGERS, QUOKKA])
            expect(max(self.sound_backups(vault).values()), vault.status().ledger_entries)


class Rotation(WithABackup):
    def prepare(self):
        super().prepare()
        self.old_key = Home(self.home).key_file.read_bytes()

    def run(self):
        export_recovery_key(self.settings, self.disk / "recovery.key")
        yield "exported"
        rotate_master_key(self.settings, None)
        yield "rotated"

    def check(self, done):
        expect("exported" in done and not (self.disk / "recovery.key").exists(), False)
        expect("rotated" in done and Home(self.home).key_file.read_bytes() == self.old_key, False)
        with self.verified() as vault:
            expect(held(vault), [BADGERS, QUOKKA])
        list(self.run())
        with self.verified() as vault:
            expect(list(self.sound_backups(vault)), [self.backup])


class Pages(Operation):
    """A page that the fault damaged would be taken for one that its owner edited."""

    def prepare(self):
        with Vault(self.home) as vault:
            vault.remember(" ".join([QUOKKA, BADGERS, OTTERS] * 30))

    def run(self):
        with Vault(self.home) as vault:
            if not vault.sync_pages().remaining:
                yield "synced"

    def check(self, done):
        with self.verified() as vault:
            report = vault.sync_pages()
            expect((report.taken, report.notices), ((), ()))
            pages = [page.read_text() for page in (self.home / "pages").rglob("*.md")]
            expect([bool(seal and seal.is_intact) for seal in map(seal_of, pages)], [True] * report.pages)


OPERATIONS = {
    kind.__name__.lower(): kind
    for kind in (Import, Capture, Admission, Purge, Backup, Restore, Migration, Rotation, Pages)
}


@cache
def rehearsed(name):
    """Run once undisturbed, which also loads all that its forks will need."""
    return OPERATIONS[name](Path.cwd() / name)
