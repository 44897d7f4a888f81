"""The life of a conversation: starting, listing, changing, saving, loading and deleting it.

Deleting one is a purge of all that its workspace holds, and of the workspace.
"""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, islice

from memvault.core.forgetting.erasing import clean_up_now, erase
from memvault.core.memory.notes import usual_guards
from memvault.core.memory.write_requests import finish_jobs
from memvault.core.memory.writer import memory_writer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.agents import without_frames
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.conversation import (
    MESSAGES_MAX,
    Conversation,
    JudgedMessage,
    Part,
    WorldState,
    own_workspace,
)
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.fields import RESULT_CHARS_MAX
from memvault.domain.forgetting import Certificate, Purge, Tombstone
from memvault.domain.job import Priority
from memvault.domain.kinds import CARRIED
from memvault.domain.memory import Memory, verbatim_parts
from memvault.domain.reading import Format
from memvault.domain.source import Source, SourceKind
from memvault.errors import Forbidden, InvalidInput
from memvault.features.conversations import api
from memvault.features.conversations.chat import (
    Chat,
    MessageSnapshot,
    chat_of,
    conversation_named,
    open_chat,
    place_of,
    store_messages,
    unknown_conversation,
)
from memvault.features.conversations.consolidating import submit
from memvault.features.conversations.reading import Memories
from memvault.store.ledger import Write
from memvault.text.secrets.finding import mask_secrets

APP = "app"

_FORGOTTEN_KINDS = [kind for kind in CARRIED.values() if kind not in (Purge, Tombstone, Certificate)]


@handles(api.CREATE_CONVERSATION)
def create_conversation(
    vault: OpenVault, caller: Caller, request: api.CreateConversationRequest
) -> api.ConversationView:
    with vault.ledger.writing("converse", caller.name, request.workspace, request.idempotency_key) as write:
        if not write.is_repeat:
            return _start(vault, write, caller, request.workspace, request.conversation, request).view()
        chat = chat_of(vault, caller, next(iter(vault.ledger.written_with(Conversation, write)), None))
    if chat is None:
        raise unknown_conversation(request.conversation or "")
    return chat.view()


@handles(api.LIST_CONVERSATIONS)
def list_conversations(
    vault: OpenVault, caller: Caller, request: api.ListConversationsRequest
) -> api.ConversationsReply:
    workspace = vault.store.workspace_id(request.workspace)
    firsts = vault.ledger.first_versions(Conversation, workspace, after=request.after)
    chats = filter(None, (chat_of(vault, caller, first) for first in firsts))
    page = list(islice(chats, request.limit))
    return api.ConversationsReply(
        conversations=tuple(chat.again().view() for chat in page),
        next=page[-1].entry.position if next(chats, None) else None,
    )


@handles(api.SHOW_CONVERSATION)
def show_conversation(
    vault: OpenVault, caller: Caller, request: api.ConversationRequest
) -> api.ConversationView:
    return open_chat(vault, caller, request).view()


@handles(api.UPDATE_CONVERSATION)
def update_conversation(
    vault: OpenVault, caller: Caller, request: api.UpdateConversationRequest
) -> api.ConversationView:
    chat = open_chat(vault, caller, request)
    with vault.ledger.writing_once("update", caller.name, chat.id, request.idempotency_key) as write:
        if not write.is_repeat:
            _apply(chat.again(), write, request)
        return chat.again().view()


def _start(
    vault: OpenVault,
    write: Write,
    caller: Caller,
    workspace_name: str,
    name: str | None,
    opening: api.Opening,
) -> Chat:
    source_id, nothing_yet = new_id(IdKind.SOURCE), MessageSnapshot((), first_number=1)
    name = name or own_workspace(source_id)
    if conversation_named(vault, workspace_name, name):
        raise InvalidInput(f"conversation: one called {name!r} exists. Delete it, or choose another name.")
    entry = write.append(
        source_id,
        Conversation(name=name, creator=caller.name, created_at=write.now),
        workspace=ensure_workspace(vault, write, workspace_name),
        parent=place_of(vault, workspace_name, name),
    )
    usual = usual_guards(vault.policy, caller.contract)
    source = Source(
        kind=SourceKind.SESSION,
        label=f"conversation {name}",
        location=f"conversation:{source_id}",
        snapshot=nothing_yet.sha256,
        format=Format.CONVERSATION,
        sensitivity=opening.sensitivity or usual["sensitivity"],
        domain=opening.domain or usual["domain"],
        reliability=Reliability.TRANSCRIPT,
    )
    write.append(source_id, source, workspace=ensure_workspace(vault, write, own_workspace(source_id)))
    chat = chat_of(vault, caller, entry)
    if chat is None:
        raise Forbidden(
            f"This token could not read a conversation of {source.sensitivity} sensitivity "
            f"in the {source.domain} domain. Give it a sensitivity and a domain that its contract allows."
        )
    nothing_yet.record(chat, write)
    _apply(chat, write, opening)
    return chat.again()


def _apply(chat: Chat, write: Write, setting: api.Setting) -> None:
    given = {
        name: value for name in ("persona", "follows_story") if (value := getattr(setting, name)) is not None
    }
    if given:
        write.revise(chat.entry, chat.entry.record.but(**given))
    if setting.world:
        write.append(chat.id, WorldState(world=setting.world, writer=APP), workspace=chat.workspace)
    if setting.time:
        progress = chat.progress()
        if progress.time and setting.time.day < progress.time.day:
            raise InvalidInput(f"time.day: it is day {progress.time.day}, and days never run backwards.")
        write.append(chat.id, progress.but(time=setting.time), workspace=chat.workspace)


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


@handles(api.LOAD_CONVERSATION)
def load_conversation(
    vault: OpenVault, caller: Caller, request: api.LoadConversationRequest
) -> api.ConversationView:
    saved = request.saved
    key = (caller.name, request.workspace, request.conversation, request.idempotency_key)
    with vault.ledger.writing("load conversation", *key) as write:
        if write.is_repeat or request.continues:
            chat = open_chat(vault, caller, request)
        else:
            chat = _start(vault, write, caller, request.workspace, request.conversation, saved)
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


@handles(api.DELETE_CONVERSATION)
def delete_conversation(vault: OpenVault, caller: Caller, request: api.ConversationWrite) -> Certificate:
    key = (caller.name, request.workspace, request.conversation, request.idempotency_key)
    with vault.ledger.writing("delete conversation", *key) as write:
        if not write.is_repeat:
            chat = open_chat(vault, caller, request)
            _require_deletable(chat)
            subjects = {entry.subject for entry in vault.ledger.follow(_FORGOTTEN_KINDS, chat.workspace)}
            purge = Purge(
                target=chat.id, subjects=tuple(sorted({chat.workspace, *subjects})), decided_by=caller.name
            )
            with memory_writer(vault, write, chat.workspace, Priority.SESSION) as writer:
                erase(writer, new_id(IdKind.PURGE), purge)
        (entry,) = vault.ledger.written_with(Purge, write)
    certificate = clean_up_now(vault, entry)
    return certificate if caller.contract.is_owner else _without_paths(vault, certificate)


def _require_deletable(chat: Chat) -> None:
    if not chat.caller.contract.is_owner and chat.caller.name != chat.entry.record.creator:
        raise Forbidden("Only the owner, or the token that created a conversation, deletes it.")
    if any(source.record.on_hold for source in chat.vault.ledger.current(Source, chat.workspace)):
        raise Forbidden("A legal hold blocks this. `memvault hold --release` lifts it.")


def _without_paths(vault: OpenVault, certificate: Certificate) -> Certificate:
    """Where the owner keeps copies is not for a token to know."""
    if not certificate.outstanding:
        return certificate
    note = (
        f"{len(certificate.outstanding)} copies are still to be cleared. The owner's certificate names them."
    )
    told = certificate.but(outstanding=(note,))
    return told.but(signature=vault.store.signer.sign(told.signed_bytes()))
