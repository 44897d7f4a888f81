"""One owner's home, notes and backup drive, and the work and the accidents that befall them."""

import copy
import shutil
import sqlite3
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import pytest

from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.errors import MemvaultError, NotFound, Unauthenticated
from memvault.features.access.tokens import authenticate
from memvault.features.backups.recovery_key import export_recovery_key
from memvault.features.backups.restore import restore
from tests.pressure.expectations import SENTENCES, Model
from tests.support.folders import every_byte_under
from tests.support.vaults import as_if_never_copied, opened, tamper, texts

RULE = '[[rules]]\npath = "notes/health"\nsensitivity = "restricted"\n'
RESTRICTIONS = (
    "sensitivity: restricted",
    "sensitivity: confidential",
    "sensitivty: restricted",
    "domain: privat",
)


@dataclass
class Note:
    folder: str
    name: str
    lines: list[str]
    front_matter: str = ""
    is_restricted: bool = False
    dropped: set[str] = field(default_factory=set)
    fate: set[str] | None = None
    """The model's set that the whole file was put in, if it was revoked or forgotten."""

    @property
    def text(self):
        return (f"---\n{self.front_matter}\n---\n" if self.front_matter else "") + "\n\n".join(self.lines)


class Household:
    def __init__(self, directory, chance):
        self.directory, self.chance = directory, chance
        self.model, self.steps = Model(), ["begin"]
        self.unsaid = chance.sample(SENTENCES, len(SENTENCES))
        self.home, self.root, self.drive = directory / "home", directory / "notes", directory / "drive"
        self.folders = {name: name for name in ("work", "garden", "health")}
        self.notes, self.revoked_tokens = [], []
        self.unmounted_folder, self.is_drive_mounted, self.is_drive_behind = None, True, False
        self.clock_error = timedelta()
        self.home.mkdir(parents=True)
        self.drive.mkdir()
        (self.home / "config.toml").write_text(RULE)
        self.vault = self._open(self.home)

    def begin(self):
        """Five notes, an agent's token and a backup, which are then set aside for `again`."""
        for folder in ("work", "work", "garden", "garden", "health"):
            self._write_note(folder, lines=2 if len(self.notes) % 2 == 0 else 1)
        self.import_notes()
        self.token = self.vault.create_token("agent").token
        self.back_up()
        self.vault.close()
        self.vault = None
        self.directory.rename(self.directory.with_name("prepared"))

    def again(self, chance):
        """A household as `begin` left this one, at the same paths."""
        shutil.copytree(self.directory.with_name("prepared"), self.directory)
        as_if_never_copied(self.home)
        other = copy.deepcopy(self)
        other.chance, other.vault = chance, other._open(other.home)
        chance.shuffle(other.unsaid)
        return other

    # Work

    def import_notes(self):
        self.vault.import_paths(self.root)
        seen = [note for note in self.notes if note.folder != self.unmounted_folder]
        self.model.take(
            added={line for note in seen for line in note.lines},
            ended={line for note in seen for line in note.dropped},
        )

    def write(self):
        self._write_note(
            self.chance.choice([each for each in ("work", "garden") if each != self.unmounted_folder])
        )
        self.import_notes()

    def write_restricted(self):
        folder = "garden" if self.unmounted_folder == "work" else "work"
        self._write_note(folder, front_matter=self.chance.choice(RESTRICTIONS))
        self.import_notes()

    def edit(self):
        self._edit(self._a_note())
        self.import_notes()

    def remember(self):
        sentence, is_restricted = self.unsaid.pop(), self.chance.random() < 0.4
        self._say(sentence, "restricted" if is_restricted else "")
        self.vault.remember(sentence, sensitivity="restricted" if is_restricted else None)
        self.model.take(added={sentence})
        self.model.restricted.update([sentence] if is_restricted else [])

    def restrict(self):
        if found := self._a_source():
            note, source = found
            self.vault.classify(source, sensitivity="restricted")
            note.is_restricted = True
            self.model.restricted.update(note.lines, note.dropped)
            self._decided()

    def back_up(self):
        if not self.is_drive_mounted:
            with pytest.raises(MemvaultError):
                self.vault.create_backup(self.drive)
            assert not any(self.drive.iterdir()), "the empty mount point was written to"
            return
        self.model.backups[self.vault.create_backup(self.drive).id] = self.model.contents
        self.is_drive_behind = False

    def write_pages(self):
        self.vault.sync_pages()
        plain = every_byte_under(self.home / "pages")
        shown = {each for each in SENTENCES if each.removesuffix(".").encode() in plain}
        hidden = self.model.forgotten | self.model.revoked | self.model.restricted
        assert not shown & hidden, f"the pages hold {sorted(shown & hidden)}"

    def forget_line(self):
        if memory := self._a_memory():
            self._forget(memory.id)
            self.model.forgotten.add(memory.text)

    def forget_file(self):
        if found := self._a_source():
            note, source = found
            self._forget(source)
            note.fate = self.model.forgotten
            note.fate.update(note.lines, note.dropped)

    def revoke_line(self):
        if memory := self._a_memory():
            self.vault.revoke(memory.id)
            self.model.revoked.add(memory.text)
            self._decided()

    def revoke_file(self):
        if found := self._a_source():
            note, source = found
            self.vault.revoke(source)
            note.fate = self.model.revoked
            note.fate.update(note.lines, note.dropped)
            self._decided()

    def revoke_token(self):
        self.vault.revoke_token(authenticate(opened(self.vault), self.token).id)
        self.revoked_tokens.append(self.token)
        self._decided()
        self._issue_token()

    # Accidents

    def use_a_copy(self):
        """Whatever is done in a scratch copy of the home, the original and its backups lose nothing."""
        memory, scratch = self._a_memory(), self.directory / f"copy-{len(self.steps)}"
        if self.is_drive_mounted and self.chance.random() < 0.3:
            self._say("made by a restore")
            newest = list(self.model.backups)[-1]
            restore(load_settings(scratch), self.drive, newest, newest, self._recovery_key())
        else:
            with self._closed():
                shutil.copytree(self.home, scratch)
        with self._open(scratch) as fork:
            if memory:
                with suppress(NotFound):  # It may be newer than the backup.
                    fork.forget(memory.id, confirm=memory.id)
            if self.is_drive_mounted and self.chance.random() < 0.5:
                self._say("and backs up")
                with pytest.raises(MemvaultError):
                    fork.create_backup(self.drive)

    def restore(self):
        self._restore(self.home, None)

    def lose_the_home(self):
        """Only the drive and the recovery key are left. A drive that was away knows nothing of that time."""
        if self.is_drive_behind or not self.is_drive_mounted:
            return self._say("not now")
        self._restore(self.directory / f"home-{len(self.steps)}", self._recovery_key())
        return self._claim_the_drive()

    def move_to_another_disk(self):
        with self._closed():
            old, self.home = self.home, shutil.copytree(self.home, self.directory / f"home-{len(self.steps)}")
            shutil.rmtree(old)
        if not self.is_drive_mounted:
            self.unmount_drive()
        self._claim_the_drive()

    def leap(self):
        days = self.chance.choice((-400, 100, 400, 4_000))
        self._say(f"{days} days")
        with self._closed():
            self.clock_error = timedelta(days=days)
        self.vault.run_jobs()
        if self.chance.random() < 0.5:
            self.chance.choice((self.remember, self.edit))()
        with self._closed():
            self.clock_error = timedelta()

    def unmount_folder(self):
        """Or mount it again."""
        away = self.directory / "unmounted"
        if self.unmounted_folder:
            away.replace(self.root / self.folders[self.unmounted_folder])
            self.unmounted_folder = None
        else:
            self.unmounted_folder = self.chance.choice(("work", "garden"))
            mount_point = self.root / self.folders[self.unmounted_folder]
            mount_point.rename(away)
            mount_point.mkdir()
        self._say(self.unmounted_folder or "mounted again")
        self.import_notes()

    def unmount_drive(self):
        """Or mount it again."""
        away = self.directory / "drive-away"
        if self.is_drive_mounted:
            self.drive.rename(away)
            self.drive.mkdir()
        else:
            self._say("mounted again")
            away.replace(self.drive)
        self.is_drive_mounted = not self.is_drive_mounted

    def rename(self):
        if self.unmounted_folder:
            self.unmount_folder()
        folder = self.chance.choice((None, *self.folders))
        self._say(folder or "the whole folder")
        if folder:
            old, self.folders[folder] = self.folders[folder], f"{folder}-{len(self.steps)}"
            (self.root / old).rename(self.root / self.folders[folder])
        else:
            self.root = self.root.rename(self.directory / f"notes-{len(self.steps)}")
        if self.chance.random() < 0.5:
            self._edit(self.chance.choice([note for note in self.notes if folder in (None, note.folder)]))
        self.import_notes()

    def flip_a_bit(self):
        """In an entry that a backup holds. Until it is mended, it may cost something, but reveals nothing."""
        if not self.is_drive_mounted:
            self.unmount_drive()
        self.back_up()
        with self._closed():
            with closing(sqlite3.connect(self.home / "vault" / "ledger.db")) as ledger:
                rows = ledger.execute("SELECT position, kind, CAST(body AS BLOB) FROM entries").fetchall()
            position, kind, body = self.chance.choice(rows)
            self._say(f"entry {position}, a {kind}")
            flipped = bytearray(body)
            flipped[self.chance.randrange(len(body))] ^= 1 << self.chance.randrange(8)
            harm = f"UPDATE entries SET body = x'{flipped.hex()}'"
            if position < len(rows) and self.chance.random() < 0.3:  # A cut end needs a restore.
                self._say("or rather, it is deleted")
                harm = "DELETE FROM entries"
            tamper(self.home, f"{harm} WHERE position = {position}")
        if position == max(at for at, its_kind, _ in rows if its_kind == "policy"):
            self.model.restricted.add(
                self.unsaid[-1]
            )  # The strictest policy stands in, and guards the next note.
        self.remember()
        assert not self.vault.verify().ok, "the damage was not noticed"
        self._check_recall(self.vault, is_agent=False, is_whole=False)
        with suppress(Unauthenticated):
            self._check_recall(self._agent(), is_agent=True, is_whole=False)
        self._check_tokens()
        self.vault.mend(self.drive if kind == "backup_folder" else None)  # That entry says where it is.

    # Checks

    def check(self):
        self._check_recall(self.vault, is_agent=False)
        self._check_recall(self._agent(), is_agent=True)
        self._check_tokens()
        assert (damage := self.vault.verify().damage) == (), damage

    def _check_recall(self, vault, *, is_agent, is_whole=True):
        """Each sentence is asked for, unless an earlier answer has shown it."""
        who, served = "the agent" if is_agent else "the owner", set()
        owed = self.model.owed(to_agent=is_agent) if is_whole else set()
        withheld = self.model.withheld(from_agent=is_agent).difference(self.unsaid)
        for sentence in sorted(owed | withheld):
            if sentence not in served:
                shown = "\n".join(texts(vault.recall(sentence)))
                served.update(each for each in SENTENCES if each in shown)
        assert not served & withheld, f"{who} is served {sorted(served & withheld)}"
        assert owed <= served, f"{who} cannot recall {sorted(owed - served)}"

    def _check_tokens(self):
        for token in self.revoked_tokens:
            with pytest.raises(Unauthenticated):
                authenticate(opened(self.vault), token)

    # Parts of the steps

    def _say(self, *details):
        self.steps[-1] += "".join(f" · {each}" for each in details if each != "")

    def _open(self, home):
        vault = open_vault(load_settings(home), lambda: datetime.now(UTC) + self.clock_error)
        return Vault(home, backend=LocalBackend(vault))

    @contextmanager
    def _closed(self):
        self.vault.close()
        try:
            yield
        finally:
            self.vault = self._open(self.home)

    def _agent(self):
        vault = opened(self.vault)
        return Vault(self.home, backend=LocalBackend(vault, authenticate(vault, self.token)))

    def _issue_token(self):
        self.token = self.vault.create_token(f"agent {len(self.steps)}").token

    def _recovery_key(self):
        export_recovery_key(load_settings(self.home), path := self.directory / "recovery.key")
        return path

    def _restore(self, home, key):
        if not self.is_drive_mounted:
            self.unmount_drive()
        backups = list(self.model.backups)
        chosen = self.chance.choice(backups)
        self._say(f"backup {backups.index(chosen) + 1} of {len(backups)}")
        with self._closed():
            if home != self.home:
                shutil.rmtree(self.home)
            safety = restore(load_settings(home), self.drive, chosen, chosen, key).safety_backup
            self.home = home
        if safety:
            self.model.backups[safety] = self.model.contents
        self.model.contents = self.model.backups[chosen]
        self._issue_token()

    def _claim_the_drive(self):
        """The one step that the vault's warning asks for."""
        assert any("--take-over" in each for each in self.vault.status().warnings), "nothing asks for it"
        self.model.backups[self.vault.create_backup(self.drive, take_over=True).id] = self.model.contents
        self.is_drive_behind = False

    def _forget(self, target):
        certificate = self.vault.forget(target, confirm=target)
        assert self.is_drive_mounted or certificate.outstanding, "the certificate hides the absent drive"
        self._decided()

    def _decided(self):
        self.is_drive_behind |= not self.is_drive_mounted

    def _write_note(self, folder, lines=1, front_matter=""):
        note = Note(
            folder, f"{len(self.notes)}.md", [], front_matter, folder == "health" or bool(front_matter)
        )
        self.notes.append(note)
        self._add_lines(note, lines)

    def _edit(self, note):
        if self.chance.random() < 0.5 and len(note.lines) > 1:
            note.dropped.add(line := note.lines.pop(self.chance.randrange(len(note.lines))))
            self._say(f"drops {line}")
        self._add_lines(note, 1)

    def _add_lines(self, note, count):
        lines = [self.unsaid.pop() for _ in range(count)]
        note.lines += lines
        self._say(f"{note.folder}/{note.name}", note.front_matter, *lines)
        self.model.restricted.update(lines if note.is_restricted else ())
        if note.fate is not None:
            note.fate.update(lines)
        path = self.root / self.folders[note.folder] / note.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(note.text)

    def _a_note(self):
        return self.chance.choice([note for note in self.notes if note.folder != self.unmounted_folder])

    def _a_memory(self, among=SENTENCES):
        """As the owner finds it: by asking."""
        if not (sentences := sorted(self.model.standing.intersection(among))):
            return None
        self._say(sentence := self.chance.choice(sentences))
        found = [each for each in self.vault.recall(sentence).results if each.text == sentence]
        assert found, f"the owner cannot recall {sentence!r}"
        return found[0]

    def _a_source(self):
        note = self.chance.choice(self.notes)
        if not self.model.contents.issuperset(note.lines):  # A restore took the vault behind the file.
            return None
        self._say(f"{note.folder}/{note.name}")
        memory = self._a_memory(among=note.lines)
        return memory and (note, memory.citations[0].source_id)
