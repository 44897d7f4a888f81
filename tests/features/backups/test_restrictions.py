import shutil

import pytest

from memvault import Vault
from memvault.errors import Unauthenticated
from memvault.features.access.tokens import authenticate
from memvault.store.browser_sessions import BrowserSessions, Issued
from tests.support.vaults import opened, texts, values


@pytest.mark.parametrize("way", ["in place", "from the folder alone", "from a drive that was away"])
def test_what_was_withheld_after_a_backup_stays_withheld(backup, folder, home, tmp_path, restore_into, way):
    with Vault() as vault:
        token = vault.create_token("laptop", owner=True)
        now = opened(vault).clock()
        issued = Issued(caller=token.id, once=False, expires_at=now.replace(year=now.year + 4))
        sign_in = BrowserSessions(opened(vault).home).issue(issued, now)
        note = vault.remember("Quokkas smile.").id
        claim = vault.remember("Wombats live in Perth.", subject="wombat", key="lives_in", value="Perth").id
        pardoned = vault.remember("Herons wade.").id
        vault.set_policy({"retention.session_days": 30})
        older = vault.create_backup(folder).id
        if way == "from a drive that was away":
            folder.rename(tmp_path / "away")
        vault.revoke_token("laptop")
        for target in ("otters.md", note, claim, pardoned):
            vault.revoke(target)
        vault.revoke(pardoned, revoked=False)
        vault.classify("badgers.md", sensitivity="restricted", domain="private")
        vault.hold("badgers.md")
        vault.set_policy(
            {"retention.session_days": 400, "pages.enabled": False},
            rules=[{"path": "health", "sensitivity": "restricted"}],
        )
    if way == "from a drive that was away":
        (tmp_path / "away").rename(folder)
    elif way == "from the folder alone":
        shutil.rmtree(home)
    assert restore_into(home, older).restrictions_reapplied == 5
    with Vault() as vault:
        for secret in (token.token, sign_in):
            with pytest.raises(Unauthenticated):
                authenticate(opened(vault), secret)
        found = vault.recall("otters quokkas wombats herons")
        assert (texts(found), values(found), vault.verify().ok) == (["Herons wade."], [], True)
        (badgers,) = (source for source in vault.list_sources() if source.label == "badgers.md")
        assert (badgers.sensitivity, badgers.domain, badgers.on_hold) == ("restricted", "private", True)
        policy = opened(vault).policy
        assert (policy.retention.session_days, policy.pages.enabled, len(policy.rules)) == (400, False, 1)


def test_a_file_that_a_restore_took_away_is_as_withheld_when_it_comes_again(
    backup, home, notes, restore_into
):
    with Vault() as vault:
        vault.import_paths(notes.write("herons.md", "Herons wade."))
        vault.classify("herons.md", sensitivity="restricted")
        vault.revoke("herons.md")
    restore_into(home, backup)
    with Vault() as vault:
        vault.import_paths(notes / "herons.md")
        (herons,) = (source for source in vault.list_sources() if source.label == "herons.md")
        assert herons.sensitivity == "restricted"
        assert "Herons wade." not in texts(vault.recall("herons"))
        vault.revoke("herons.md", revoked=False)
        vault.import_paths(notes.write("herons.md", "Herons wade slowly."))
        assert "Herons wade slowly." in texts(vault.recall("herons"))


def test_an_old_drive_learns_from_the_folders_that_were_told_later(
    backup, folder, home, tmp_path, restore_into
):
    with Vault() as vault:
        vault.create_backup(tmp_path / "other")
        folder.rename(tmp_path / "away")
        vault.revoke("otters.md")
        vault.forget("badgers.md", confirm="badgers.md")
    shutil.rmtree(home)
    (tmp_path / "away").rename(folder)
    restored = restore_into(home, backup)
    assert (restored.restrictions_reapplied, restored.purges_reapplied) == (1, 1)


def test_what_a_restore_took_away_is_withheld_wherever_it_comes_back(
    backup, folder, home, notes, restore_into
):
    notes.write("birds/herons.md", "Herons wade.")
    notes.write("otters.md", "Otters hold hands.\n\nQuokkas smile.")

    def served(vault):
        return set(texts(vault.recall("otters herons quokkas"))) - {"Badgers dig setts."}

    with Vault() as vault:
        vault.import_paths(notes)
    under_other_ids = restore_into(home, backup).safety_backup
    with Vault() as vault:
        vault.import_paths(notes)
        vault.revoke("notes/birds/herons.md")
        vault.revoke(vault.recall("Quokkas smile.").results[0].id)
    (notes / "birds").rename(notes / "waders")
    for older in (backup, under_other_ids):
        restore_into(home, older)
        with Vault() as vault:
            assert served(vault) == {"Otters hold hands."}
            vault.import_paths(notes)
            assert served(vault) == {"Otters hold hands."}


def test_what_was_forgotten_under_another_id_stays_forgotten(backup, home, notes, restore_into):
    notes.write("herons.md", "Herons wade through shallow water.")
    notes.write("otters.md", "Otters hold hands.\n\nQuokkas smile at every camera.")
    with Vault() as vault:
        vault.import_paths(notes)
    under_other_ids = restore_into(home, backup).safety_backup
    with Vault() as vault:
        vault.import_paths(notes)
        for target in ("notes/herons.md", vault.recall("Quokkas smile.").results[0].id):
            vault.forget(target, confirm=target)
    restore_into(home, under_other_ids)
    with Vault() as vault:
        assert {each.text for each in vault.browse().memories} == {"Otters hold hands.", "Badgers dig setts."}


def test_no_restore_brings_back_a_confirmation(backup, folder, home, restore_into):
    with Vault() as vault:
        used, declined, untouched = (
            vault.request_action(f"Write to {each}.") for each in ("Ana", "Bo", "Cy")
        )
        for action in (used, declined, untouched):
            vault.confirm_action(action.id, action.sha256)
        older = vault.create_backup(folder).id
        vault.redeem_action(used.id, used.content)
        vault.decline_action(declined.id)
    restore_into(home, older)
    with Vault() as vault:
        assert [each.id for each in vault.list_actions().actions if each.state != "declined"] == [
            untouched.id
        ]
