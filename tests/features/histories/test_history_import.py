import json
import shutil
import subprocess
import zipfile

import pytest

from memvault import Vault
from memvault.client.setup.projects import set_excluded
from memvault.features.histories.client import documents
from memvault.features.histories.client.importing import HistorySurvey, import_history, plan_history
from memvault.hook.project import ensure_project, find_project, save_project

TIME = "2026-03-02T09:00:00Z"


def write_lines(path, records):
    path.write_text("".join(f"{each if isinstance(each, str) else json.dumps(each)}\n" for each in records))
    return path


def claude(content, kind="user", cwd="/", **more):
    record = {"type": kind, "sessionId": "s1", "timestamp": TIME, "cwd": str(cwd)}
    return record | {"message": {"role": kind, "content": content}} | more


def codex(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_prompt(text, thread="t1"):
    item = {"type": "UserMessage", "id": "i", "content": [{"type": "text", "text": text}]}
    return codex("event_msg", type="item_completed", thread_id=thread, turn_id="turn", item=item)


def node(parent, role, text, content_type="text", **more):
    content = {"content_type": content_type, "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content} | more}


CHATGPT = {
    "id": "c1",
    "create_time": 1772442000.5,
    "current_node": "answer",
    "mapping": {
        "root": {"parent": None, "message": None},
        "rules": node("root", "user", "Be brief", metadata={"is_visually_hidden_from_conversation": True}),
        "edited": node("rules", "user", "We keep the boat in Bergen."),
        "call": node("edited", "assistant", "search(Bergen)", recipient="web"),
        "result": node("call", "tool", "A city"),
        "answer": node("result", "assistant", "Noted.\ue200cite\ue202turn0search1\ue201"),
        "first": node("rules", "user", "We keep the boat in Oslo."),
    },
}


def said(*paths):
    events = HistorySurvey("default", marking=False).events(paths)
    return [(event["kind"], event["text"]) for _, event in events if not event.get("undone")]


def checkout(path):
    subprocess.run(["git", "init", "-q", path], check=True)
    return path


def test_a_transcript_rewritten_by_compaction_keeps_every_turn_once(vault, tmp_path):
    turns = [claude(f"Turn number {number}.") for number in range(62)]
    path = write_lines(tmp_path / "s.jsonl", turns[:60])
    assert vault.import_history(path).stored == 60
    write_lines(path, [claude("So far: counting.", isCompactSummary=True), *turns[55:]])
    again = import_history(vault, path)
    assert (again.stored, again.duplicates) == (2, 5)
    vault.workspace = "sessions"
    assert [session.events for session in vault.list_sessions().sessions] == [62]


def test_only_the_typed_prompt_of_a_rollout_is_the_owners(tmp_path):
    injected = ["# AGENTS.md instructions for /\n\n<INSTRUCTIONS>Use tabs</INSTRUCTIONS>"]
    injected.append("<environment_context><cwd>/</cwd></environment_context>")
    records = [
        codex("session_meta", id="t1", cwd="/"),
        *(codex("response_item", type="message", role="user", content=text) for text in injected),
        *map(codex_prompt, injected),
        codex_prompt("Use cents"),
        codex("compacted", message="A summary"),
    ]
    assert said(write_lines(tmp_path / "r", records)) == [("prompt", "Use cents")]


def test_only_typed_prompts_of_a_transcript_are_the_owners(tmp_path):
    records = [
        claude("A skill's text", isMeta=True),
        claude("Search the code", isSidechain=True),
        claude("A peer's words", origin={"kind": "peer"}),
        claude("<command-name>/model</command-name>\n <command-args></command-args>"),
        claude("<local-command-stdout>Set</local-command-stdout>"),
        claude("[Request interrupted by user]"),
        claude("<memvault-context>Prices are in euros</memvault-context>"),
        claude([{"type": "tool_result", "tool_use_id": "c", "content": "I prefer tabs"}]),
        claude(
            "<system-reminder>Rules</system-reminder>\nUse cents\n<system-reminder>More</system-reminder>"
        ),
        claude("", "attachment", attachment={"type": "queued_command", "prompt": "And round down"}),
    ]
    expected = [
        ("tool", "I prefer tabs"),
        ("prompt", "Use cents"),
        ("prompt", "And round down"),
    ]
    assert said(write_lines(tmp_path / "t", records)) == expected


def test_a_sub_agents_prompt_is_not_the_owners(tmp_path):
    meta = codex("session_meta", id="t2", session_id="t1", cwd="/", source={"subagent": "review"})
    assert said(write_lines(tmp_path / "r", [meta, codex_prompt("Review this", "t2")])) == []


def test_a_rollout_from_before_items_is_read(tmp_path):
    records = [
        codex("session_meta", id="t1", cwd="/"),
        codex("event_msg", type="user_message", message="List it"),
        codex(
            "response_item", type="function_call", call_id="c", name="shell", arguments='{"command":["ls"]}'
        ),
        codex("response_item", type="function_call_output", call_id="c", output="a.py"),
        codex("event_msg", type="agent_message", message="One file."),
    ]
    expected = [("prompt", "List it"), ("tool", "a.py"), ("reply", "One file.")]
    assert said(write_lines(tmp_path / "r", records)) == expected


def test_the_shown_branch_of_an_edited_chatgpt_conversation_is_followed(tmp_path):
    path = write_lines(tmp_path / "c", [[CHATGPT]])
    assert said(path) == [("prompt", "We keep the boat in Bergen."), ("reply", "Noted.")]


def test_a_claude_export_gives_its_newest_branch_without_thoughts(tmp_path):
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Yes."}]
    messages = [
        {"uuid": "a", "parent_message_uuid": "0", "sender": "human", "text": "Oslo?"},
        {"uuid": "b", "parent_message_uuid": "0", "sender": "human", "text": "Bergen?"},
        {
            "uuid": "c",
            "parent_message_uuid": "b",
            "sender": "assistant",
            "text": "Hm Yes.",
            "content": blocks,
        },
    ]
    path = write_lines(tmp_path / "c", [[{"uuid": "x", "created_at": TIME, "chat_messages": messages}]])
    assert said(path) == [("prompt", "Bergen?"), ("reply", "Yes.")]


def test_secrets_and_private_spans_never_leave_the_reader(tmp_path):
    call = {
        "type": "tool_use",
        "id": "c",
        "name": "Bash",
        "input": {"command": "export DB_PASSWORD=canary-71"},
    }
    records = [
        claude("Hello \ud800 <private>canary-72</private>"),
        claude([call], "assistant"),
        claude([{"type": "tool_result", "tool_use_id": "c", "content": "DB_PASSWORD=canary-73"}]),
    ]
    events = list(HistorySurvey("default", marking=False).events([write_lines(tmp_path / "t", records)]))
    assert len(events) == 2
    assert "canary" not in str(events)


def test_sessions_go_to_their_projects_and_excluded_ones_are_named(vault, tmp_path):
    shop, diary = checkout(tmp_path / "shop"), checkout(tmp_path / "diary")
    save_project(ensure_project(str(diary))._replace(excluded=True))
    paths = [write_lines(tmp_path / f"{cwd.name}.jsonl", [claude("Hello", cwd=cwd)]) for cwd in (shop, diary)]
    assert [each.project for each in vault.plan_history(*paths).destinations] == ["shop"]
    assert find_project(str(shop)) is None
    report = import_history(vault, paths, workspace="chats")
    assert [each.workspace for each in report.destinations] == [find_project(str(shop)).workspace]
    assert [(each.name, each.reason) for each in report.skipped] == [
        (str(paths[1]), "the project diary is excluded")
    ]


@pytest.mark.parametrize("is_cloned_again", [False, True])
def test_an_exclusion_outlives_its_checkout(vault, home, tmp_path, is_cloned_again):
    diary, shop = checkout(tmp_path / "diary"), checkout(tmp_path / "shop")
    paths = [
        write_lines(tmp_path / f"{d.name}.jsonl", [claude("Hello", cwd=d / "src")]) for d in (diary, shop)
    ]
    for folder, excluded in ((diary, True), (shop, True), (shop, False)):
        set_excluded(str(folder), excluded, home)
    for folder in (diary, shop):
        shutil.rmtree(folder)
    if is_cloned_again:
        checkout(diary)
    for findings in (vault.plan_history(*paths), vault.import_history(*paths)):
        assert [each.name for each in findings.skipped] == [str(paths[0])]
        assert [(each.workspace, each.events) for each in findings.destinations] == [("sessions", 1)]


def test_a_folder_that_is_gone_may_have_been_an_excluded_projects_worktree(vault, home, tmp_path):
    diary, gone = checkout(tmp_path / "diary"), tmp_path / "elsewhere" / "worktree"
    path = write_lines(tmp_path / "session.jsonl", [claude("Hello", cwd=gone)])
    for excluded in (False, True, False, True):
        set_excluded(str(diary), excluded, home)
        assert vault.plan_history(path).events == (0 if excluded else 1)
    assert "create that directory" in vault.import_history(path).skipped[0].reason
    gone.mkdir(parents=True)
    assert vault.import_history(path).events == 1


def test_bad_lines_and_files_are_named_and_the_rest_is_read(tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    write_lines(
        folder / "a", ["{cut", claude("One"), claude(7), claude("Lost", timestamp="soon"), claude("Two")]
    )
    (folder / "b").write_text(json.dumps([CHATGPT, CHATGPT])[:-20])
    (folder / "c").write_bytes(b"PK\x03\x04 cut short")
    (folder / "d").write_text('{"email": "a@example.com"}')
    plan = plan_history(folder)
    assert plan.events == 5
    assert [each.name for each in plan.skipped] == [str(folder / "c"), str(folder / "d")]
    places = [" ".join(each.reason.split()[:2]) for each in plan.warnings]
    assert places == ["line 1", "line 3", "line 4", "conversation 2"]


@pytest.mark.parametrize("bound", ["FILE_BYTES_MAX", "UNZIPPED_BYTES_MAX"])
def test_unzipping_is_bounded(tmp_path, monkeypatch, bound):
    monkeypatch.setattr(documents, bound, 10_000)
    with zipfile.ZipFile(tmp_path / "e.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.json", json.dumps([CHATGPT]) + " " * 100_000)
        archive.writestr("small.json", json.dumps([CHATGPT]))
    plan = plan_history(tmp_path / "e.zip")
    assert (plan.events, [each.name for each in plan.skipped]) == (3, [f"{tmp_path}/e.zip/big.json"])


def test_more_than_one_request_holds_is_sent_in_batches(server, tmp_path):
    outputs = [*(["ok"] * 501), *(["一 " * 200_000] * 6)]
    results = [
        [{"type": "tool_result", "tool_use_id": f"c{n}", "content": out}] for n, out in enumerate(outputs)
    ]
    with Vault(url=server.url, token=server.token) as remote:
        assert import_history(remote, write_lines(tmp_path / "t", map(claude, results))).stored == 507


def test_the_command_asks_first_and_then_makes_an_export_recallable(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps([CHATGPT]))
    cli("import-history", "export.zip", expect=2)
    cli("import-history", "absent.zip", "--yes", expect=1)
    assert "ChatGPT export" in cli("import-history", "export.zip", "--dry-run").stdout
    assert cli.json("import-history", "export.zip", "--yes", "-w", "chats")["stored"] == 3
    assert "Bergen" in cli.json("recall", "Where is the boat kept?", "-w", "chats")["results"][0]["text"]


def test_a_message_of_an_unknown_sender_is_named(tmp_path):
    messages = [{"uuid": sender, "sender": sender, "text": "Hello"} for sender in ("human", "guest")]
    path = write_lines(tmp_path / "c.json", [[{"uuid": "x", "created_at": TIME, "chat_messages": messages}]])
    assert said(path) == [("prompt", "Hello")]
    assert "message 2 has an unknown sender" in plan_history(path).warnings[0].reason


def test_a_project_with_an_awkward_name_keeps_its_events(vault, tmp_path):
    records = [claude("Use cents", cwd=checkout(tmp_path / "sh\top"))]
    assert import_history(vault, write_lines(tmp_path / "t", records)).stored == 1
