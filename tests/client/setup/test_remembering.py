"""The real Codex has the tools from its first request, and remembers the turn that it is in."""

import json

import pytest

from tests.support.scripted_model import ToolCall
from tests.support.servers import running_server


@pytest.mark.parametrize("install", ["install", "install_plugin"])
def test_codex_remembers_in_answer_to_its_first_request(desk, entailer, home, install):
    getattr(desk, install)("codex")
    call = ToolCall("remember", {"text": "The shop stores invoices in PostgreSQL."}, "mcp__memvault")
    desk.model.reply = lambda request: "Understood." if request.tool_results else call
    with running_server(home, desk.port):
        desk.run("codex", "exec", "--model", "gpt-5.5", "invoices go in postgres, not files")
    first, *_, last = (request for request in desk.model.requests if request.tools)
    assert "long-term memory for this project" in json.dumps(first.body)
    [answer] = last.tool_results
    assert "admitted: " in answer
    assert "invoices go in postgres" in answer
