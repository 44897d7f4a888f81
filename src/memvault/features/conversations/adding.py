"""Adding to a conversation. Models are asked first; then one write stores the words and all that follows.

A newer fact ends an older one, which stays in history. The provider also retells the story: it rewrites the
world state and the narrative time after each turn.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from memvault.core.memory.write_requests import finish_jobs
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.tombstones import cut_forgotten_words
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.agents import without_frames
from memvault.domain.contract import Caller
from memvault.domain.conversation import MemoryType, NarrativeTime, Part, Rating, Role, WorldState
from memvault.domain.entry import Entry, IdKind, Written, new_id
from memvault.domain.job import Priority
from memvault.domain.memory import Memory, Replacement, verbatim_parts
from memvault.errors import InvalidInput, Unavailable
from memvault.features.conversations import api
from memvault.features.conversations.chat import Chat, current_on, open_chat, slot_of, store_messages
from memvault.features.conversations.consolidating import consolidate_if_due
from memvault.features.conversations.judging import Judged, Spoken, judge
from memvault.features.conversations.managing import APP
from memvault.features.conversations.prompts import PROMPT_VERSION, Said, Story, story_prompt
from memvault.features.conversations.reading import Memories
from memvault.models.providers.base import BadReply
from memvault.store.ledger import Write
from memvault.text.secrets.finding import mask_secrets

MESSAGES_READ = 20
MESSAGE_CHARS_READ = 4_000

NOT_VERBATIM = "A secret was masked, or forgotten words or a block of recalled memories left out."


class _Rated(NamedTuple):
    passage: Entry[Memory]
    rating: Rating


@dataclass(frozen=True)
class Retelling:
    """The story after a turn, and the state and time that the provider wrote it from."""

    story: Story
    writer: str
    last_state: Entry[WorldState] | None
    last_time: NarrativeTime | None

    def record(self, chat: Chat, write: Write, snapshot_id: str) -> None:
        """What was set while the provider was writing is newer than what it read, and stays."""
        if chat.world_state() == self.last_state:
            state = WorldState(world=self.story.world, writer=self.writer)
            write.append(snapshot_id, state, workspace=chat.workspace)
        progress = chat.progress()
        if progress.time == self.last_time:
            time = progress.time.followed_by(self.story.time) if progress.time else self.story.time
            write.append(chat.id, progress.but(time=time), workspace=chat.workspace)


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
    return _keep(chat, request, judged, _retell(chat, spoken, judged.notices))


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
        text=cut_forgotten_words(chat.vault, chat.workspace, text) if is_assistant else text,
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
            with memory_writer(vault, write, chat.workspace, Priority.AWAITED) as writer:
                snapshot_id = store_messages(chat, writer, judged.messages)
                ended = tuple(_supersede(chat, writer, judged))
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


def _retell(chat: Chat, spoken: Sequence[Spoken], notices: list[str]) -> Retelling | None:
    provider = chat.provider("story") if chat.entry.record.follows_story else None
    if provider is None:
        return None
    state, time = chat.world_state(), chat.progress().time
    said = [
        Said(speaker=each.speaker, text=each.text[-MESSAGE_CHARS_READ:]) for each in spoken[-MESSAGES_READ:]
    ]
    try:
        story = provider.generate(
            story_prompt(state.record.world if state else None, time, said), Story
        ).value
        if state and state.record.world.place and not story.world.place:
            raise BadReply("the provider's world has no place")
    except (Unavailable, BadReply) as failure:
        notices.append(f"World state and narrative time are as they were: {str(failure).rstrip('.')}.")
        return None
    return Retelling(story, f"{provider.version} {PROMPT_VERSION}", state, time)


def _supersede(chat: Chat, writer: MemoryWriter, judged: Judged) -> Iterator[str]:
    """For messages that are stored already. Yields the id of each memory that ends."""
    parts = [part for message in judged.messages for part in message.parts]
    new_ids, holders = {part.id for part in parts}, dict[str | None, list[str]]()
    for part in parts:
        slot = slot_of(chat, part.subject)
        if slot not in holders:
            holders[slot] = [e.subject for e in current_on(chat, part.subject) if e.subject not in new_ids]
        named = judged.replaces.get(part.id, {})
        rivals = named | dict.fromkeys(holders[slot] if part.type.is_standing else (), True)
        ended = [
            each
            for rival, is_certain in rivals.items()
            if (each := _settle(chat, writer, part.id, rival, is_named=rival in named, is_certain=is_certain))
        ]
        if slot:
            holders[slot] = [each for each in (*holders[slot], part.id) if each not in ended]
        yield from ended


def _settle(
    chat: Chat, writer: MemoryWriter, one: str, other: str, *, is_named: bool, is_certain: bool
) -> str | None:
    """Ends the one that was said first, which is not always the one that came first."""
    pair = [each for each in (_current(chat, one), _current(chat, other)) if each]
    if len(pair) < 2 or one == other:
        return None
    old, new = sorted(pair, key=lambda each: (each.passage.record.valid_from, each.passage.position))
    if not _may_end(new.rating, old.rating, is_named=is_named):
        return None
    successor, since = new.passage.subject, new.passage.record.valid_from
    link = Replacement(by=successor, at=since, is_certain=is_certain, judge=new.rating.verdict.judge)
    writer.replace(old.passage.subject, link)
    if not is_certain:
        return None
    rating = old.rating.but(superseded_by=successor)  # Under another parent, it leaves its subject's slot.
    writer.write.append(old.passage.subject, rating, workspace=writer.workspace, parent=successor)
    return old.passage.subject


def _may_end(new: Rating, old: Rating, *, is_named: bool) -> bool:
    """An assistant that repeats an old fact, or makes one up, must not overrule the person."""
    has_the_say = new.role is not Role.ASSISTANT or old.role is Role.ASSISTANT
    return has_the_say and (is_named or new.verdict.type.is_standing)


def _current(chat: Chat, memory_id: str) -> _Rated | None:
    """The owner's correction stands in for what it corrects."""
    passage = chat.vault.ledger.latest(Memory, memory_id)
    if passage is None or passage.record.valid_to:
        return None
    if passage.record.withdrawal:
        return _current(chat, passage.record.successor) if passage.record.successor else None
    return _Rated(passage, chat.rating(memory_id))
