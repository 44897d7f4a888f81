from itertools import count

import pytest


class Talk:
    """One agent session, sending its events as a client would."""

    def __init__(self, vault, clock, name):
        self.vault, self.clock, self.name, self.numbers = vault, clock, name, count()

    def event(self, kind, text="", **more):
        time = self.clock.advance(seconds=1).isoformat()
        about = {"workspace": self.vault.workspace, "session": self.name, "agent": "codex", "time": time}
        return {"id": f"e{next(self.numbers)}", "kind": kind, "text": text, **about, **more}

    def send(self, kind, text="", **more):
        (stored,) = self.vault.capture([self.event(kind, text, **more)]).events
        assert stored.outcome == "stored", stored.reason
        return self

    def context(self, occasion, prompt=None):
        self.vault.run_jobs()
        return self.vault.session_context(self.name, agent="codex", occasion=occasion, prompt=prompt)

    @property
    def id(self):
        return self.vault.list_sessions(session=self.name).sessions[0].working_set_id


@pytest.fixture
def vault(open_vault):
    opened = open_vault()
    opened.workspace = "project-shop"
    return opened


@pytest.fixture
def talk(vault, clock):
    return lambda name, through=vault: Talk(through, clock, name)
