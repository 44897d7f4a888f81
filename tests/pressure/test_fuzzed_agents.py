"""Whatever an agent sends, has recorded or has in its configuration."""

import io
import json
import shutil

import pytest
from hypothesis import strategies as st

from memvault.client.setup import json_text, toml_text
from memvault.client.shell import wire
from memvault.domain.session import CapturedEvent
from memvault.errors import Unreadable
from memvault.features.histories.client.importing import HistorySurvey
from memvault.hook import connection, payloads, project
from memvault.hook.spool import Spool
from memvault.hook.witness import Seen, Witness
from tests.features.histories.test_history_import import CHATGPT, TIME, claude, codex, codex_prompt
from tests.hook.test_spool import drained, event
from tests.pressure.fuzzing import fuzz, or_refused, reshaped, spliced, spoilt_json, texts
from tests.support.documents import zip_files

PLACE = {"workspace": "sessions", "session": "s", "agent": "claude", "time": TIME, "directory": "/shop"}
PAYLOAD = {
    "prompt": "Use pnpm.",
    "prompt_id": "p1",
    "compact_summary": "So far.",
    "tool_name": "Edit",
    "tool_use_id": "c1",
    "tool_input": {"file_path": "a.py"},
    "tool_response": [{"stdout": "ok", "stderr": ""}, {"content": [{"type": "text", "text": "Done."}]}],
}
CALL = {"type": "tool_use", "id": "c", "name": "Edit", "input": {"file_path": "/a.py", "command": "x"}}
ITEMS = (
    {"type": "CommandExecution", "id": "c", "command": ["bash", "-lc", "ls"], "aggregated_output": "a.py"},
    {"type": "FileChange", "id": "f", "changes": {"/a.py": {"type": "update", "move_path": "/b.py"}}},
    {
        "type": "McpToolCall",
        "id": "m",
        "server": "s",
        "tool": "t",
        "arguments": {},
        "result": {"content": []},
    },
)
CHAT_MESSAGE = {
    "uuid": "a",
    "parent_message_uuid": "0",
    "sender": "human",
    "text": "Oslo?",
    "created_at": TIME,
}
HISTORIES = {
    "transcript": [
        claude("Use cents", promptId="p1"),
        claude([CALL, {"type": "text", "text": "On it."}], "assistant"),
        claude([{"type": "tool_result", "tool_use_id": "c", "content": "ok"}]),
    ],
    "rollout": [
        codex("session_meta", id="t1", cwd="/"),
        codex("turn_context", cwd="/", turn_id="turn"),
        codex_prompt("Use cents"),
        *(codex("event_msg", type="item_completed", turn_id="turn", item=item) for item in ITEMS),
    ],
    "ChatGPT export": [[CHATGPT]],
    "Claude export": [[{"uuid": "x", "created_at": TIME, "chat_messages": [CHAT_MESSAGE]}]],
}
SERVER = ("mcp_servers", "memvault")
INLINE_LINES = ("mcp_servers = 1\n", "memvault = 1\n", "memvault = {}\n")
TOML_LINES = (
    *("# mine\n", "\n", 'model = "a"\n', "[mcp_servers]\n", "[mcp_servers.other]\n"),
    *("[mcp_servers.memvault]\n", '["mcp_servers" . "memvault"] # mine\n'),
    *("[mcp_servers.memvault.env]\n", 'command = "old"\n', "[[list]]\n", 'args = [\n"a", # b\n]\n'),
    *('text = """\n[mcp_servers.memvault]\n"""\n', "mcp_servers.x.y = 1\n", *INLINE_LINES),
    *("n = " + "9" * 5_000 + "\n", "a = " + "[" * 5_000),
)


def test_any_hook_payload_is_an_event_that_the_vault_takes(pressure):
    def check(example):
        name, fields = example
        for captured in payloads.captured(fields | {"hook_event_name": name}, PLACE):
            assert CapturedEvent.model_validate(captured).text == captured["text"]

    names = st.sampled_from(["PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "PostCompact"])
    documents = reshaped(PAYLOAD).filter(lambda fields: isinstance(fields, dict))
    fuzz(pressure, st.tuples(names, documents), check, full=1_500)


@pytest.mark.parametrize("kind", [*HISTORIES, "zip"])
def test_any_history_gives_events_or_is_named(pressure, tmp_path, kind):
    def check(content):
        (tmp_path / "history").write_bytes(content)
        survey = HistorySurvey("default", marking=False)
        events = [CapturedEvent.model_validate(each) for _, each in survey.events([tmp_path / "history"])]
        findings = survey.findings()
        assert findings.model_dump_json()
        assert events or findings.skipped or findings.warnings or kind != "zip"

    archive = zip_files({"conversations.json": json.dumps([CHATGPT]), "a": ""})
    fuzz(pressure, spliced(archive) if kind == "zip" else spoilt_json(HISTORIES[kind], as_lines=True), check)


def test_damage_to_the_spool_costs_only_the_lines_that_it_touches(pressure, home):
    spool, events = Spool(str(home)), [event(number) for number in range(4)]
    spool.append(events)
    [segment] = home.glob("spool/*.waiting")
    whole = segment.read_bytes()

    def check(content):
        shutil.rmtree(segment.parent)
        segment.parent.mkdir()
        segment.write_bytes(content)
        intact = [each for each, line in zip(events, whole.split(), strict=True) if line in content.split()]
        received = drained(spool)
        assert all(each in received for each in intact)
        assert all(each in events for each in received)
        assert spool.status().events == 0

    fuzz(pressure, spliced(whole), check, quick=10, full=200)


def test_a_damaged_file_of_the_hook_is_never_taken_for_a_sound_one(pressure, home, tmp_path):
    witness = Witness(str(home), "server")
    witness.save(Seen(restored_at_micros=1))
    [seen] = home.glob("checkpoints/*")
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").touch()

    def check(content):
        for path in (home / "agents.json", tmp_path / ".git" / project.MARKER, seen):
            path.write_bytes(content)
        assert all(isinstance(field, str) for field in connection.load_connection(str(home)) or ())
        assert connection.spool_bytes_max(str(home)) > 0
        found = project.find_project(str(tmp_path))
        assert found.excluded if found.is_damaged else isinstance(found.workspace, str)
        assert witness.warning()

    fields = ("url", "token", "client", "project_id", "workspace", "checkout_id")
    fuzz(pressure, spoilt_json(dict.fromkeys(fields, "a") | {"spool_bytes_max": 1}), check)


def test_the_shells_wire_gives_whole_messages_or_ends(pressure):
    def check(example):
        value, cut_bytes = example
        pipe = io.BytesIO()
        wire.send(pipe, wire.Ask.WRITE, value)
        assert wire.receive(io.BytesIO(pipe.getvalue())) == (wire.Ask.WRITE, value)
        with pytest.raises(EOFError):
            wire.receive(io.BytesIO(pipe.getvalue()[:-cut_bytes]))

    fuzz(
        pressure,
        st.tuples(st.tuples(texts("/a.md"), st.binary()), st.integers(1, 40)),
        check,
        quick=10,
        full=200,
    )


def test_a_toml_edit_keeps_the_rest_and_can_be_undone(pressure):
    def others(text):
        document = toml_text.parse(text)
        servers = document.pop(SERVER[0], {})
        return document, {name: each for name, each in servers.items() if name != SERVER[1]}

    def check(example):
        lines, line_end, is_ended, command = example
        text = "".join(lines).removesuffix("" if is_ended else "\n").replace("\n", line_end)
        # A valid file that has our table in its usual form is never refused.
        with or_refused(Unreadable, "not valid|inline" if set(INLINE_LINES) & set(lines) else "not valid"):
            check_edit(text, command)

    def check_edit(text, command):
        present = toml_text.table(text, SERVER)
        edited = toml_text.set_values(text, SERVER, {"command": command})
        assert toml_text.table(edited, SERVER) == (present or {}) | {"command": command}
        assert (others(edited), edited.count("# mine")) == (others(text), text.count("# mine"))
        removed = toml_text.remove_table(edited, SERVER)
        assert removed == text if present is None else others(removed) == others(text)

    lines = st.lists(st.sampled_from(TOML_LINES), max_size=5, unique=True)
    commands = st.sampled_from(["/bin/memvault", 'C:\\a "b"\n', "/\x7f/🎻"])
    fuzz(
        pressure,
        st.tuples(lines, st.sampled_from(["\n", "\r\n"]), st.booleans(), commands),
        check,
        full=1_500,
    )


def test_a_json_edit_keeps_the_rest_and_can_be_undone(pressure):
    def check(content):
        text = content.decode(errors="replace")
        document = None
        with or_refused(Unreadable, "JSON"):
            document = json_text.parse(text)
        if document is None:
            return
        wanted = document | {"memvault": [{"command": "x"}]}
        edited = json_text.rewrite(text, wanted)
        assert json_text.parse(edited) == wanted
        assert json_text.rewrite(edited, document) == (text if document else "")

    sample = {"model": "é", "limit": 1.50, "hooks": {"Stop": [{"hooks": [{"command": "say"}]}]}}
    laid_out = json.dumps(sample, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    fuzz(pressure, st.one_of(spoilt_json(sample), spliced(laid_out.encode())), check, full=1_000)
