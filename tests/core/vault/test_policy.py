import shutil

import pytest

from memvault import Vault
from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import load_settings
from memvault.domain.policy import USUAL
from memvault.errors import InvalidInput, NotFound
from memvault.features.backups.recovery_key import export_recovery_key
from memvault.features.backups.restore import restore
from tests.support.vaults import warned_of

RULE = '[[rules]]\npath = "notes/health"\nsensitivity = "restricted"\n'
CAREFUL = f'default_sensitivity = "high"\n{RULE}[retention]\nsession_days = 365\n[pages]\nenabled = false\n'
STALE = """default_sensitivity = "low"
rules = [{path = "notes", sensitivity = "high"}, {path = "diary", domain = "private"}]
retention = {session_days = 1}
pages = {enabled = true}
"""


def policy_in(home, config=None):
    if config is not None:
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_text(config)
    with Vault(home) as vault:
        return vault.policy().policy


def restored(home, other):
    with Vault(home) as vault:
        backup = vault.create_backup(other.parent / "backups")
    export_recovery_key(load_settings(home), other.parent / "key")
    restore(load_settings(other), other.parent / "backups", backup.id, backup.id, other.parent / "key")


def copied(home, other):
    shutil.copytree(home, other, ignore=shutil.ignore_patterns("config.toml"))


def exported(home, other):
    with Vault(home) as vault, Vault(other) as new:
        vault.export(other.parent / "export")
        new.load_export(other.parent / "export")


@pytest.mark.parametrize("carry", [restored, copied, exported])
def test_the_policy_goes_with_the_vault_and_a_stale_config_only_tightens_it(home, tmp_path, embedder, carry):
    careful, other = policy_in(home, CAREFUL), tmp_path / "other"
    assert (careful.retention.session_days, careful.pages.enabled, len(careful.rules)) == (365, False, 1)
    carry(home, other)
    assert policy_in(other) == careful

    stale = policy_in(other, STALE)

    assert stale.model_copy(update={"rules": stale.rules[:1]}) == careful
    assert [rule.path for rule in stale.rules] == ["notes/health", "diary"]
    with Vault(other) as vault:
        assert "policy" in warned_of(vault)
        vault.sync_pages()
    assert not (other / "pages").exists()


def test_a_home_follows_its_own_settings_as_they_are_edited(home):
    policy_in(home, CAREFUL)
    edited = policy_in(home, STALE)
    assert (edited.retention.session_days, edited.default_sensitivity) == (1, "low")
    assert (edited.pages.enabled, [rule.path for rule in edited.rules]) == (True, ["notes", "diary"])
    assert policy_in(home, "") == USUAL.model_copy(update={"rules": edited.rules})
    assert len(policy_in(home, RULE).rules) == 3


@pytest.mark.parametrize(
    ("variable", "value"),
    [("RETENTION__SESSION_DAYS", "1"), ("DEFAULT_SENSITIVITY", "low"), ("PAGES__RESTRICTED", "true")],
)
def test_a_variable_that_was_given_to_one_command_does_not_linger(home, monkeypatch, variable, value):
    monkeypatch.setenv(f"MEMVAULT_{variable}", value)
    assert policy_in(home) != USUAL
    monkeypatch.delenv(f"MEMVAULT_{variable}")
    assert policy_in(home) == USUAL


def test_a_process_that_read_the_settings_earlier_does_not_put_them_back(home):
    policy_in(home, STALE)
    earlier = load_settings(home)
    careful = policy_in(home, CAREFUL)
    reopened = open_vault(earlier)
    assert reopened.policy == careful
    reopened.close()


def test_a_command_outlasts_the_setting_and_lifts_a_rule(home):
    policy_in(home, CAREFUL)
    with Vault(home) as vault:
        reply = vault.set_policy({"retention.session_days": float("inf")}, lift=["notes/health"])
    assert reply.overruled == ("retention.session_days", "rules")
    assert (policy_in(home).rules, policy_in(home).retention.session_days) == ((), None)


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"values": {"session_days": 3}}, InvalidInput, "It has retention.session_days"),
        ({"values": {"retention.session_days": 0}}, InvalidInput, "session_days"),
        ({"values": {"pages.enabled": "maybe"}}, InvalidInput, "pages.enabled"),
        ({"rules": [{"path": "notes"}]}, InvalidInput, "a sensitivity"),
        ({"lift": ["notes"]}, NotFound, "no rule"),
    ],
)
def test_a_wrong_change_names_its_cause(home, change, error, cause):
    with Vault(home) as vault, pytest.raises(error, match=cause):
        vault.set_policy(**change)
    assert policy_in(home) == USUAL
