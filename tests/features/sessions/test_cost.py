"""What a hook's request costs must not grow with the rest of the vault. It is counted, not timed."""

from collections import Counter

import pytest

from memvault.store.database import Database
from memvault.store.keyring import Keyring

FEW, MANY = 3, 40


@pytest.fixture
def counted(monkeypatch):
    counts = Counter()

    def counting(name, method):
        def call(*arguments):
            counts[name] += 1
            return method(*arguments)

        return call

    monkeypatch.setattr(Database, "execute", counting("statements", Database.execute))
    monkeypatch.setattr(Keyring, "unseal_body", counting("unsealed", Keyring.unseal_body))

    def count(request):
        counts.clear()
        request()
        return dict(counts)

    return count


def add_others(vault, talk, numbers):
    """Each is a workspace of its own, and a session in this one."""
    starts = [talk(f"other {number}").event("start") for number in numbers]
    vault.capture([*starts, *(each | {"workspace": f"chat {each['session']}"} for each in starts)])


def costs(vault, session, counted):
    def told(occasion, prompt=None):
        reply = vault.session_context(session.name, agent="codex", occasion=occasion, prompt=prompt)
        assert "in cents" in reply.text

    return {
        "capture": counted(lambda: session.send("start")),
        "start": counted(lambda: told("start")),
        "prompt": counted(lambda: told("prompt", "Add a price to the order. How are prices stored?")),
        "edit": counted(lambda: session.send("tool", tool="Edit", files=["/shop/cart.py"], client="laptop")),
        "recall": counted(lambda: vault.recall("prices", include_shared=True)),
    }


def test_requests_cost_the_same_among_many_workspaces_and_sessions(vault, talk, counted):
    talk("first").send("prompt", "Always store prices in cents, never as floats.").send("end")
    vault.run_jobs()
    figures = []
    for others in (range(FEW), range(FEW, MANY)):
        add_others(vault, talk, others)
        for run in ("cold", "warm", "counted"):
            figure = costs(vault, talk(f"{run} {others}"), counted)
        figures.append(figure)
    assert figures[1] == figures[0]
