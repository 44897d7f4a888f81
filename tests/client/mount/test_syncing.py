"""A mount's filesystem and spool against a real vault, without the kernel between."""

import errno
import os
import random
from contextlib import ExitStack, closing

import pytest

from memvault.client.local import LocalBackend
from memvault.client.mount.filesystem import TROUBLES, Filesystem
from memvault.client.mount.places import MountFolder, MountRecord
from memvault.client.mount.replica import Replica
from memvault.client.mount.syncing import Syncer
from memvault.domain.contract import AGENT_CONTRACT, LOCAL_OWNER, Caller, Right
from memvault.domain.files import errno_of
from memvault.errors import MemvaultError, Unavailable
from tests.support.vaults import opened

pytestmark = pytest.mark.usefixtures("loaded_models")

SEEDS = range(int(os.environ["MOUNT_SEEDS"])) if "MOUNT_SEEDS" in os.environ else (1, 82, 113, 131)
AGENT = Caller("agent", AGENT_CONTRACT.model_copy(update={"workspaces": ("default",)}), "agent")


class Machine:
    """Its link to the vault can be cut, lose a reply, or be slow enough for more to happen meanwhile."""

    url = "http://vault"

    def __init__(self, vault, home, caller=LOCAL_OWNER):
        self.is_online = True
        self.before_reply = lambda: None
        self._caller, self._backend = caller, LocalBackend(opened(vault), caller)
        self.place = MountFolder.of(home, MountRecord(workspace="default", url=self.url, path=home))
        self.start()

    def start(self):
        """Also after a kill: only what is on disk carries over."""
        self.syncer = Syncer(Replica(self.place.spool()), self, "default", self._caller.contract)
        self.syncer.refresh()
        self.files = Filesystem(self.syncer)

    def close(self):
        self.syncer.close()

    def call(self, operation, request):
        if not self.is_online:
            raise Unavailable("The link is down.")
        reply = self._backend.call(operation, request)
        if operation.right is Right.WRITE:
            self.before_reply()
        return reply

    def write(self, path, text, flags=os.O_TRUNC):
        try:
            number = self.files.open(path, os.O_WRONLY | flags)
        except FileNotFoundError:
            number = self.files.create(path, os.O_WRONLY, executable=False)
        self.files.write(number, text.encode(), 0)
        self.files.close(number)

    def read(self, path):
        number = self.files.open(path, os.O_RDONLY)
        content = self.files.read(number, 2**20, 0)
        self.files.close(number)
        return content.decode()

    def tree(self, folder="/"):
        found = {}
        for info in self.files.entries(folder):
            if info.is_folder:
                found |= {info.path: None} | self.tree(info.path)
            elif not info.read_only:
                found[info.path] = self.read(info.path)
        return found

    def spooled(self):
        return [path.read_bytes() for path in self.place.folder.rglob("*") if path.is_file()]


@pytest.fixture
def machine(vault, tmp_path):
    with ExitStack() as stack:
        yield lambda name="one", **options: stack.enter_context(
            closing(Machine(vault, tmp_path / name, **options))
        )


def stored(vault):
    entries = (each for each in vault.list_files(recursive=True).entries if not each.read_only)
    return {e.path: None if e.is_folder else vault.read_file(e.path).content.decode() for e in entries}


def errno_from(act):
    try:
        act()
    except OSError as error:
        return error.errno
    except MemvaultError as error:
        return errno_of(error)
    return None


@pytest.mark.parametrize("seed", SEEDS)
def test_whatever_fails_the_vault_ends_like_a_real_folder(vault, machine, tmp_path, seed):
    vault.set_memory_paths([])
    chance, one, real = random.Random(seed), machine(), tmp_path / "real"
    real.mkdir()

    def act():
        a, b = ("/" + "/".join(chance.choices("xyz", k=chance.choice((1, 1, 2)))) for _ in range(2))
        here, there, text = real / a[1:], real / b[1:], f"Text {chance.randrange(10**6)}."
        on_disk, on_mount = chance.choice(
            [
                (lambda: here.write_text(text), lambda: one.write(a, text)),
                (lambda: here.write_text(here.read_text() + text), lambda: one.write(a, text, os.O_APPEND)),
                (here.mkdir, lambda: one.files.make_folder(a)),
                (here.rmdir if here.is_dir() else here.unlink, lambda: one.files.remove(a)),
                *[(lambda: here.rename(there), lambda: one.files.rename(a, b))] * 2,
            ]
        )
        if errno_from(on_disk) is None:
            on_mount()

    def meanwhile():
        for _ in range(chance.choice((0, 0, 0, 4))):
            act()
        if chance.random() < 0.15:
            raise Unavailable("The reply was lost.")

    def expected():
        return {f"/{p.relative_to(real)}": None if p.is_dir() else p.read_text() for p in real.rglob("*")}

    one.before_reply = meanwhile
    for _ in range(150):
        act()
        if chance.random() < 0.15:
            one.syncer.sync(lambda path: chance.random() < 0.8)
            one.syncer.refresh()
            assert one.tree() == expected()
        if chance.random() < 0.03:
            one.close()
            one.start()
    one.before_reply = lambda: None
    backlog = one.syncer.drain()
    assert (backlog.is_delivered, backlog.notices) == (True, ())
    assert stored(vault) == one.tree() == expected()
    assert one.spooled() == [b""]


def test_each_way_of_saving_is_one_new_version_of_one_source(vault, machine):
    vault.write_file("/a.md", "One.")
    one = machine()
    one.write("/.a.md.swp", "Never saved.")
    one.write("/sedX1b2c3", "Two.")
    one.files.rename("/sedX1b2c3", "/a.md")
    one.syncer.drain()
    one.files.rename("/a.md", "/a.md~")
    one.write("/a.md", "Three.")
    assert one.syncer.drain().editor_files == 2
    assert one.read("/a.md~") == "Two."
    one.files.make_folder("/folder")
    one.files.rename("/a.md", "/folder/b.md")
    one.syncer.drain()
    (source,) = vault.list_sources()
    assert (source.label, len(vault.show_source(source.id).snapshots)) == ("folder/b.md", 3)


@pytest.mark.parametrize("has_arrived", [False, True])
def test_when_two_machines_change_a_file_both_versions_are_kept(vault, machine, has_arrived):
    vault.write_file("/plan.md", "First.")
    one, two = machine("one"), machine("two")
    two.read("/plan.md")
    one.write("/plan.md", "One's.")
    one.syncer.drain()
    if has_arrived:  # While its editor still shows the first.
        two.syncer.refresh()
    two.write("/plan.md", "Two's.")
    two.syncer.drain()
    one.syncer.refresh()
    (copy,) = stored(vault).keys() - {"/plan.md"}
    assert one.tree() == two.tree() == {"/plan.md": "One's.", copy: "Two's."}
    assert copy in two.read(TROUBLES)
    two.files.remove(TROUBLES)
    assert errno_from(lambda: two.files.stat(TROUBLES)) == errno.ENOENT


def test_a_removal_takes_nothing_that_this_machine_has_not_seen(vault, machine):
    for path in ("/a/edited.md", "/a/same.md"):
        vault.write_file(path, "First.")
    one = machine()
    for path in ("/a/edited.md", "/a/same.md", "/a"):
        one.files.remove(path)
    vault.write_file("/a/edited.md", "Second.")
    assert one.syncer.drain().is_delivered
    assert one.tree() == stored(vault) == {"/a": None, "/a/edited.md": "Second."}


def test_a_refused_write_is_shown_and_kept_and_holds_nothing_up(vault, machine):
    one = machine(caller=AGENT)
    one.write("/guarded.md", "---\nsensitivity: restricted\n---\nText.")
    one.write("/plain.md", "Text.")
    assert [each.path for each in one.syncer.drain().refused] == ["/guarded.md"]
    one.close()
    one.start()
    assert "/guarded.md: refused" in one.read(TROUBLES)
    assert "restricted" in one.read("/guarded.md")
    assert stored(vault) == {"/plain.md": "Text."}
    one.write("/guarded.md", "Mended.")
    assert one.syncer.drain().is_delivered


def test_a_token_loses_a_file_as_soon_as_it_is_withheld_and_cannot_edit_a_masked_one(vault, machine):
    vault.write_file("/a.md", "The spare key is in the shed.")
    vault.write_file("/b.md", "export DB_PASSWORD=canary-71")
    one = machine(caller=AGENT)
    assert "shed" in one.read("/a.md")
    assert "canary" not in one.read("/b.md")
    assert errno_from(lambda: one.write("/b.md", "More.", os.O_APPEND)) == errno.EACCES
    vault.revoke(vault.recall("spare key").results[0].id)
    assert one.read("/a.md") == "[withheld]"
    one.syncer.refresh()
    one.is_online = False
    assert errno_from(lambda: one.read("/a.md")) == errno.EIO


def test_nothing_on_a_machine_that_was_away_brings_a_purged_file_back(vault, machine):
    for name in "abc":
        vault.write_file(f"/{name}.md", f"The canary of {name}.")
    one = machine()
    one.syncer.prefetch()
    one.is_online = False
    one.write("/a.md", " More.", os.O_APPEND)
    one.write("/.a.md.swp", one.read("/a.md"))
    one.files.rename("/b.md", "/renamed.md")
    one.write("/renamed.md", " More.", os.O_APPEND)
    one.write("/copy.md", one.read("/c.md"))
    still_open = one.files.open("/c.md", os.O_WRONLY | os.O_APPEND)
    assert not any(b"canary" in content or b"renamed" in content for content in one.spooled())
    for name in "abc":
        vault.forget(f"{name}.md", confirm=f"{name}.md")
    one.is_online = True
    one.syncer.drain()
    one.files.write(still_open, b" More.", 0)
    one.files.close(still_open)
    assert len(one.syncer.drain().notices) == 4
    assert one.tree() == stored(vault) == {}
    assert one.spooled() == [b""]
    assert not any(b"canary" in content for content in one.syncer.replica.cache.contents.values())


def test_a_torn_journal_line_is_passed_over_and_damage_is_reported(machine):
    one = machine()
    one.write("/a.md", "Kept.")
    journal = one.place.folder / "journal"
    journal.write_bytes(journal.read_bytes() + b"half a li")
    one.close()
    one.start()
    one.write("/b.md", "Kept too.")
    assert one.place.spool().changes.keys() == {"/a.md", "/b.md"}
    one.close()
    lines = journal.read_bytes()
    journal.write_bytes(bytes([lines[0] ^ 1]) + lines[1:])
    assert one.place.spool().changes.keys() == {"/a.md", "/b.md"}
    journal.write_bytes(b"AAAA" + lines)
    one.start()
    assert one.place.spool().changes.keys() == {"/b.md"}
    assert "damaged" in one.syncer.backlog().notices[0].reason
