import json

import pytest

from memvault import Conversations, Vault


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def connect(loaded_models, open_vault):
    return lambda: Conversations(backend=open_vault().backend)


@pytest.fixture
async def chats(connect):
    """With a conversation called `c`."""
    async with connect() as conversations:
        await conversations.create("c")
        yield conversations


@pytest.fixture
def inside(chats):
    """The owner's library, in the workspace of one conversation."""

    async def inside(name="c"):
        return Vault(backend=chats.backend, workspace=(await chats.show(name)).own_workspace)

    return inside


class Script:
    """Plays the provider. `replies` holds a reply, or a function of what was asked, by the schema's name."""

    def __init__(self):
        self.asked = {"Ratings": [], "Story": [], "Statements": []}
        self.replies = {
            "Ratings": self.rating(),
            "Story": {"world": {"place": "the inn"}, "time": {"day": 1, "time_of_day": "night"}},
            "Statements": {"statements": []},
        }

    @staticmethod
    def rating(**given):
        usual = {"type": "fact", "importance": 0.7}
        return lambda asked: {"ratings": [{"index": p["index"], **usual, **given} for p in asked["pieces"]]}

    def __call__(self, request):
        self.asked[request.schema_name].append(asked := json.loads(request.data))
        reply = self.replies[request.schema_name]
        return reply(asked) if callable(reply) else reply


@pytest.fixture
def extractor():
    """What the `model` fixture answers with."""
    return Script()


@pytest.fixture
def script(model, extractor):
    """Ask for it before `chats`."""
    return extractor
