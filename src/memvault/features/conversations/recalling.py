"""Searching a conversation, and filling a token budget from it.

The text that an app puts in its prompt: persona, world state, narrative time, then memories.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby, islice

from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.conversation import MemoryType, NarrativeTime, Persona, Role, World
from memvault.domain.framing import frame, quoted
from memvault.domain.limits import QUERY_CHARS_MAX, RESULTS_MAX
from memvault.domain.value import Value
from memvault.errors import InvalidInput
from memvault.features.conversations import api
from memvault.features.conversations.chat import open_chat
from memvault.features.conversations.reading import Memories
from memvault.features.conversations.weights import Scored
from memvault.text.prose import estimate_tokens

HEADING = "Memories of this conversation, the most relevant first."
EARLIER = " (earlier: likely replaced since)"

LINE_TOKENS = 30
CANDIDATES_MIN = 10
ROOM_FOR_FOREMOST = 4
FOREMOST_IMPORTANCE_MIN = 0.8
PARTS_LOOKED_BACK = 200


def setting_blocks(persona: Persona | None, world: World | None, time: NarrativeTime | None) -> list[str]:
    given = {"persona": persona, "world-state": world, "narrative-time": time}
    return [_block(tag, value) for tag, value in given.items() if value]


def memory_line(kind: MemoryType, said_at: datetime, message: int | None, speaker: str, text: str) -> str:
    """The number tells which of two statements of one day came later."""
    return f"- [{kind}, {said_at.date()}{f' #{message}' if message else ''}] {speaker}: {quoted(text)}"


def context_text(setting: Iterable[str], lines: list[str]) -> str:
    return "\n".join([*setting, frame(HEADING, lines)] if lines else setting)


def _block(tag: str, value: Value) -> str:
    document = value.model_dump_json().replace("<", "\\u003c")  # So that no text can close the block.
    return f"<{tag}>{document}</{tag}>"


@handles(api.RECALL_IN_CONVERSATION)
def recall_in_conversation(
    vault: OpenVault, caller: Caller, request: api.RecallInConversationRequest
) -> api.MemoriesReply:
    memories = Memories(open_chat(vault, caller, request))
    relevant = memories.weighing(request.query).relevant(2 * request.limit, with_archived=True)
    found = memories.served(islice(_distinct(memories, relevant), request.limit))
    return api.MemoriesReply(memories=found, notices=tuple(memories.models.notices))


@handles(api.GET_CONTEXT)
def get_context(vault: OpenVault, caller: Caller, request: api.ContextRequest) -> api.ContextReply:
    chat = open_chat(vault, caller, request)
    view, memories = chat.view(), Memories(chat)
    setting = setting_blocks(view.persona, view.world, view.time)
    needed = estimate_tokens(context_text(setting, []))
    budget = request.budget_tokens or needed + api.MEMORY_TOKENS
    if needed > budget:
        raise InvalidInput(f"budget_tokens: persona, world state and time are never cut, and need {needed}.")
    room = min(max((budget - needed) // LINE_TOKENS, CANDIDATES_MIN), RESULTS_MAX)
    chosen, lines = [], list[str]()
    for memory in _for_context(memories, request.query or _last_from_user(memories), room):
        line = memory_line(memory.type, memory.said_at, memory.message, memory.speaker, memory.text)
        line += EARLIER if memory.superseded_by else ""
        if estimate_tokens(context_text(setting, [*lines, line])) <= budget:
            chosen.append(memory)
            lines.append(line)
    text = context_text(setting, lines)
    return api.ContextReply(
        **dict(view),
        text=text,
        tokens=estimate_tokens(text),
        memories=memories.served(chosen),
        notices=tuple(memories.models.notices),
    )


def _for_context(memories: Memories, query: str, room: int) -> Iterator[api.ConversationMemory]:
    """What bears on the query, then the facts that matter whatever is asked."""
    weighing = memories.weighing(query[:QUERY_CHARS_MAX])
    relevant = weighing.relevant(room - ROOM_FOR_FOREMOST, with_archived=False)
    foremost = weighing.foremost(room - len(relevant), FOREMOST_IMPORTANCE_MIN if query else 0)
    found = _distinct(memories, [*relevant, *foremost])
    # The app has the message that it is answering.
    return (memory for memory in found if memory.type.is_standing or memory.text not in query)


def _last_from_user(memories: Memories) -> str:
    recent = islice(memories.newest_first(), PARTS_LOOKED_BACK)
    for _, message in groupby(recent, lambda entry: entry.record.evidence):
        parts = list(message)
        if memories.chat.rating(parts[0].subject).role is Role.USER:
            return " ".join(part.record.text for part in reversed(parts))
    return ""


def _distinct(memories: Memories, scored: Iterable[Scored]) -> Iterator[api.ConversationMemory]:
    seen = set()
    for each in scored:
        for entry in (
            latest for own in memories.at([each.position]) for latest in memories.latest_first(own)
        ):
            if (said := (entry.record.speaker, entry.record.text)) not in seen:
                seen.add(said)
                yield memories.view(entry, each.score)
