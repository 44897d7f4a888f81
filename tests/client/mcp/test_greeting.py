import json
import subprocess
import sys
from contextlib import contextmanager

from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from memvault.client.mcp import catalogue, greeting
from memvault.domain.contract import AGENT_CONTRACT
from memvault.hook.connection import AgentsConnection, save_connection
from memvault.text.strings import estimate_tokens
from tests.support.servers import free_port

CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": ""}}
OPENING = [
    {"id": 0, "method": "initialize", "params": CLIENT},
    {"method": "notifications/initialized"},
    {"id": 1, "method": "tools/list"},
]


def lines(messages):
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


@contextmanager
def serving():
    command = [sys.executable, "-m", "memvault", "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def send(*messages):
            print(lines(messages), end="", file=process.stdin, flush=True)

        yield send, map(json.loads, process.stdout)


def names(reply):
    return {tool["name"] for tool in reply["result"]["tools"]}


def test_the_listing_is_that_of_the_tools():
    assert greeting.LISTING_FILE.read_text("utf-8") == catalogue.listing(), "Run `make reference`."


def test_it_knows_the_versions_that_the_sdk_does():
    assert greeting.PROTOCOL_VERSIONS == HANDSHAKE_PROTOCOL_VERSIONS


def test_an_agents_tools_and_instructions_fit_2500_tokens_even_with_a_provider():
    tools = greeting.tools_for({"contract": AGENT_CONTRACT.model_dump(mode="json"), "has_provider": True})
    assert "dream" in {tool["name"] for tool in tools}
    assert estimate_tokens(json.dumps(tools, separators=(",", ":")) + greeting.instructions()) <= 2500


def test_the_opening_is_answered_with_no_library_imported():
    program = (
        "import sys; from memvault.client.mcp.greeting import early_greeting; early_greeting([]);"
        "sys.exit(bool({'mcp', 'pydantic', 'typer', 'anyio'} & sys.modules.keys()))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=lines(OPENING), capture_output=True, text=True
    )
    initialised, listed = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 0
    assert "recall" in initialised["result"]["instructions"]
    assert {"recall", "remember"} <= names(listed)


def test_the_sdk_carries_on_and_answers_nothing_twice(home):
    with serving() as (send, replies):
        send(*OPENING, {"id": 2, "method": "tools/list"})
        _, early, late = next(replies), next(replies), next(replies)
        send({"id": 3, "method": "ping"})
        assert (early["id"], late["id"], next(replies)["id"]) == (1, 2, 3)
    assert early["result"]["tools"] == late["result"]["tools"]


def test_a_list_that_was_made_without_the_server_is_put_right(vault, home):
    token = vault.create_token("curator", agent=True, curate=True).token
    save_connection(str(home), AgentsConnection(f"http://127.0.0.1:{free_port()}", token, "curator"))
    with serving() as (send, replies):
        send(*OPENING)
        next(replies)
        assert "census" not in names(next(replies))
        assert next(replies)["method"] == "notifications/tools/list_changed"
        send({"id": 2, "method": "tools/list"})
        assert "census" in names(next(replies))
