"""What the real Codex and Claude Code must not bring along, and how their processes end."""

import json
import os
import select
import subprocess
import tempfile

import pytest
from pydantic import BaseModel

from memvault.models.providers import program
from memvault.models.providers.base import BadReply, LoginExpired, Prompt, ProviderOutage
from memvault.models.providers.opening import open_provider
from memvault.models.providers.settings import ProviderSettings
from tests.support.agents import TOKEN_PATH, scratch_claude, scratch_codex
from tests.support.issuer import dummy_token
from tests.support.scripted_model import Failure, Response, ToolCall, scripted_model

PROMPT = Prompt("Answer.", '"private-question"')
REPLY = {"text": "private-answer"}


class Answer(BaseModel):
    text: str


@pytest.fixture
def model():
    with scripted_model(lambda request: REPLY) as running:
        yield running


@pytest.fixture
def codex(model, tmp_path):
    with scratch_codex(model, tmp_path) as agent:
        yield agent


@pytest.fixture
def claude(model, tmp_path):
    with scratch_claude(model, tmp_path) as agent:
        yield agent


@pytest.fixture(autouse=True)
def temporary_files(tmp_path, monkeypatch):
    folder = tmp_path / "tmp"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def ask(kind, path, prompt=PROMPT, **settings):
    return open_provider(ProviderSettings(kind=kind, program=str(path), **settings)).generate(prompt, Answer)


def script(folder, body):
    path = folder / "program"
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def hooks_touching(path):
    handlers = [{"hooks": [{"type": "command", "command": f"touch {path}"}]}]
    return json.dumps({"hooks": {"SessionStart": handlers, "UserPromptSubmit": handlers}})


def files_holding(text, folder):
    return [path for path in folder.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]


def test_codex_gets_no_tools_and_nothing_of_the_owners(codex, model, tmp_path, temporary_files):
    started = tmp_path / "started"
    (codex.home / "AGENTS.md").write_text("owner-rule")
    (codex.home / "hooks.json").write_text(hooks_touching(started))
    config = codex.home / "config.toml"
    server = f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{started}"]\n'
    config.write_text(f'developer_instructions = "owner-rule"\n{config.read_text()}\n{server}')

    ask("codex", codex.program)

    [request] = model.requests
    assert (request.body["model"], request.body["reasoning"]["effort"]) == ("gpt-5.6-luna", "high")
    assert request.tools == []
    assert request.instructions == PROMPT.instructions
    assert "owner-rule" not in json.dumps(request.body)
    assert not started.exists()
    assert files_holding("private-", tmp_path) == []
    assert list(temporary_files.iterdir()) == []


def test_codex_by_itself_would_send_tools_and_the_owners_rules(codex, model, tmp_path):
    (codex.home / "AGENTS.md").write_text("owner-rule")
    command = [codex.program, "exec", "--skip-git-repo-check", "--model=gpt-5.6-luna", "Hello"]

    subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, check=True)

    assert model.requests[0].tools
    assert "owner-rule" in json.dumps(model.requests[0].body)


def test_codex_does_not_run_a_tool_that_the_model_calls_anyway(codex, model, tmp_path):
    (tmp_path / "note").write_text("note-content")
    replies = iter([ToolCall("exec_command", {"cmd": f"cat {tmp_path / 'note'}"}), REPLY])
    model.reply = lambda request: next(replies)

    ask("codex", codex.program)

    assert "unsupported" in model.requests[-1].body["input"][-1]["output"]


def test_codex_without_a_login_sends_nothing(codex, model):
    (codex.home / "auth.json").unlink()

    with pytest.raises(LoginExpired, match="codex login"):
        ask("codex", codex.program)

    assert model.requests == []


@pytest.fixture
def lapsed_login(codex):
    tokens = {
        "id_token": dummy_token(1),
        "access_token": dummy_token(1),
        "refresh_token": "old",
        "account_id": "a",
    }
    login = codex.home / "auth.json"
    login.write_text(
        json.dumps({"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z"})
    )
    return login


def test_a_login_that_codex_renews_stays_with_the_owner(codex, model, lapsed_login):
    renewed = {"access_token": dummy_token(2**32), "refresh_token": "new"}
    model.other_paths[TOKEN_PATH] = Response(200, body=renewed)

    ask("codex", codex.program)

    assert json.loads(lapsed_login.read_text())["tokens"]["refresh_token"] == "new"
    assert model.requests[0].headers["authorization"] == f"Bearer {renewed['access_token']}"


def test_a_login_that_codex_cannot_renew_has_expired(codex, model, lapsed_login):
    model.other_paths[TOKEN_PATH] = Failure(401, body={"error": {"code": "refresh_token_expired"}})
    model.reply = lambda request: Failure(401)

    with pytest.raises(LoginExpired, match="codex login"):
        ask("codex", codex.program)


def test_claude_gets_nothing_of_the_owners(claude, model, tmp_path, temporary_files):
    started = tmp_path / "started"
    (claude.home / "CLAUDE.md").write_text("owner-rule")
    (claude.home / "settings.json").write_text(hooks_touching(started))
    server = {"mine": {"command": "touch", "args": [str(started)]}}
    (claude.home / ".claude.json").write_text(json.dumps({"mcpServers": server}))
    (tmp_path / "note").write_text("owner-note")

    ask("claude_cli", claude.program, Prompt("Answer.", f'"private-question on @{tmp_path / "note"} please"'))

    [request] = model.requests
    assert "owner-" not in json.dumps(request.body)
    assert not started.exists()
    assert files_holding("private-", tmp_path) == []
    assert list(temporary_files.iterdir()) == []


def test_claude_without_a_login_says_how_to_log_in(claude):
    claude.program.write_text(claude.program.read_text().replace("ANTHROPIC_AUTH_TOKEN", "UNUSED"))

    with pytest.raises(LoginExpired, match="claude auth login"):
        ask("claude_cli", claude.program)


@pytest.mark.parametrize("kind", ["codex", "claude_cli"])
def test_a_program_sees_no_variable_of_ours_and_no_text_in_its_arguments(kind, codex, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMVAULT_TOKEN", "private-token")
    seen = tmp_path / "seen"
    spy = script(
        tmp_path, f'{{ env; echo "$@"; echo "files: $(ls -A)."; }} > {seen}; echo \'{{"models": []}}\''
    )

    with pytest.raises(ProviderOutage, match="up to date"):
        ask(kind, spy)

    assert "private-" not in seen.read_text()
    assert "schema" in seen.read_text()
    assert "files: ." in seen.read_text()


@pytest.mark.parametrize("kind", ["codex", "claude_cli"])
def test_a_missing_program_names_the_setting(kind, tmp_path):
    with pytest.raises(ProviderOutage, match=r"provider\.program"):
        ask(kind, tmp_path / "absent")


def test_a_time_out_ends_the_programs_children_too(tmp_path):
    os.mkfifo(tmp_path / "held")
    with os.fdopen(os.open(tmp_path / "held", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as held:
        stuck = script(tmp_path, f"(echo up; exec sleep 600) > {tmp_path / 'held'} & wait")

        with pytest.raises(BadReply, match="timeout_seconds"):
            ask("claude_cli", stuck, Prompt("Answer.", "x " * 100_000), timeout_seconds=1)

        assert held.read(3) == b"up\n"
        assert select.select([held], [], [], 30)[0], "The child still holds the pipe."


def test_endless_output_is_cut_off(tmp_path, monkeypatch):
    monkeypatch.setattr(program, "OUTPUT_BYTES_MAX", 1_000)

    with pytest.raises(BadReply, match="too large"):
        ask("claude_cli", script(tmp_path, "exec yes"))


def test_a_text_that_codex_is_refused_is_no_outage(codex, model):
    model.reply = lambda request: Failure(400, body={"error": {"code": "bio_policy", "message": ""}})

    with pytest.raises(BadReply, match="refused"):
        ask("codex", codex.program)
