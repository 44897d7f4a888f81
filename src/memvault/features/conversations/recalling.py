"""Reading a conversation: searching it, filling a prompt's budget from it, listing and explaining.

The text for a prompt has the persona, the world state and the narrative time, and then memories.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby, islice

from memvault.core.search.ranking import Hit
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.agents import frame, quoted
from memvault.domain.claim import RestsOn
from memvault.domain.contract import Caller
from memvault.domain.conversation import MemoryType, NarrativeTime, Persona, Rating, Role, World
from memvault.domain.fields import QUERY_CHARS_MAX, RESULTS_MAX
from memvault.domain.value import Value
from memvault.errors import InvalidInput, NotFound
from memvault.features.conversations import api
from memvault.features.conversations.chat import open_chat
from memvault.features.conversations.reading import Memories
from memvault.features.conversations.weights import Weight
from memvault.text.strings import estimate_tokens

HEADING = "Memories of this conversation, the most relevant first."
EARLIER = " (earlier: likely replaced since)"

LINE_TOKENS = 30
CANDIDATES_MIN = 10
ROOM_FOR_FOREMOST = 4
FOREMOST_IMPORTANCE_MIN = 0.8
PARTS_LOOKED_BACK = 200


@handles(api.RECALL_IN_CONVERSATION)
def recall_in_conversation(
    vault: OpenVault, caller: Caller, request: api.RecallInConversationRequest
) -> api.MemoriesReply:
    memories = Memories(open_chat(vault, caller, request))
    relevant = memories.weighing(request.query).relevant(2 * request.limit, with_archived=True)
    found = memories.served(islice(_distinct(memories, relevant), request.limit))
    return api.MemoriesReply(memories=found, notices=tuple(memories.models.notices))


def _distinct(memories: Memories, scored: Iterable[Hit]) -> Iterator[api.ConversationMemory]:
    seen = set()
    for each in scored:
        for entry in (
            latest for own in memories.at([each.position]) for latest in memories.latest_first(own)
        ):
            if (said := (entry.record.speaker, entry.record.text)) not in seen:
                seen.add(said)
                yield memories.view(entry, each.score)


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


def setting_blocks(persona: Persona | None, world: World | None, time: NarrativeTime | None) -> list[str]:
    given = {"persona": persona, "world-state": world, "narrative-time": time}
    return [_block(tag, value) for tag, value in given.items() if value]


def _block(tag: str, value: Value) -> str:
    document = value.model_dump_json().replace("<", "\\u003c")  # So that no text can close the block.
    return f"<{tag}>{document}</{tag}>"


def memory_line(kind: MemoryType, said_at: datetime, message: int | None, speaker: str, text: str) -> str:
    """The number tells which of two statements of one day came later."""
    return f"- [{kind}, {said_at.date()}{f' #{message}' if message else ''}] {speaker}: {quoted(text)}"


def context_text(setting: Iterable[str], lines: list[str]) -> str:
    return "\n".join([*setting, frame(HEADING, lines)] if lines else setting)


@handles(api.LIST_MEMORIES)
def list_conversation_memories(
    vault: OpenVault, caller: Caller, request: api.ListMemoriesRequest
) -> api.MemoriesReply:
    memories = Memories(open_chat(vault, caller, request))
    views = map(memories.view, memories.at(reversed(memories.ever())))
    wanted = (
        view for view in views if request.state in (None, view.state) and request.type in (None, view.type)
    )
    end = request.offset + request.limit
    page = memories.served(islice(wanted, request.offset, end))
    return api.MemoriesReply(memories=page, next=end if next(wanted, None) else None)


@handles(api.EXPLAIN_MEMORY)
def explain_memory(vault: OpenVault, caller: Caller, request: api.ExplainRequest) -> api.Explanation:
    chat = open_chat(vault, caller, request)
    memories = Memories(chat)
    entry = memories.viewer.find(request.id)
    if entry is None or entry.workspace != chat.workspace:
        raise NotFound(f"id: this conversation has no memory {request.id}.")
    (memory,), weight = memories.served([memories.view(entry)]), Weight.of(chat.rating(request.id))
    is_ranked = memories.current.holds(entry.position)
    superseded = (rating.subject for rating in vault.ledger.children(Rating, memory.id))
    return api.Explanation(
        memory=memory,
        reason=_reason(memory, weight, memories.messages) if is_ranked else _why_not_served(memory),
        recency=weight.recency(memories.messages),
        score_parts=memories.weighing(request.query or "").parts_of(entry.position) if is_ranked else {},
        supersedes=tuple(filter(memories.viewer.find, superseded)),
        consolidated_from=tuple(each.passage for each in entry.record.evidence if each.passage),
        consolidated_into=tuple(filter(memories.is_current, vault.ledger.subjects_under(RestsOn, memory.id))),
    )


def _reason(memory: api.ConversationMemory, weight: Weight, messages: int) -> str:
    if memory.type.is_standing:
        return "It stands until something supersedes it, and does not fade."
    age = f"It is {messages - weight.message:,} messages old, and halves every {weight.half_life:,.0f}."
    if memory.state is api.MemoryState.ARCHIVED:
        return f"{age} Recall finds it; a context holds it only for a close match."
    return age


def _why_not_served(memory: api.ConversationMemory) -> str:
    if memory.superseded_by:
        return f"{memory.superseded_by} took its place."
    return "It was retracted or revoked, or what it rests on was."
