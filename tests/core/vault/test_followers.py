"""The contract of `Follower`, held for every one that the source declares."""

import ast
import dataclasses
from collections.abc import Mapping, Set
from datetime import UTC, datetime
from importlib import import_module

import numpy as np
import pytest

from memvault.core.search.index import vector_model_of
from memvault.core.vault.state import NO_WORKSPACE, Changes
from memvault.core.vault.workspaces import workspace_names
from memvault.features.conversations.api import ADD_MESSAGES, CREATE_CONVERSATION
from tests.support.folders import REPOSITORY
from tests.support.vaults import opened, tamper

NOT_COMPARED = {"segments", "_lock", "_cipher"}
"""Attributes that do not say what a value holds. Segments say in how many steps it was made."""
FILLED_LATER = {"_pair_index"}
"""Its value is a cache that readers fill. It follows the ledger only to be dropped."""


def declared_followers():
    for path in sorted((REPOSITORY / "src").rglob("*.py")):
        if "= Follower" in (text := path.read_text()):
            module = import_module(".".join(path.relative_to(REPOSITORY / "src").with_suffix("").parts))
            for node in ast.walk(ast.parse(text)):
                if isinstance(node, ast.Assign) and ast.unparse(node.value).startswith("Follower"):
                    name = ast.unparse(node.targets[0])
                    yield f"{path.parent.name}.{path.stem}.{name}", getattr(module, name)


FOLLOWERS = dict(declared_followers())


def picture(value):
    """A deep copy that can be compared, without what a value works out from itself when asked."""
    match value:
        case np.ndarray():
            return value.tolist()
        case Mapping():
            return {key: picture(each) for key, each in value.items()}
        case Set():
            return frozenset(value)
        case list() | tuple():
            return [picture(each) for each in value]
        case _ if dataclasses.is_dataclass(value):
            fields = (each.name for each in dataclasses.fields(value) if each.compare)
            return {name: picture(getattr(value, name)) for name in fields if name not in NOT_COMPARED}
        case _ if type(value).__eq__ is object.__eq__ and hasattr(value, "__dict__"):
            return picture({name: each for name, each in vars(value).items() if name not in NOT_COMPARED})
    return value


class Followed:
    """Every follower in every workspace of one vault, and where each last began to read."""

    def __init__(self, vault, monkeypatch):
        self.vault, self.began_after = opened(vault), {}
        for name, follower in FOLLOWERS.items():
            monkeypatch.setitem(vars(follower), "advance", self._watched(name, follower.advance))

    def values(self):
        return {key: follower(self.vault, key[1], version) for key, follower, version in self._each()}

    def from_nothing(self):
        store = self.vault.store
        damage = store.damage.findings().stamp

        def everything(workspace, version):
            last = store.ledger.progress(workspace or None, 0).position
            return Changes(store, workspace, 0, last, damage, version)

        return {
            key: each.advance(each.empty, everything(key[1], version)) for key, each, version in self._each()
        }

    def started_again(self):
        """Since `began_after` was cleared. Their values must be what the ledger now says."""
        values = self.values()
        started = {key for key, positions in self.began_after.items() if 0 in positions}
        assert picture(values) == picture(self.from_nothing())
        return started

    def _each(self):
        for name, follower in FOLLOWERS.items():
            for workspace in [NO_WORKSPACE] if name.endswith("._workspaces") else workspace_names(self.vault):
                version = vector_model_of(self.vault, workspace) if name.startswith("search.") else None
                yield (name, workspace), follower, version

    def _watched(self, name, advance):
        def watched(held, changes):
            self.began_after.setdefault((name, changes.workspace), []).append(changes.after)
            return advance(held, changes)

        return watched


def write_everything(vault, word):
    """Something for each follower. If a new one finds nothing here, add what it follows."""
    vault.write_file(f"/{word}.md", f"The kiln is fired at {word}.\n".encode())
    vault.remember(f"The {word} kiln is red.", subject=f"{word} kiln", key="colour", value="red")
    vault.alias(f"{word} oven", f"{word} kiln")
    vault.revoke(vault.remember(f"Nobody may quote the glaze recipe from {word}.").id)
    event = {
        "workspace": vault.workspace,
        "session": word,
        "agent": "codex",
        "time": datetime.now(UTC).isoformat(),
    }
    vault.capture([event | {"id": "1", "kind": "reply", "text": f"I found the kiln at {word}."}])
    vault.call(CREATE_CONVERSATION, conversation=word)
    for conversation in dict.fromkeys(("Arles", word)):
        vault.call(ADD_MESSAGES, conversation=conversation, messages=[{"text": f"My kiln is in {word}."}])
    vault.run_jobs()


def forget_a_note(vault):
    note = vault.remember("The spare key lies under the third flowerpot.").id
    vault.forget(note, confirm=note)


@pytest.fixture
def followed(loaded_models, vault, monkeypatch):
    write_everything(vault, "Arles")
    followed = Followed(vault, monkeypatch)
    followed.values()
    followed.began_after.clear()
    return followed


def test_each_catches_up_and_leaves_alone_what_it_returned(vault, followed):
    held = followed.values()
    before = picture(held)
    write_everything(vault, "Bruges")
    assert not followed.started_again() & held.keys()
    forget_a_note(vault)
    after = picture(followed.values())
    assert picture(held) == before
    unmoved = FOLLOWERS.keys() - {key[0] for key in before if after[key] != before[key]}
    assert {name.rpartition(".")[2] for name in unmoved} == FILLED_LATER


def test_each_starts_again_after_a_purge_after_damage_and_at_a_rebuild(vault, followed, home):
    every, purged_in = followed.values().keys(), followed.vault.store.workspace_id(vault.workspace)
    forget_a_note(vault)
    assert followed.started_again() == {key for key in every if key[1] == purged_in}

    followed.began_after.clear()
    tamper(home, "UPDATE entries SET body = x'00' WHERE kind = 'claim'")
    assert not vault.verify().ok
    assert followed.started_again() == every

    followed.began_after.clear()
    vault.rebuild()
    assert followed.started_again() == every
