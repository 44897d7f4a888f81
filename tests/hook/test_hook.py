import json
import os
import resource
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memvault import Vault
from memvault.client.contact import drain_spool
from memvault.domain.session import CapturedEvent
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.hook.project import ensure_project, save_project
from memvault.hook.spool import Segments, Spool
from tests.support.folders import bytes_if_there
from tests.support.servers import PATIENCE_SECONDS, eventually

HOOK = [sys.executable, "-c", "from memvault.hook.main import main; main()"]
SAMPLES = Path(__file__).parents[3] / "shared/samples/codex"
LONG_OUTPUT = "one more line of the build log\n" * 2_000


def payload(name, **fields):
    return json.dumps(
        {"hook_event_name": name, "session_id": "s1", "cwd": str(Path.cwd()), **fields}
    ).encode()


def run(content, agent="codex", *arguments, **options):
    command = [*HOOK, agent, *arguments]
    done = subprocess.run(command, input=content, capture_output=True, timeout=PATIENCE_SECONDS, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return json.loads(done.stdout or "{}")


def hook(name, agent="codex", **fields):
    return run(payload(name, **fields), agent)


def spooled(home):
    events = []
    Spool(str(home)).drain(lambda batch: events.extend(batch) or [{"outcome": "stored"}] * len(batch))
    return [CapturedEvent(**event) for event in events]


def injected(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


def readable(home):
    return b"".join(bytes_if_there(path) for path in home.rglob("*") if path.is_file())


@pytest.fixture
def remote(server, home):
    with Vault(url=server.url, token=server.token, workspace="sessions") as vault:
        save_connection(
            str(home), AgentsConnection(server.url, vault.create_token("a", agent=True).token, "laptop")
        )
        yield vault


def test_real_codex_payloads_become_events(home):
    if not SAMPLES.is_dir():
        pytest.skip("the recorded Codex payloads are not here")
    names = (
        "SessionStart UserPromptSubmit PreToolUse.Bash PostToolUse.apply_patch PostToolUse.mcp__mem__recall"
    )
    for name in (*names.split(), "SubagentStop", "Stop", "PreCompact", "PostCompact", "SessionEnd"):
        run((SAMPLES / f"{name}.json").read_bytes())
    events = spooled(home)
    assert " ".join(event.kind for event in events) == "start prompt tool tool reply compaction end"
    assert events[2].files == ("/home/dev/shop/cart.py",)
    assert events[3].text == "Prices are stored in cents."


def test_claude_tool_payloads_tell_files_and_failures(home):
    hook("PostToolUse", "claude", tool_name="Edit", tool_input={"file_path": "/shop/a.py"}, tool_response={})
    hook(
        "PostToolUseFailure", "claude", tool_name="Bash", tool_input={"command": "make"}, error="Exit code 2"
    )
    edit, make = spooled(home)
    assert (edit.files, edit.failed) == (("/shop/a.py",), False)
    assert (make.command, make.text, make.failed) == ("make", "Exit code 2", True)


def test_an_output_whose_saved_file_is_gone_is_marked_as_cut(home, tmp_path):
    saved = {"stdout": "start", "persistedOutputPath": str(tmp_path / "gone"), "persistedOutputSize": 905}
    hook("PostToolUse", "claude", tool_name="Bash", tool_response=saved)
    [event] = spooled(home)
    assert (event.text, event.cut_chars) == ("start\n[memvault could not read 900 more bytes]", 900)


def test_offline_capture_is_masked_then_sealed_in_the_given_home(tmp_path):
    home, secret = tmp_path / "other", "export DB_PASSWORD=canary-71"
    call = payload("PostToolUse", tool_name="Bash", tool_input={"command": secret}, tool_response=secret)
    run(call, "codex", "--home", home)
    assert b"PASSWORD" not in readable(home)
    [event] = spooled(home)
    assert event.text == event.command == "export DB_PASSWORD=[secret]"


def test_only_what_the_owner_typed_is_a_prompt(home):
    hook("UserPromptSubmit", prompt="Search the tests.", agent_id="subagent")
    hook("UserPromptSubmit", prompt="<environment_context>bash</environment_context>")
    hook("UserPromptSubmit", prompt="Use pnpm \0\ud800🎻<private>not this</private>")
    assert [event.text for event in spooled(home)] == ["Use pnpm \0\ufffd🎻"]


def test_an_excluded_project_leaves_no_trace(home, tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").touch()
    save_project(ensure_project(str(tmp_path))._replace(excluded=True))
    assert hook("SessionStart") == hook("UserPromptSubmit", prompt="We use pnpm.") == {}
    assert not home.exists()


def test_a_claude_session_stays_with_the_project_where_it_started(home, tmp_path, monkeypatch):
    for name in ("shop", "library", "private"):
        (tmp_path / name / ".git").mkdir(parents=True)
        (tmp_path / name / ".git/HEAD").touch()
    save_project(ensure_project(str(tmp_path / "private"))._replace(excluded=True))
    for start, visit in (("shop", "library"), ("shop", "private"), ("private", "library"), ("private", ".")):
        monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path / start))
        hook("UserPromptSubmit", "claude", prompt=f"{start} {visit}", cwd=str(tmp_path / visit))
    shop = ensure_project(str(tmp_path / "shop")).workspace
    assert [(event.text, event.workspace) for event in spooled(home)] == [("shop library", shop)]


@pytest.mark.parametrize("content", [b"", b"{", b"[]", b"\xff\0", b"[" * 100_000, b"{}"], ids=range(6))
def test_a_bad_payload_prints_nothing_and_is_on_record(home, content):
    assert run(content) == {}
    assert "payload" in Spool(str(home)).status().last_failure


def test_a_failure_is_shown_once():
    run(b"{")
    assert "not JSON" in hook("SessionStart")["systemMessage"]
    assert hook("SessionStart") == {}


def test_input_that_never_closes_is_still_captured(home):
    with subprocess.Popen([*HOOK, "codex"], stdin=subprocess.PIPE) as process:
        process.stdin.write(payload("Stop", last_assistant_message="Done."))
        process.stdin.flush()
        assert process.wait(PATIENCE_SECONDS) == 0
    assert [event.text for event in spooled(home)] == ["Done."]


def test_a_disk_that_takes_no_more_is_reported_and_damages_nothing(home):
    hook("UserPromptSubmit", prompt="Before.")
    call = payload("UserPromptSubmit", prompt="During. " * 500)
    assert run(call, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))) == {}
    assert "not captured" in hook("SessionStart")["systemMessage"]
    assert [event.kind for event in spooled(home)] == ["prompt", "start"]


def test_a_hanging_server_and_killed_hooks_lose_no_event_and_leave_no_process(home):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE_SECONDS)
        save_connection(
            str(home), AgentsConnection(f"http://127.0.0.1:{listener.getsockname()[1]}", "t", "laptop")
        )
        for is_killed in (True, False):
            with subprocess.Popen([*HOOK, "codex"], stdin=subprocess.PIPE, process_group=0) as process:
                process.stdin.write(payload("Stop", last_assistant_message=str(is_killed)))
                process.stdin.close()
                with listener.accept()[0]:
                    if is_killed:
                        process.kill()
                    assert process.wait(PATIENCE_SECONDS) == (-9 if is_killed else 0)
            with pytest.raises(ProcessLookupError):
                os.killpg(process.pid, 0)
    assert [event.text for event in spooled(home)] == ["True", "False"]


def test_many_hooks_at_once_some_killed_keep_every_finished_event(home):
    def attempt(number):
        with subprocess.Popen([*HOOK, "codex"], stdin=subprocess.PIPE) as process:
            try:
                call = payload("PostToolUse", tool_name="Bash", tool_response=str(number))
                process.communicate(call, timeout=number / 200 if number % 3 == 0 else PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
        return process.returncode

    with ThreadPoolExecutor(4) as pool:
        finished = {str(number) for number, code in enumerate(pool.map(attempt, range(40))) if code == 0}
    texts = [event.text for event in spooled(home)]
    assert len(texts) == len(set(texts))
    assert set(texts) >= finished >= {"1", "2"}


def test_an_event_carries_the_speakers_own_offset(home, monkeypatch):
    monkeypatch.setenv("TZ", "MST7")
    hook("UserPromptSubmit", prompt="Shipped yesterday.")
    assert spooled(home)[0].time.isoformat().endswith("-07:00")


def test_a_lock_that_is_never_freed_does_not_hold_the_hook(home):
    with Segments(str(home / "spool")).locked():
        assert hook("SessionEnd") == {}


def test_a_huge_log_is_cut_and_the_next_decision_is_recalled(remote, home):
    assert hook("PostToolUse", tool_name="Bash", tool_response="a line of the log\n" * 1_200_000) == {}
    hook("UserPromptSubmit", prompt="We decided to rotate the logs every night.")
    drain_spool(home, remote.backend)
    working_set = remote.list_sessions().sessions[0].working_set_id
    [log] = [event for event in remote.working_search(working_set, "memvault cut").events if event.tool]
    assert "memvault cut" in log.text
    assert "every night" in eventually(lambda: remote.recall("rotate the logs").results)[0].text


def test_a_decision_reaches_another_agent_once_and_only_when_relevant(remote):
    for _ in range(3):
        hook("UserPromptSubmit", prompt="We decided to store prices in cents, never as floats.")
    hook("Stop")
    assert remote.list_sessions(session="s1").sessions[0].events == 1
    eventually(lambda: remote.recall("prices in cents").results)
    assert hook("UserPromptSubmit", "claude", session_id="s2", prompt="How do I tune a violin?") == {}
    reply = hook("UserPromptSubmit", "claude", session_id="s2", prompt="How do we store prices?")
    assert "cents" in injected(reply)


def test_the_last_brief_is_kept_sealed_for_when_there_is_no_server(remote, home):
    remote.remember("I prefer tabs.", subject="owner", key="indentation", value="tabs", type="preference")
    assert "tabs" in injected(hook("SessionStart", source="startup"))
    (home / "agents.json").unlink()
    assert "tabs" in injected(hook("SessionStart", session_id="s2", source="startup"))
    assert b"prefer tabs" not in readable(home)


def test_an_echo_of_the_offline_brief_is_no_new_memory(remote, home):
    text = "I prefer tabs in Python files."
    remote.remember(text, subject="owner", key="indentation", value="tabs", type="preference")
    hook("SessionStart", source="startup")
    (home / "agents.json").rename(home / "away")
    hook("SessionStart", session_id="s2", source="startup")
    (home / "away").rename(home / "agents.json")
    hook(
        "Stop",
        session_id="s2",
        last_assistant_message="You prefer tabs in Python files. Ruff now lints the cart module.",
    )
    drain_spool(home, remote.backend)
    assert {each.text for each in remote.recall("tabs, Ruff, cart").results} == {
        text,
        "Ruff now lints the cart module.",
    }


def test_the_active_map_follows_a_compaction(remote):
    hook("UserPromptSubmit", prompt="Migrate the billing tables to the new schema.")
    assert "billing tables" in injected(hook("SessionStart", source="compact"))


def test_long_output_is_offloaded_only_where_it_can_be_replaced(remote, home):
    def call(agent, identity, response):
        return hook("PostToolUse", agent, tool_name="Bash", tool_use_id=identity, tool_response=response)

    assert "working_open" in call("codex", "call_1", LONG_OUTPUT)["stopReason"]
    reply = call("claude", "toolu_1", {"stdout": LONG_OUTPUT, "stderr": "", "interrupted": False})
    assert "working_open" in reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
    assert call("codex", "exec-1", LONG_OUTPUT) == call("codex", "call_2", "short") == {}
    (home / "agents.json").unlink()
    assert call("codex", "call_3", LONG_OUTPUT) == {}


def test_the_hook_imports_only_the_standard_library_and_the_cipher():
    script = (
        "import sys; before = set(sys.modules)\n"
        "import memvault.hook.main, memvault.hook.handling, memvault.hook.server\n"
        "import memvault.hook.agent_records\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name for name in loaded if name[0] != "_"} == {"memvault", "cryptography"}


def test_a_tool_calls_hook_loads_nothing_that_only_other_events_need():
    script = "import sys, memvault.hook.main, memvault.hook.handling; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not loaded & {
        "datetime",
        "socket",
        "dataclasses",
        "memvault.hook.contact",
        "memvault.hook.witness",
    }


def test_a_hook_whose_cipher_cannot_be_loaded_says_so_later_and_exits_0(tmp_path):
    script = "import sys; sys.modules['cryptography'] = None\nfrom memvault.hook.main import main; main()"
    payload = json.dumps({"hook_event_name": "Stop", "session_id": "s", "cwd": str(tmp_path)}).encode()
    command = [sys.executable, "-c", script, "codex", "--home", str(tmp_path)]
    done = subprocess.run(command, input=payload, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert "unexpected ModuleNotFoundError" in Spool(str(tmp_path)).status().last_failure
