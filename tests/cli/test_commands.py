import json
import os
import pty
import signal

import httpx2
import pytest
import typer

from memvault.cli.main import app
from tests.support.folders import EXAMPLES
from tests.support.servers import eventually


def leaf_commands(group=None, path=()):
    group = group or typer.main.get_command(app)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if hasattr(command, "list_commands"):
            yield from leaf_commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


def test_import_then_recall_prints_the_passage_its_place_and_its_snapshot(cli):
    assert "8 new" in cli("import", EXAMPLES, "--yes").stdout
    snapshot = cli.json("source", "show", "notes/ops/deploy.md")["source"]["snapshot"]
    shown = cli("recall", "when are deploys frozen?", "--explain").stdout
    for part in ("Deploys are frozen on Fridays", "notes/ops/deploy.md, line 12", snapshot[:12], "score "):
        assert part in shown
    assert "No evidence" in cli("recall", "violin").stdout
    assert "Intact" in cli("verify").stdout
    assert "8 present" in cli("status").stdout
    assert "problem" not in cli("doctor").stdout


def test_every_command_takes_json_and_has_help():
    for name, command in leaf_commands():
        assert command.help, name
        speaks_json_rpc = name in ("mcp", "app-server")
        assert speaks_json_rpc or any("--json" in parameter.opts for parameter in command.params), name


def test_an_import_with_neither_yes_nor_a_terminal_is_a_wrong_call(cli):
    assert "--yes" in cli("import", EXAMPLES, expect=2).stderr
    assert cli.json("status")["ledger_entries"] == 0


@pytest.mark.parametrize(("answer", "status", "sources"), [(b"y\n", 0, 8), (b"n\n", 1, 0)])
def test_a_terminal_is_asked_first(cli, home, answer, status, sources):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    with cli.started("import", EXAMPLES, stdin=terminal) as process:
        assert "Import these?" in process.communicate()[0]
    assert (process.returncode, len(cli.json("source", "list")["sources"])) == (status, sources)
    assert not list(home.glob("vault/staging/*"))


def test_a_saved_plan_refuses_a_changed_file_and_fails(cli, notes):
    notes.write("a.md", "Apples keep for months.")
    cli("import", notes, "--save-plan", "plan.json")
    notes.write("a.md", "Apples rot.")
    assert "changed since the plan" in cli("import", "--plan", "plan.json", "--yes", expect=1).stdout


def test_the_original_comes_back_byte_for_byte_and_overwrites_nothing(cli, notes, tmp_path):
    content = notes.write("a.md", "Café crème.\r\n".encode("utf-16")).read_bytes()
    cli("import", notes, "--yes")
    assert cli("source", "original", "notes/a.md", encoding=None, errors=None, input=b"").stdout == content
    cli("source", "original", "notes/a.md", "--output", "copy.md")
    assert (tmp_path / "copy.md").read_bytes() == content
    assert "exists" in cli("source", "original", "notes/a.md", "--output", "copy.md", expect=2).stderr


def test_stored_text_is_neither_markup_nor_control_codes(cli, notes):
    notes.write("[red]x\x1b[2J.md", "Wrens [bold]sing[/nope] :smile: \x1b]0;title\x07 \x9b at dawn 🐦")
    shown = (
        cli("import", notes, "--yes").stdout + cli("recall", "wrens").stdout + cli("source", "list").stdout
    )
    assert "[bold]sing[/nope] :smile:" in shown
    assert not {"\x1b", "\x07", "\x9b"} & set(shown + cli("recall", "wrens", "--json").stdout)
    legacy = {"PYTHONIOENCODING": "cp1252"}
    assert "Wrens" in cli("recall", "wrens", env=legacy).stdout
    assert cli.json("recall", "wrens", env=legacy)["results"][0]["text"].endswith("🐦")


def test_an_error_is_one_line_and_with_json_one_document(cli):
    done = cli("source", "show", "nothing.md", "--json", expect=1)
    assert json.loads(done.stdout)["error"]["code"] == "not_found"
    assert len(done.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("limits = [", "not valid TOML"),
        ("[limits]\ntext_mib = -1", "limits.text_mib"),
        ("colour = 1", "colour"),
    ],
)
def test_a_bad_setting_is_named(cli, home, config, named):
    home.mkdir()
    (home / "config.toml").write_text(config)
    assert named in cli("status", expect=2).stderr


def test_token_create_prints_only_the_token_and_the_server_takes_it(cli):
    token = cli("token", "create", "me", "--owner").stdout.strip()
    with cli.started("serve", "--port", "0") as server:
        url = server.stdout.readline().split()[2].rstrip(".")
        eventually(lambda: httpx2.get(f"{url}/ready", trust_env=False).is_success)
        remote = {
            "MEMVAULT_URL": url,
            "MEMVAULT_TOKEN": token,
            "MEMVAULT_HOME": str(cli.directory / "client"),
        }
        cli("import", EXAMPLES, "--yes", env=remote)
        assert "Fridays" in cli("recall", "deploys frozen", env=remote).stdout
        assert "Port" in cli("serve", "--port", url.rpartition(":")[2], expect=1).stderr
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]


def test_the_shell_can_complete_commands(cli):
    completing = {"_MEMVAULT_COMPLETE": "complete_bash", "COMP_WORDS": "memvault rec", "COMP_CWORD": "1"}
    assert cli(env=completing).stdout.split() == ["recall"]


def test_facts_can_be_changed_traced_reviewed_and_replayed_from_the_command_line(cli):
    about = ("--subject", "shop", "--key", "package_manager")
    old = cli.json("remember", "We use npm.", *about, "--value", "npm", "--valid-from", "last year")["id"]
    assert "It supersedes: We use npm." in cli("remember", "We use pnpm.", *about, "--value", "pnpm").stdout
    assert (
        "outranks" in cli("remember", "Use yarn.", *about, "--value", "yarn", "--reliability", "email").stdout
    )
    assert "conflict: 1 item" in cli("review", "list").stdout
    cli("review", "reject", "conflict")
    saved = cli("recall", "package manager", "--json").stdout
    assert "Corrected" in cli("correct", old, "--value", "bun").stdout
    assert "corrected by" in cli("history", *about).stdout
    assert "auto_activate" in cli("inspect", old).stdout
    assert cli("replay", "-", input=saved).stdout.startswith("exact")
    assert "pnpm" in cli("query", "-", input='{"steps": [{"step": "select", "subject": "shop"}]}').stdout
    derived = cli.json(
        "derive",
        "CI needs pnpm.",
        "--from",
        "package manager",
        "--subject",
        "CI",
        "--key",
        "needs",
        "--value",
        "pnpm",
    )
    assert "Retracted" in cli("retract", derived["id"]).stdout
    assert "uncertain" in cli("names", "reconcile", "shops").stdout
    assert "package_manager" in cli("names", "census").stdout + cli("audit").stdout
    assert "No provider" in cli("provider", "status").stdout
