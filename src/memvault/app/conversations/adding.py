"""Adding to a conversation. Models are asked first; then one write stores the words and all that follows."""

from memvault.app.claims.book import claim_book
from memvault.app.conversations.chat import Chat, open_chat
from memvault.app.conversations.consolidating import consolidate_if_due
from memvault.app.conversations.judging import Judged, Spoken, judge
from memvault.app.conversations.managing import APP
from memvault.app.conversations.reading import Memories
from memvault.app.conversations.story import Retelling, retell
from memvault.app.conversations.superseding import supersede
from memvault.app.conversations.transcript import store_messages
from memvault.app.dispatch import handles
from memvault.app.forgetting.barred_words import cut_barred_words
from memvault.app.vault import OpenVault
from memvault.app.writing import finish_jobs
from memvault.domain.contract import Caller
from memvault.domain.conversation import MemoryType, Part, Role
from memvault.domain.entry import Written
from memvault.domain.errors import InvalidInput
from memvault.domain.framing import without_frames
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import Priority
from memvault.domain.memory import verbatim_parts
from memvault.domain.secrets import mask_secrets
from memvault.protocol import conversations as api

NOT_VERBATIM = "A secret was masked, or forgotten words or a block of recalled memories left out."


@handles(api.ADD_MESSAGES)
def add_messages(vault: OpenVault, caller: Caller, request: api.AddMessagesRequest) -> api.AddedReply:
    chat = open_chat(vault, caller, request)
    if written := _written_before(chat, request):
        return _reply(chat, written, [])
    spoken = [
        _spoken(chat, message, f"messages.{index}.text") for index, message in enumerate(request.messages)
    ]
    judged = judge(Memories(chat), spoken)
    if any(kept.text != given.text for kept, given in zip(spoken, request.messages, strict=True)):
        judged.notices.append(NOT_VERBATIM)
    return _keep(chat, request, judged, retell(chat, spoken, judged.notices))


@handles(api.REMEMBER_IN_CONVERSATION)
def remember_in_conversation(
    vault: OpenVault, caller: Caller, request: api.RememberInConversationRequest
) -> api.AddedReply:
    chat = open_chat(vault, caller, request)
    if written := _written_before(chat, request):
        return _reply(chat, written, [])
    spoken = _spoken(chat, api.Message(text=request.text, role=Role.SYSTEM), "text")
    given = {"type": MemoryType(request.type), "importance": request.importance, "judge": APP}
    if request.subject:
        whole = {"id": new_id(IdKind.MEMORY), "text": spoken.text, "subject": request.subject}
        judged = Judged([spoken.in_parts([Part.model_validate(whole | given)])])
    else:
        judged = judge(Memories(chat), [spoken])
        judged.messages = [
            spoken.in_parts(part.model_copy(update=given) for part in judged.messages[0].parts)
        ]
    if spoken.text != request.text:
        judged.notices.append(NOT_VERBATIM)
    return _keep(chat, request, judged, None)


def _spoken(chat: Chat, message: api.Message, field: str) -> Spoken:
    text, persona = mask_secrets(without_frames(message.text)), chat.entry.record.persona
    if not verbatim_parts(text):
        raise InvalidInput(f"{field}: it is nothing but a secret or recalled memories, which are never kept.")
    assistant = persona.name if persona else Role.ASSISTANT.value
    is_assistant = message.role is Role.ASSISTANT
    return Spoken(
        role=message.role,
        speaker=message.speaker or (assistant if is_assistant else message.role.value),
        listener=assistant if message.role is Role.USER else Role.USER.value,
        time=message.time or chat.vault.ledger.now(),
        text=cut_barred_words(chat.vault, chat.workspace, text) if is_assistant else text,
    )


def _key(chat: Chat, request: api.ConversationWrite) -> tuple[str, ...]:
    return type(request).__name__, chat.caller.name, chat.id, request.idempotency_key


def _written_before(chat: Chat, request: api.ConversationWrite) -> Written | None:
    """So that a request that is sent again costs no call of the provider."""
    with chat.vault.ledger.writing(*_key(chat, request)) as write:
        return chat.vault.ledger.written_with(Written, write)[0].record if write.is_repeat else None


def _keep(
    chat: Chat, request: api.ConversationWrite, judged: Judged, retelling: Retelling | None
) -> api.AddedReply:
    vault = chat.vault
    with vault.ledger.writing(*_key(chat, request)) as write:
        chat = chat.again()
        before = chat.progress().messages
        if not write.is_repeat:
            with claim_book(vault, write, chat.workspace, Priority.AWAITED) as book:
                snapshot_id = store_messages(chat, book, judged.messages)
                ended = tuple(supersede(chat, book, judged))
            if retelling:
                retelling.record(chat, write, snapshot_id)
            added = tuple(part.id for message in judged.messages for part in message.parts)
            write.append(new_id(IdKind.WRITE), Written(memories=added, withdrawn=ended))
        written, after = vault.ledger.written_with(Written, write)[0].record, chat.progress().messages
    return _reply(chat, written, [*judged.notices, *consolidate_if_due(chat, before, after)])


def _reply(chat: Chat, written: Written, notices: list[str]) -> api.AddedReply:
    stuck = finish_jobs(chat.vault, chat.workspace_name)
    memories, view = Memories(chat), chat.view()
    added, ended = (
        memories.served(memories.view(entry) for entry in map(memories.viewer.find, ids) if entry)
        for ids in (written.memories, written.withdrawn)
    )
    return api.AddedReply(
        memories=added,
        superseded=ended,
        world=view.world,
        time=view.time,
        notices=(*notices, *stuck),
    )
