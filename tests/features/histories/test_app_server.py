import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from memvault import Vault
from memvault.features.histories.client.app_server import Threads
from memvault.features.histories.client.importing import HistorySurvey
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.hook.project import ensure_project, save_project
from memvault.hook.spool import Spool
from tests.support.agents import scratch_claude, scratch_codex
from tests.support.scripted_model import ToolCall, scripted_model
from tests.support.servers import eventually

PATCH = "apply_patch <<'P'\n*** Begin Patch\n*** Add File: cart.py\n+PRICE = 500\n*** End Patch\nP"
ITEM = {"type": "agentMessage", "text": "Done."}
COMPLETED = {"method": "item/completed", "params": {"threadId": "t", "turnId": "u", "item": ITEM}}


def stand_in(tmp_path, script):
    path = tmp_path / "stand-in"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def started(directory, **thread):
    return {"id": 1, "result": {"thread": {"id": "t"} | thread, "cwd": str(directory)}}


def one_turn(directory):
    messages = (started(directory), COMPLETED, {"method": "turn/completed"})
    return "".join(json.dumps(message) + "\n" for message in messages)


def hooks_into(home):
    command = f"MEMVAULT_HOME={home} {Path(sys.executable).with_name('memvault-hook')}"
    events = ("UserPromptSubmit", "PostToolUse", "Stop")
    return lambda agent: json.dumps(
        {
            "hooks": {
                name: [{"hooks": [{"type": "command", "command": f"{command} {agent}"}]}] for name in events
            }
        }
    )


def spooled(home):
    events = []
    Spool(str(home)).drain(lambda batch: events.extend(batch) or [{"outcome": "stored"}] * len(batch))
    return events


def history(folder):
    return [event for _, event in HistorySurvey("default", marking=True).events([folder])]


def ids(events):
    return {event["id"] for event in events}


@pytest.fixture
def shop(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "shop"], check=True)
    for name in ("AGENTS.md", "CLAUDE.md"):
        (tmp_path / "shop" / name).write_text("Use tabs.")
    return tmp_path / "shop"


@pytest.fixture
def unreachable():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved, AgentsConnection(f"http://127.0.0.1:{reserved.getsockname()[1]}", "token", "laptop")


def test_bytes_arguments_and_exit_status_pass_through(cli, tmp_path):
    sent = b'\xff\0{"method":"item/completed"\r\n' + b"x" * 300_000 + b"\nno line end"
    codex = stand_in(tmp_path, 'echo "$@" >&2; cat; exit 7')
    raw = {"input": sent, "encoding": None, "errors": None}
    done = cli("app-server", "--codex", codex, "--", "--help", "-c", "a=1", expect=7, **raw)
    assert (done.stdout, done.stderr) == (sent, b"app-server --help -c a=1\n")


@pytest.mark.parametrize(("script", "status"), [("exec cat", -15), ("trap 'exit 9' TERM; cat <&3 & wait", 9)])
def test_a_signal_reaches_codex_and_its_fate_is_the_wrappers(cli, tmp_path, script, status):
    codex = stand_in(tmp_path, f"exec 3<&0; {script}")
    with cli.started("app-server", "--codex", codex, stdin=subprocess.PIPE) as wrapper:
        print("ready", file=wrapper.stdin, flush=True)
        assert wrapper.stdout.readline() == "ready\n"
        wrapper.send_signal(signal.SIGTERM)
        assert wrapper.wait(60) == status


def test_a_hanging_server_leaves_the_events_in_the_spool(cli, tmp_path, home, unreachable):
    listener, connection = unreachable
    listener.listen()
    save_connection(str(home), connection)
    turn = one_turn(tmp_path)
    assert cli("app-server", "--codex", stand_in(tmp_path, "cat"), input=turn).stdout == turn
    assert {event["text"] for event in spooled(home)} == {"Done."}


def test_a_spool_that_cannot_be_written_breaks_nothing_and_is_reported(cli, tmp_path, home):
    home.mkdir()
    (home / "spool").write_text("in the way")
    turn = one_turn(tmp_path)
    assert cli("app-server", "--codex", stand_in(tmp_path, "cat"), input=turn).stdout == turn
    assert "missed events" in (home / "hook-failures" / "capture").read_text()


def test_excluded_projects_sub_agents_and_chores_are_not_captured(shop, tmp_path):
    def captured(start):
        threads = Threads()
        threads.events_in(start, None)
        return len(threads.events_in(COMPLETED, None))

    save_project(ensure_project(str(shop))._replace(excluded=True))
    assert captured(started(tmp_path)) == 1
    assert captured(started(shop)) == 0
    assert captured(started(tmp_path, ephemeral=True)) == 0
    assert captured(started(tmp_path, source={"subAgent": "review"})) == 0


def converse(wrapper, shop):
    def until(wanted):
        return next(message for message in map(json.loads, wrapper.stdout) if wanted(message))

    def ask(method, **params):
        print(json.dumps({"id": method, "method": method, "params": params}), file=wrapper.stdin, flush=True)
        return until(lambda message: message.get("id") == method)["result"]

    ask("initialize", clientInfo={"name": "test", "version": "1"})
    [listed] = ask("hooks/list", cwds=[str(shop)])["data"]
    trust = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
    ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": trust, "mergeStrategy": "upsert"}])
    options = {"model": "gpt-5.5", "approvalPolicy": "never", "sandbox": "danger-full-access"}
    thread = ask("thread/start", cwd=str(shop), **options)["thread"]["id"]
    ask("turn/start", threadId=thread, input=[{"type": "text", "text": "Use cents <private>x</private>\n"}])
    until(lambda message: message.get("method") == "turn/completed")


def test_real_codex_gives_the_same_events_by_wrapper_hook_and_rollout(
    cli, server, shop, tmp_path, home, unreachable
):
    save_connection(str(home), AgentsConnection(server.url, server.token, "laptop"))
    save_connection(str(tmp_path / "hooked"), unreachable[1])
    calls = iter([ToolCall("exec_command", {"cmd": "echo hi"}), ToolCall("exec_command", {"cmd": PATCH})])
    with (
        scripted_model(lambda _: next(calls, "Done.")) as model,
        scratch_codex(model, tmp_path / "c") as codex,
    ):
        (codex.home / "hooks.json").write_text(hooks_into(tmp_path / "hooked")("codex"))
        with cli.started("app-server", "--codex", codex.program, stdin=subprocess.PIPE) as wrapper:
            converse(wrapper, shop)
            with Vault(
                url=server.url, token=server.token, workspace=ensure_project(str(shop)).workspace
            ) as vault:
                [session] = eventually(lambda: vault.list_sessions().sessions)
                wrapper.stdin.close()
                assert wrapper.wait(60) == 0
                hooked, past = spooled(tmp_path / "hooked"), history(codex.home / "sessions")
                assert {each.outcome for each in vault.capture(hooked + past).events} == {"duplicate"}
    assert (session.events, session.coverage) == (4, "full")
    assert {event["kind"] for event in hooked} == {"prompt", "tool", "reply"}
    assert [(event["kind"], event["command"], event["files"]) for event in past] == [
        ("prompt", None, []),
        ("tool", "echo hi", []),
        ("file_change", None, [str(shop / "cart.py")]),
        ("reply", None, []),
    ]


def test_real_claude_code_gives_the_same_events_by_hook_and_transcript(shop, tmp_path, home, unreachable):
    save_connection(str(home), unreachable[1])
    calls = iter([ToolCall("Bash", {"command": "echo hi"})])
    with (
        scripted_model(lambda _: next(calls, "Done.")) as model,
        scratch_claude(model, tmp_path / "c") as claude,
    ):
        (claude.home / "settings.json").write_text(hooks_into(home)("claude"))
        for arguments in (["Use cents", "--allowedTools", "Bash"], ["--continue", "/compact"]):
            subprocess.run([claude.program, "-p", *arguments], cwd=shop, input=b"", check=True, timeout=120)
    past = history(claude.home / "projects")
    assert [(e["kind"], e["text"]) for e in past] == [
        ("prompt", "Use cents"),
        ("tool", "hi"),
        ("reply", "Done."),
    ]
    assert ids(past) == ids(spooled(home))
