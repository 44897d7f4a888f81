"""The real Codex and Claude Code programs remember, installed as an owner would install them."""

import re
import subprocess

import pytest

from memvault import Vault
from memvault.client.setup.checks import client_checks
from memvault.domain.agents import CONTEXT_CLOSING, CONTEXT_OPENING
from memvault.features.histories.client.importing import HistorySurvey
from memvault.hook.project import find_project
from memvault.hook.spool import Spool
from tests.support.scripted_model import ToolCall
from tests.support.servers import running_server

DECISION = "We decided to store invoices in PostgreSQL."
QUESTION = "Where do we store invoices?"


def injections(request):
    return re.findall(f"{CONTEXT_OPENING}\n.*?{CONTEXT_CLOSING}", request.conversation, re.DOTALL)


def assert_remembered(request, text, source):
    [recalled] = request.tool_results
    for told in ("\n".join(injections(request)), recalled):
        assert text in told
        assert source in told


def settle(home):
    with Vault(home) as vault:
        vault.run_jobs()


def source_of_decision(desk):
    workspace = find_project(str(desk.project)).workspace
    with Vault(workspace=workspace) as vault:
        return vault.recall(QUESTION).results[0].citations[0].source


@pytest.mark.parametrize(("first", "second"), [("codex", "codex"), ("claude", "claude"), ("codex", "claude")])
def test_a_decision_reaches_the_next_session_with_its_citation(desk, home, first, second):
    for agent in {first, second}:
        desk.install(agent)
    with running_server(home, desk.port):
        desk.session(first, DECISION)
        settle(home)
        source = source_of_decision(desk)
        request = desk.session(second, QUESTION, recall=QUESTION)
        assert [check for check in client_checks(home) if not check.ok] == []
    assert first in source
    assert_remembered(request, DECISION, source)


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_a_decision_made_while_the_server_was_down_is_not_lost(desk, home, agent):
    desk.install(agent)
    desk.session(agent, DECISION)
    assert Spool(str(home)).status().events
    with running_server(home, desk.port):
        request = desk.session(agent, QUESTION, recall=QUESTION)
    assert_remembered(request, DECISION, source_of_decision(desk))


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_a_note_imported_outside_any_project_reaches_a_session(desk, home, tmp_path, agent):
    desk.install(agent, "--share-default")
    (tmp_path / "billing.md").write_text(DECISION)
    desk.cli("import", "billing.md", "--yes")
    with running_server(home, desk.port):
        request = desk.session(agent, QUESTION, recall=QUESTION)
    assert_remembered(request, DECISION, "billing.md")


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_the_plugin_works_alone_and_adds_nothing_beside_set_up(desk, home, agent):
    desk.install_plugin(agent)
    with running_server(home, desk.port):
        desk.session(agent, DECISION)
        settle(home)
        source = source_of_decision(desk)
        alone = desk.session(agent, QUESTION, recall=QUESTION, claude_server="plugin_memvault_memvault")
        assert [check for check in client_checks(home) if not check.ok] == []
        desk.install(agent)
        both = injections(desk.session(agent, QUESTION))
    assert_remembered(alone, DECISION, source)
    assert "memvault:migrate" in str(alone.body)
    assert both
    assert len(both) == len(set(both))


def test_doctor_and_codex_agree_on_which_hooks_are_trusted(desk, home):
    def verdicts():
        return client_checks(home)[0].ok, {hook["trustStatus"] for hook in desk.codex_hooks()}

    desk.set_up("codex")
    assert verdicts() == (False, {"untrusted"})
    desk.trust_codex_hooks()
    assert verdicts() == (True, {"trusted"})
    hooks = desk.agents["codex"].home / "hooks.json"
    hooks.write_text(hooks.read_text().replace('"timeout": 10', '"timeout": 11', 1))
    assert verdicts() == (False, {"trusted", "modified"})


def test_a_claude_prompt_typed_twice_is_two_events_by_hook_and_transcript_alike(desk, home):
    desk.install("claude")
    desk.session("claude", DECISION)
    desk.run("claude", "--print", "--continue", DECISION)
    hooked = []
    Spool(str(home)).drain(lambda batch: hooked.extend(batch) or [{"outcome": "stored"}] * len(batch))
    transcripts = desk.agents["claude"].home.glob("projects/*/*.jsonl")
    read = [event for _, event in HistorySurvey("default", marking=False).events(transcripts)]
    by_hook, by_transcript = (
        {event["id"] for event in events if event["kind"] in ("prompt", "reply")} for events in (hooked, read)
    )
    assert (len({event["session"] for event in hooked}), len(by_hook)) == (1, 4)
    assert by_hook == by_transcript


def test_a_claude_session_that_moves_to_another_checkout_stays_in_its_project(desk, home, tmp_path):
    library = tmp_path / "library"
    subprocess.run(["git", "init", "-q", library], check=True)
    desk.install("claude")
    move = ToolCall("Bash", {"command": f"cd {library}"})
    desk.model.reply = lambda request: "Understood." if request.tool_results else move
    desk.run("claude", "--print", DECISION, "--allowedTools", "Bash", "--add-dir", library)
    events = []
    Spool(str(home)).drain(lambda batch: events.extend(batch) or [{"outcome": "stored"}] * len(batch))
    assert {event["directory"] for event in events} == {str(desk.project), str(library)}
    assert {event["workspace"] for event in events} == {find_project(str(desk.project)).workspace}


def test_an_output_that_claude_moves_to_a_file_is_captured_to_its_end(desk, home):
    desk.install("claude")
    count = ToolCall("Bash", {"command": "seq 30000"})
    desk.model.reply = lambda request: "Understood." if request.tool_results else count
    desk.run("claude", "--print", DECISION, "--allowedTools", "Bash")
    events = []
    Spool(str(home)).drain(lambda batch: events.extend(batch) or [{"outcome": "stored"}] * len(batch))
    [call] = [event for event in events if event["kind"] == "tool"]
    assert (call["text"].split(), call["cut_chars"]) == ([str(n + 1) for n in range(30_000)], 0)
    assert "29999" not in desk.model.requests[-1].conversation
