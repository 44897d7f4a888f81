"""The async client for chat apps. Like `Vault`, it behaves the same on a local vault and on a server."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Self

from memvault.client.backend import Backend
from memvault.client.connection import Connection, PathLike, Time
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.conversation import JudgedMessage, MemoryType, NarrativeTime, Persona, Role, World
from memvault.domain.fields import checked_input
from memvault.domain.forgetting import Certificate
from memvault.domain.limits import REQUEST_BYTES_MAX
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.errors import MemvaultError
from memvault.features.conversations import api

CALLS_AT_ONCE = 32
LOAD_BYTES = REQUEST_BYTES_MAX // 4

Fields = Mapping[str, Any]


class Conversations(Connection):
    """The conversations of one workspace, each known by its name.

    A call runs in a thread, and never holds up the event loop. A write that is cancelled may still happen:
    send it again with the same `idempotency_key`.
    """

    def __init__(
        self,
        home: PathLike | None = None,
        *,
        workspace: str | None = None,
        url: str | None = None,
        token: str | None = None,
        backend: Backend | None = None,
    ) -> None:
        super().__init__(home, workspace=workspace, url=url, token=token, backend=backend)
        self._threads = ThreadPoolExecutor(CALLS_AT_ONCE, "memvault")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.to_thread(self.close)

    def close(self) -> None:
        """Waits for the calls that are under way."""
        self._threads.shutdown()
        super().close()

    async def create(
        self,
        name: str | None = None,
        *,
        persona: Persona | Fields | None = None,
        world: World | Fields | None = None,
        time: NarrativeTime | Fields | None = None,
        follows_story: bool | None = None,
        sensitivity: Sensitivity | str | None = None,
        domain: Domain | str | None = None,
        idempotency_key: str | None = None,
    ) -> api.ConversationView:
        setting = {"persona": persona, "world": world, "time": time, "follows_story": follows_story}
        classes = {"sensitivity": sensitivity, "domain": domain}
        return await self._about(
            name, api.CREATE_CONVERSATION, **setting, **classes, idempotency_key=idempotency_key
        )

    async def list(self) -> tuple[api.ConversationView, ...]:
        pages = [await self._about(None, api.LIST_CONVERSATIONS)]
        while pages[-1].next:
            pages.append(await self._about(None, api.LIST_CONVERSATIONS, after=pages[-1].next))
        return tuple(view for page in pages for view in page.conversations)

    async def show(self, name: str) -> api.ConversationView:
        return await self._about(name, api.SHOW_CONVERSATION)

    async def update(
        self,
        name: str,
        *,
        persona: Persona | Fields | None = None,
        world: World | Fields | None = None,
        time: NarrativeTime | Fields | None = None,
        follows_story: bool | None = None,
    ) -> api.ConversationView:
        """Each that is given is replaced whole."""
        return await self._about(
            name,
            api.UPDATE_CONVERSATION,
            persona=persona,
            world=world,
            time=time,
            follows_story=follows_story,
        )

    async def delete(self, name: str, *, idempotency_key: str | None = None) -> Certificate:
        """Purges it for good."""
        return await self._about(name, api.DELETE_CONVERSATION, idempotency_key=idempotency_key)

    async def add(
        self,
        name: str,
        text: str,
        *,
        role: Role | str = Role.USER,
        speaker: str | None = None,
        time: Time | None = None,
        idempotency_key: str | None = None,
    ) -> api.AddedReply:
        """It can be recalled once this returns."""
        message = {"text": text, "role": role, "speaker": speaker, "time": time}
        return await self.add_many(name, [message], idempotency_key=idempotency_key)

    async def add_many(
        self, name: str, messages: Iterable[api.Message | Fields], *, idempotency_key: str | None = None
    ) -> api.AddedReply:
        return await self._about(
            name, api.ADD_MESSAGES, messages=tuple(messages), idempotency_key=idempotency_key
        )

    async def remember(
        self,
        name: str,
        text: str,
        *,
        subject: str | None = None,
        type: str | None = None,
        importance: float | None = None,
        idempotency_key: str | None = None,
    ) -> api.AddedReply:
        """Keep what the app knows, though nobody said it."""
        verdict = {"subject": subject, "type": type, "importance": importance}
        return await self._about(
            name, api.REMEMBER_IN_CONVERSATION, text=text, **verdict, idempotency_key=idempotency_key
        )

    async def recall(self, name: str, query: str, *, limit: int | None = None) -> api.MemoriesReply:
        return await self._about(name, api.RECALL_IN_CONVERSATION, query=query, limit=limit)

    async def context(
        self, name: str, query: str | None = None, *, budget_tokens: int | None = None
    ) -> api.ContextReply:
        """Its `text` goes in the prompt. `query` defaults to the user's last message."""
        return await self._about(name, api.GET_CONTEXT, query=query, budget_tokens=budget_tokens)

    async def memories(
        self,
        name: str,
        *,
        type: MemoryType | str | None = None,
        state: api.MemoryState | str | None = None,
        offset: int | None = None,
        limit: int | None = None,
    ) -> api.MemoriesReply:
        """The newest first."""
        return await self._about(name, api.LIST_MEMORIES, type=type, state=state, offset=offset, limit=limit)

    async def explain(self, name: str, id: str, *, query: str | None = None) -> api.Explanation:
        return await self._about(name, api.EXPLAIN_MEMORY, id=id, query=query)

    async def save(self, name: str) -> api.SavedConversation:
        """`model_dump_json()` of it is readable text, which no purge reaches."""
        return await self._about(name, api.SAVE_CONVERSATION)

    async def load(
        self, name: str, saved: api.SavedConversation | Fields | str | bytes
    ) -> api.ConversationView:
        """As a new conversation, which is deleted again if a later part of a large one is refused."""
        with checked_input():
            if isinstance(saved, str | bytes):
                saved = api.SavedConversation.model_validate_json(saved)
            first, *rest = _in_parts(api.SavedConversation.model_validate(saved))
        view = await self._about(name, api.LOAD_CONVERSATION, saved=first)
        try:
            for part in rest:
                view = await self._about(name, api.LOAD_CONVERSATION, saved=part, continues=True)
        except MemvaultError:
            with suppress(MemvaultError):
                await self.delete(name)
            raise
        return view

    async def _about(self, name: str | None, operation: Operation[RequestT, ReplyT], **fields: Any) -> ReplyT:
        call = partial(self._call, operation, conversation=name, **fields)
        return await asyncio.get_running_loop().run_in_executor(self._threads, call)


def _in_parts(saved: api.SavedConversation) -> Iterator[api.SavedConversation]:
    """Each fits in a request. Knowledge comes last, after all that it cites."""
    messages: list[JudgedMessage] = []
    size = 0
    for message in saved.messages:
        if size > LOAD_BYTES:
            yield saved.model_copy(update={"messages": tuple(messages), "knowledge": ()})
            messages, size = [], 0
        messages.append(message)
        size += len(message.model_dump_json().encode())
    yield saved.model_copy(update={"messages": tuple(messages)})
