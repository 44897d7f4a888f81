"""What an agent writes may repeat what it has read, and so reaches no agent that could not read that."""

import pytest

from memvault import Vault
from memvault.client.local import LocalBackend
from memvault.domain.source import Source
from memvault.errors import Forbidden
from memvault.features.access.tokens import authenticate
from memvault.features.conversations.api import CREATE_CONVERSATION, CreateConversationRequest
from tests.support.vaults import opened, texts

FACT, QUESTION = "The merger with Contoso closes in March.", "when does the merger close?"
RAISED = {"sensitivity": {"max_sensitivity": "high"}, "domain": {"domains": ["professional", "private"]}}


def agent(vault, name, **limits):
    token = vault.create_token(name, agent=True, workspaces=["default"], **limits).token
    return Vault(backend=LocalBackend(opened(vault), authenticate(opened(vault), token)))


def event(kind, text, **more):
    about = {"workspace": "default", "agent": "codex", "session": "one", "time": "2026-04-05T12:00:00Z"}
    return {"id": kind, "kind": kind, "text": text, **about, **more}


def capture_a_reply(writer, vault):
    vault.capture([event("prompt", "Hello.")])
    writer.capture([event("reply", FACT)])


WAYS = {
    "a note": lambda writer, vault: writer.remember(FACT),
    "a captured reply": capture_a_reply,
    "a file": lambda writer, vault: writer.write_file("/memory/deals.md", FACT),
    "a conversation": lambda writer, vault: writer.backend.call(
        CREATE_CONVERSATION, CreateConversationRequest()
    ),
}


@pytest.mark.parametrize("raised", RAISED)
@pytest.mark.parametrize("way", WAYS)
def test_an_agents_writing_is_as_guarded_as_what_it_may_read(vault, loaded_models, way, raised):
    WAYS[way](agent(vault, "trusted", **RAISED[raised]), vault)
    sources = [entry.record for entry in opened(vault).ledger.everywhere(Source)][-1:]
    assert {getattr(each, raised) for each in sources} == {"high" if raised == "sensitivity" else "private"}
    assert texts(agent(vault, "usual").recall(QUESTION)) == []


def test_an_agent_cannot_ask_for_less(vault):
    with pytest.raises(Forbidden, match="Give at least high"):
        agent(vault, "trusted", max_sensitivity="high").remember(FACT, sensitivity="medium")


def test_a_session_is_as_guarded_as_what_was_recalled_in_it(vault, loaded_models):
    recalled, usual = vault.remember(FACT, sensitivity="restricted").id, agent(vault, "usual")
    tool = event("tool", f"{recalled} {FACT}", tool="Bash", command="memvault recall merger")
    usual.capture([tool, event("reply", "The merger closes in March, with Contoso.")])
    assert (texts(usual.recall(QUESTION)), usual.list_sessions().sessions) == ([], ())
