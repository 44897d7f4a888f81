import shutil

import pytest

from memvault import Vault
from memvault.errors import InvalidInput
from memvault.features.backups import residence
from tests.support.folders import every_byte_under
from tests.support.forensics import recoverable_text
from tests.support.vaults import opened, texts

OTTERS, BADGERS = "Otters hold hands.", "Badgers dig setts."


def held(home):
    with Vault(home) as vault:
        return set(texts(vault.recall("otters badgers")))


@pytest.fixture
def on_another_machine(tmp_path, monkeypatch):
    def go():
        (tmp_path / "machine-id").write_text("another")
        monkeypatch.setattr(residence, "_MACHINE_ID", tmp_path / "machine-id")

    return go


@pytest.mark.parametrize("made_by", ["copying", "a drill"])
def test_a_fork_leaves_its_origins_backups_alone(backup, folder, home, tmp_path, restore_into, made_by):
    fork, before = tmp_path / "fork", every_byte_under(folder)
    if made_by == "copying":
        shutil.copytree(home, fork)
    else:
        assert "--take-over" in restore_into(fork, backup).notices[0]
    with Vault(fork) as vault:
        (named,) = vault.forget("otters.md", confirm="otters.md").outstanding
        vault.revoke("badgers.md")
        with pytest.raises(InvalidInput, match="must not mix"):
            vault.create_backup(folder)
        assert (f"belongs to the home at {home}" in named, vault.status().jobs) == (True, ())
        assert str(home) in vault.status().reminders[0]
        vault.create_backup(tmp_path / "its own")
    home.rename(tmp_path / "lost")
    with Vault(fork) as vault:  # The loss of its origin does not make its purge the origin's.
        vault.run_jobs(retry=True)
    assert every_byte_under(folder) == before
    restore_into(fork, backup)
    assert held(fork) == set()  # What it forgot and revoked outlives its restore.
    assert every_byte_under(folder) == before


@pytest.mark.parametrize("event", ["renamed", "moved to another folder", "lost", "in a new container"])
def test_a_home_that_lives_on_elsewhere_keeps_its_backups(
    backup, folder, home, tmp_path, restore_into, on_another_machine, event
):
    new = tmp_path / "new"
    if event == "renamed":
        home.rename(new)
    elif event == "in a new container":
        new = home
        on_another_machine()
    elif event == "lost":
        shutil.rmtree(home)
        Vault(home).close()  # Any command sets up an empty vault there.
        restore_into(new := home, backup)
    else:
        new.mkdir()
        new = home.rename(new / "deeper")
    with Vault(new) as vault:
        assert vault.forget("otters.md", confirm="otters.md").outstanding == ()
        assert b"otters" not in recoverable_text(opened(vault).store, new, folder)
        vault.create_backup(folder)
    assert "--take-over" in restore_into(tmp_path / "drill", backup).notices[0]


@pytest.mark.parametrize("has_machine_id", [True, False])
@pytest.mark.parametrize(
    "event",
    ["moved to another disk", "copied, and the original moved", "copied back from another disk", "restored"],
)
def test_a_home_that_may_be_a_copy_warns_and_spares_every_folder_until_one_step(
    backup, folder, home, tmp_path, restore_into, monkeypatch, event, has_machine_id
):
    if not has_machine_id:
        monkeypatch.setattr(residence, "_MACHINE_ID", tmp_path / "none")
    second, new, far = tmp_path / "second", tmp_path / "new", tmp_path / "far" / "home"
    with Vault() as vault:
        for each in (folder, second):
            vault.create_backup(each)
    if event == "copied, and the original moved":
        shutil.copytree(home, new)
    shutil.copytree(home, new if event == "moved to another disk" else far)
    shutil.rmtree(home)
    if event == "copied back from another disk":
        new = shutil.copytree(far, home)
    elif event == "restored":
        restore_into(new := new if has_machine_id else home, backup)
    before = every_byte_under(folder), every_byte_under(second)
    with Vault(new) as vault:
        issued = vault.forget("otters.md", confirm="otters.md")
        assert (len(issued.outstanding), (every_byte_under(folder), every_byte_under(second))) == (2, before)
        assert any(f"create {folder} --take-over" in each for each in vault.status().warnings)
        vault.create_backup(folder, take_over=True)
        left = [each for each in vault.certificate(issued.purge).outstanding if "a restore left" not in each]
        assert (vault.status().warnings, left) == ((), [])
        vault.create_backup(second)
        assert b"otters" not in recoverable_text(opened(vault).store, new, folder)


def test_on_another_machine_a_purge_spares_the_folder_until_a_backup_takes_it(
    backup, folder, tmp_path, restore_into, on_another_machine, home
):
    on_another_machine()
    shutil.rmtree(home)
    restore_into(tmp_path / "new", backup)
    before = every_byte_under(folder)
    with Vault(tmp_path / "new") as vault:
        issued = vault.forget("otters.md", confirm="otters.md")
        assert ("another machine" in issued.outstanding[0], every_byte_under(folder)) == (True, before)
        vault.create_backup(folder)
        assert vault.certificate(issued.purge).outstanding == ()


def test_a_fork_that_takes_over_sets_the_other_history_aside(backup, folder, home, tmp_path, restore_into):
    fork = shutil.copytree(home, tmp_path / "fork")
    with Vault() as origin, Vault(fork) as heir:
        for each in (origin, heir):  # Both make a key for the same new workspace and file.
            each.import_paths(shutil.copy(tmp_path / "notes/otters.md", tmp_path / "notes/more.md"))
        origin.forget("badgers.md", confirm="badgers.md")
        theirs = origin.create_backup(folder).id
        ours = heir.create_backup(folder, take_over=True)
        (aside,) = folder.glob("replaced-*")
        assert (str(aside) in ours.notices[0], heir.status().reminders) == (True, ())
        with pytest.raises(InvalidInput, match=f"belongs to the home at {fork}"):
            origin.create_backup(folder)
        assert str(aside) in heir.forget("more.md", confirm="more.md").outstanding[0]
    restore_into(tmp_path / "theirs", theirs, aside)
    restore_into(tmp_path / "ours", ours.id)
    assert (held(tmp_path / "theirs"), BADGERS in held(tmp_path / "ours")) == ({OTTERS}, True)


def test_a_home_put_back_from_an_older_copy_does_not_overwrite_what_came_later(
    backup, folder, home, tmp_path
):
    shutil.copytree(home, tmp_path / "older")
    with Vault() as vault:
        vault.revoke("otters.md")
    shutil.rmtree(home)
    (tmp_path / "older").rename(home)
    with Vault() as vault, pytest.raises(InvalidInput, match="later writes"):
        vault.create_backup(folder)


@pytest.mark.parametrize("takes_its_name", [False, True])
def test_a_copy_is_a_fork_though_its_origin_was_renamed(backup, folder, home, tmp_path, takes_its_name):
    before, copy = every_byte_under(folder), home if takes_its_name else tmp_path / "copy"
    shutil.copytree(home.rename(home.with_name("the real one")), copy)
    with Vault(copy) as vault:
        assert "belongs to" in vault.forget("otters.md", confirm="otters.md").outstanding[0]
    assert every_byte_under(folder) == before


def test_a_copy_leaves_a_folder_of_format_1_to_its_origin(backup, folder, home, tmp_path):
    (folder / "standing").unlink()
    (home / "residence").unlink()
    before = every_byte_under(folder)
    with Vault(shutil.copytree(home, tmp_path / "copy")) as vault:
        assert vault.forget("otters.md", confirm="otters.md").outstanding != ()
    assert every_byte_under(folder) == before
    with Vault(home) as vault:
        vault.create_backup(folder)


def test_restoring_from_before_a_purge_leaves_the_later_backups_whole(backup, folder, home, restore_into):
    with Vault(home) as vault:
        doomed = vault.remember("Herons wade in the shallow reeds.").id
        vault.remember("Herons wade in the shallow reeds. Dana owns the billing service.")
        earlier = vault.create_backup(folder).id
        vault.forget(doomed, confirm=doomed)
        later = vault.create_backup(folder).id
    for each in (earlier, later):
        restore_into(home, each)
    with Vault(home) as vault:
        assert texts(vault.recall("who owns billing?")) == ["[forgotten] Dana owns the billing service."]
