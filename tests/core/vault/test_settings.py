import unicodedata

import pytest

from memvault.core.sources.class_rules import by_rules
from memvault.core.vault.settings import load_settings
from memvault.errors import InvalidInput
from memvault.features.health.checks import exposed_secrets


@pytest.fixture
def configured(home):
    def load(text, encoding="utf-8"):
        home.mkdir(exist_ok=True)
        (home / "config.toml").write_bytes(text.encode(encoding))
        return load_settings()

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_is_read_and_its_secret_noticed_however_it_was_saved(configured, home, encoding):
    settings = configured('client = "Zoë"\r\npassphrase = "canary-71"\r\n', encoding)
    (home / "config.toml").chmod(0o644)
    assert (settings.client, any(exposed_secrets(settings))) == ("Zoë", True)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('home = "/elsewhere"', "MEMVAULT_HOME"),
        ('_env_file = "a"', "unknown setting: _env_file"),
        ('embedder = ""', "embedder: write a path"),
        ('graph.token_file = "\\u0000"', "graph.token_file: write a path"),
        ("limits.parse_seconds = inf", "limits.parse_seconds"),
        ("provider.timeout_seconds = inf", "provider.timeout_seconds"),
        pytest.param("limits.text_mib = " + "9" * 5_000, "not valid TOML", id="long number"),
        pytest.param("rules = " + "[" * 5_000, "not valid TOML", id="deep list"),
        *(
            (f'[[rules]]\npath = "{path}"', "rules.0.path")
            for path in ("~/health", "/health", "./health", "")
        ),
    ],
)
def test_a_setting_that_cannot_work_is_named(configured, text, named):
    with pytest.raises(InvalidInput, match=named):
        configured(text)


def test_a_rule_covers_its_folder_however_the_accents_were_typed(configured):
    text = unicodedata.normalize("NFD", '[[rules]]\npath = "notes/Santé"\nsensitivity = "restricted"')
    assert by_rules(configured(text).rules, "notes/santé/a.md") == {"sensitivity": "restricted"}


def test_a_relative_path_starts_at_the_home_and_an_unknown_user_is_a_name(configured, home):
    settings = configured('embedder = "mine"\ngraph.token_file = "~nobody-at-all/token"')
    assert (settings.embedder, settings.graph.token_file) == (home / "mine", home / "~nobody-at-all/token")


@pytest.mark.parametrize(
    "setting",
    [
        "GRAPH__TOKEN_FILE",
        "HINDSIGHT__API_KEY_FILE",
        "PROVIDER__API_KEY_FILE",
        "WORKERS__BROKER_PASSWORD_FILE",
    ],
)
def test_an_exposed_secret_is_found_behind_a_tilde(tmp_path, monkeypatch, setting):
    (tmp_path / "secret").write_text("canary-71")
    (tmp_path / "secret").chmod(0o644)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(f"MEMVAULT_{setting}", "~/secret")
    assert f"Others can read {tmp_path / 'secret'}" in next(exposed_secrets(load_settings()))
