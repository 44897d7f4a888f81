"""A conversation as one document, with its verdicts, so that loading it asks no judge again."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby

from memvault.core.memory.writer import memory_writer
from memvault.core.memory.writing import finish_jobs
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.conversation import MESSAGES_MAX, JudgedMessage, Part
from memvault.domain.entry import Entry
from memvault.domain.framing import without_frames
from memvault.domain.ids import IdKind
from memvault.domain.job import Priority
from memvault.domain.limits import RESULT_CHARS_MAX
from memvault.domain.memory import Memory, verbatim_parts
from memvault.errors import InvalidInput
from memvault.features.conversations import api
from memvault.features.conversations.chat import Chat, open_chat, store_messages
from memvault.features.conversations.consolidating import submit
from memvault.features.conversations.managing import start
from memvault.features.conversations.reading import Memories
from memvault.text.secrets.finding import mask_secrets


@handles(api.SAVE_CONVERSATION)
def save_conversation(
    vault: OpenVault, caller: Caller, request: api.ConversationRequest
) -> api.SavedConversation:
    chat = open_chat(vault, caller, request)
    memories = Memories(chat)
    entries = [entry for entry in memories.at(memories.ever()) if not entry.record.withdrawal]
    vault.store.reads.add(caller.id, {entry.subject for entry in entries}, vault.clock())
    said = [entry for entry in entries if not entry.record.evidence[0].passage]
    knowledge = (
        api.SavedKnowledge(
            text=entry.record.text,
            cites=tuple(evidence.passage for evidence in entry.record.evidence if evidence.passage),
            judge=memories.chat.rating(entry.subject).verdict.judge,
        )
        for entry in entries
        if entry.record.evidence[0].passage and memories.current.holds(entry.position)
    )
    return api.SavedConversation(
        **chat.view().model_dump(include=set(api.Opening.model_fields)),
        format=1,
        messages=tuple(_messages(memories, said)),
        knowledge=tuple(knowledge),
    )


@handles(api.LOAD_CONVERSATION)
def load_conversation(
    vault: OpenVault, caller: Caller, request: api.LoadConversationRequest
) -> api.ConversationView:
    saved, key = (
        request.saved,
        (caller.name, request.workspace, request.conversation, request.idempotency_key),
    )
    with vault.ledger.writing("load conversation", *key) as write:
        if write.is_repeat or request.continues:
            chat = open_chat(vault, caller, request)
        else:
            chat = start(vault, write, caller, request.workspace, request.conversation, saved)
        if not write.is_repeat:
            with memory_writer(vault, write, chat.workspace, Priority.AWAITED) as writer:
                messages = list(_made_ours(chat, saved))
                for first in range(0, len(messages), MESSAGES_MAX):
                    store_messages(chat, writer, messages[first : first + MESSAGES_MAX])
                for index, knowledge in enumerate(saved.knowledge):
                    cites = tuple(map(partial(_our_id, chat), knowledge.cites))
                    if not all(vault.ledger.has(Memory, cited) for cited in cites):
                        raise InvalidInput(f"saved.knowledge.{index}.cites: no message has such a part.")
                    submit(chat, writer, knowledge.model_copy(update={"cites": cites}))
    finish_jobs(vault, chat.workspace_name)
    return chat.view()


def _messages(memories: Memories, said: list[Entry[Memory]]) -> Iterator[JudgedMessage]:
    for _, group in groupby(said, lambda entry: entry.record.evidence):
        rated = [(entry, memories.chat.rating(entry.subject)) for entry in group]
        parts = (
            Part(
                **dict(rating.verdict),
                id=entry.subject,
                text=entry.record.text.join(rating.margins),
                valid_to=entry.record.valid_to,
                superseded_by=rating.superseded_by,
            )
            for entry, rating in rated
        )
        first, role = rated[0][0].record, rated[0][1].role
        yield JudgedMessage(
            role=role,
            speaker=first.speaker or role,
            time=first.said_at or first.valid_from,
            parts=tuple(parts),
        )


def _made_ours(chat: Chat, saved: api.SavedConversation) -> Iterator[JudgedMessage]:
    """The document may have been edited, so it is checked as any input is."""
    ids = set()
    for index, message in enumerate(saved.messages):
        parts = []
        for part in message.parts:
            part_id, text = _our_id(chat, part.id), mask_secrets(without_frames(part.text))
            if part_id in ids or chat.vault.ledger.has(Memory, part_id):
                raise InvalidInput(f"saved.messages.{index}: the id {part.id!r} is used twice.")
            if not verbatim_parts(text) or len(text.strip()) > RESULT_CHARS_MAX:
                raise InvalidInput(
                    f"saved.messages.{index}: a part holds 1 to {RESULT_CHARS_MAX:,} characters."
                )
            if part.superseded_by and not part.valid_to:
                raise InvalidInput(f"saved.messages.{index}: a part that is superseded needs its valid_to.")
            ids.add(part_id)
            successor = part.superseded_by and _our_id(chat, part.superseded_by)
            parts.append(part.model_copy(update={"id": part_id, "text": text, "superseded_by": successor}))
        yield message.model_copy(update={"parts": tuple(parts)})


def _our_id(chat: Chat, saved_id: str) -> str:
    """Two conversations from one document share no memory, and so no key."""
    return chat.vault.store.id_for(IdKind.MEMORY, chat.id, saved_id)
