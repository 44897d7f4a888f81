"""The async client for chat apps. Like `Vault`, it behaves the same on a local vault and on a server."""

import asyncio
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Self

from memvault.client.backend import Backend
from memvault.client.connection import Connection, PathLike, Time
from memvault.client.methods import AsyncMethod
from memvault.domain.conversation import JudgedMessage, Role
from memvault.domain.fields import REQUEST_BYTES_MAX, checked_input
from memvault.domain.operation import Operation, ReplyT, RequestT
from memvault.errors import MemvaultError
from memvault.features.conversations import api

CALLS_AT_ONCE = 32
LOAD_BYTES = REQUEST_BYTES_MAX // 4

_NAME = "name=conversation"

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

    create = AsyncMethod(api.CREATE_CONVERSATION, _NAME)
    show = AsyncMethod(api.SHOW_CONVERSATION, _NAME)
    update = AsyncMethod(api.UPDATE_CONVERSATION, _NAME, "Each that is given is replaced whole.")
    delete = AsyncMethod(api.DELETE_CONVERSATION, _NAME)
    add_many = AsyncMethod(api.ADD_MESSAGES, f"{_NAME} messages", messages=lambda _, given: tuple(given))
    remember = AsyncMethod(api.REMEMBER_IN_CONVERSATION, f"{_NAME} text", "The app knows it; nobody said it.")
    recall = AsyncMethod(api.RECALL_IN_CONVERSATION, f"{_NAME} query")
    context = AsyncMethod(api.GET_CONTEXT, f"{_NAME} query", "Its `text` goes in the prompt.")
    memories = AsyncMethod(api.LIST_MEMORIES, _NAME, "The newest come first.")
    explain = AsyncMethod(api.EXPLAIN_MEMORY, f"{_NAME} id")
    save = AsyncMethod(api.SAVE_CONVERSATION, _NAME, "Its JSON is readable text, which no purge reaches.")

    async def list(self) -> tuple[api.ConversationView, ...]:
        """Every conversation of the workspace."""
        pages = [await self.call_in_thread(api.LIST_CONVERSATIONS)]
        while pages[-1].next:
            pages.append(await self.call_in_thread(api.LIST_CONVERSATIONS, after=pages[-1].next))
        return tuple(view for page in pages for view in page.conversations)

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

    async def load(
        self, name: str, saved: api.SavedConversation | Fields | str | bytes
    ) -> api.ConversationView:
        """As a new conversation, which is deleted again if a later part of a large one is refused."""
        with checked_input():
            if isinstance(saved, str | bytes):
                saved = api.SavedConversation.model_validate_json(saved)
            first, *rest = _in_parts(api.SavedConversation.model_validate(saved))
        view = await self.call_in_thread(api.LOAD_CONVERSATION, conversation=name, saved=first)
        try:
            for part in rest:
                view = await self.call_in_thread(
                    api.LOAD_CONVERSATION, conversation=name, saved=part, continues=True
                )
        except MemvaultError:
            with suppress(MemvaultError):
                await self.delete(name)
            raise
        return view

    async def call_in_thread(self, operation: Operation[RequestT, ReplyT], **fields: Any) -> ReplyT:
        call = partial(self.call, operation, **fields)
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
