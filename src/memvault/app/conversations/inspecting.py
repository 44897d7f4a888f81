"""Listing a conversation's memories, and saying why one stands as it does."""

from itertools import islice

from memvault.app.conversations.chat import open_chat
from memvault.app.conversations.reading import Memories
from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.domain.claim import RestsOn
from memvault.domain.contract import Caller
from memvault.domain.conversation import Rating
from memvault.domain.conversing.fading import Weight
from memvault.domain.errors import NotFound
from memvault.protocol import conversations as api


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
