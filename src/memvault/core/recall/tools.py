"""Long-term memory: finding it, reading its evidence and adding to it."""

from typing import TYPE_CHECKING

from pydantic import Field

from memvault.client.mcp.tool import NoArguments, Tool, ToolCall, lines_of, listed, notes, served, withheld
from memvault.core.memory.api import HistoryReply, WriteOutcome
from memvault.core.recall.api import Angle
from memvault.domain.agents import frame, quoted
from memvault.domain.contract import Right
from memvault.domain.engines import Effort
from memvault.domain.freshness import Use
from memvault.domain.query import Engines
from memvault.domain.value import Value
from memvault.errors import NotFound

if TYPE_CHECKING:
    from memvault.client.library import Vault

_VERDICTS = {
    WriteOutcome.ADMITTED: "admitted: it can be recalled from now on.",
    WriteOutcome.WAITING: "waiting: the owner decides, with `memvault review`.",
    WriteOutcome.PENDING_VERIFICATION: "waiting: it is recalled once it has been verified.",
    WriteOutcome.REJECTED: "rejected: it will not be recalled.",
}


class RecallArguments(Value):
    query: str
    """A question or keywords."""
    limit: int = Field(5, ge=1, le=50)
    """5 by default."""
    effort: Effort = Effort.FAST
    """Try `deep` when `fast` misses."""
    as_of: str | None = None
    """What was true at this date."""
    known_at: str | None = None
    """What was believed at this date."""
    use: Use | None = None
    """Its purpose: `status` lists yours."""
    type: str | None = None
    """Only claims of this type."""
    episode: str | None = None
    """From `open_episode`."""
    engines: Engines | None = None
    """Only these."""
    working_set_id: str | None = None
    """A session to search too."""


def recall(call: ToolCall, arguments: RecallArguments) -> str:
    """Search this project's decisions, facts, lessons and past sessions, and the user's shared notes. Each
    result is cited. `no_evidence` means that nothing is known.
    """
    call.catch_up()
    reply = call.vault.recall(**arguments.model_dump(), include_shared=True)
    lines = [*lines_of(reply.results), *withheld(reply.withheld), *notes(reply.notices)]
    return served(f"Recall: {reply.state}, {len(reply.results)} result(s).", lines, reply.results)


class ReflectArguments(Value):
    topic: str
    """With `answer`, a question."""
    angle: Angle = Angle.SUMMARY
    """What to pull together."""
    use: Use | None = None
    """Its purpose: `status` lists yours."""


def reflect(call: ToolCall, arguments: ReflectArguments) -> str:
    """Pull together all that memory holds on a topic, in cited sentences."""
    call.catch_up()
    answer = call.vault.ask(arguments.topic, angle=arguments.angle, use=arguments.use, include_shared=True)
    said = (f"{quoted(sentence.text)} [{' '.join(sentence.cites)}]" for sentence in answer.sentences)
    grounds = ["From:", *lines_of(answer.memories)] if answer.memories else []
    lines = [*said, *grounds, *withheld(answer.withheld), *notes(answer.notices)]
    return served(f"Reflection: {answer.state}.", lines, answer.memories)


class OpenArguments(Value):
    id: str
    """A memory's id."""
    around: int = Field(2, ge=0, le=20)
    """Passages on each side."""


def open_citation(call: ToolCall, arguments: OpenArguments) -> str:
    """Read a memory's evidence with the passages around it."""
    reply = call.in_reach(lambda vault: vault.open_citation(arguments.id, around=arguments.around))
    in_place = (
        f"[{passage.id}] at {quoted(str(passage.citations[0].locator))}: {quoted(passage.text)}"
        for passage in reply.passages
    )
    lines = [*lines_of([reply.memory]), "In its source:", *in_place]
    return served("A citation.", lines, [reply.memory, *reply.passages])


class RememberArguments(Value):
    text: str
    """One sentence that stands alone, with the user's numbers and names."""
    subject: str | None = None
    """With key and value: "shop"."""
    key: str | None = None
    """A property: "price_unit"."""
    value: str | None = None
    """Its value: "cents"."""
    type: str | None = None
    """fact, preference, decision, person, event, or lesson for your own finding."""
    valid_from: str | None = None
    """Since when, if not now."""
    cites: str | None = None
    """A passage's id, if not said here."""
    replaces: tuple[str, ...] = ()
    """Ids of memories that it supersedes."""


def remember(call: ToolCall, arguments: RememberArguments) -> str:
    """Keep one lasting decision, rule, fact or lesson for later sessions. `text` is enough. It is checked
    against what the user just said, and a refusal says how to repair the call. Not for secrets or guesses.
    """
    call.catch_up()
    reply = call.vault.remember(
        **arguments.model_dump(),
        session=call.session,
        as_agent=True,
    )
    lines = [
        *(f"Reason: {quoted(reason)}" for reason in reply.reasons),
        *lines_of(reply.memories),
        *(["Superseded:", *lines_of(reply.superseded)] if reply.superseded else []),
        *notes(reply.notices),
    ]
    details = served(f"The statement [{reply.id}].", lines, [*reply.memories, *reply.superseded])
    return f"{_VERDICTS[reply.outcome]}\n{details}"


class HistoryArguments(Value):
    id: str | None = None
    """A memory's id, or else a subject."""
    subject: str | None = None
    """Who or what it is about."""
    key: str | None = None
    """Only this property of it."""
    known_at: str | None = None
    """What was believed at this date."""


def history(call: ToolCall, arguments: HistoryArguments) -> str:
    """Every value that a fact has had, with when. `recall` leaves superseded values out."""

    def find(vault: "Vault") -> HistoryReply:
        reply = vault.history(**arguments.model_dump())
        if not reply.memories:
            raise NotFound("subject: no claim has that subject and key. `recall` shows the names in use.")
        return reply

    memories = call.in_reach(find).memories
    return served("History, oldest first.", lines_of(memories), memories)


def status(call: ToolCall, arguments: NoArguments) -> str:
    """This session's workspace, rights and capture. Use it when memory seems to be missing."""
    workspace, contract = call.vault.show_workspace(), call.caller.contract
    sessions = [
        f"Session {session.working_set_id}: {session.events} events, coverage {session.coverage}, "
        f"{session.gaps} gap(s)"
        for session in call.vault.list_sessions(session=call.session, limit=1).sessions
    ]
    lines = [
        f"Workspace {quoted(workspace.name)}: {workspace.memories} memories",
        f"Shared workspaces: {listed(call.caller.shared_workspaces)}",
        f"Caller {quoted(call.caller.name)} may {', '.join(contract.rights)}, "
        f"up to {contract.max_sensitivity} sensitivity",
        f"Domains: {', '.join(contract.domains)}. Uses: {', '.join(contract.uses)}",
        *(sessions or ["Session: not captured"]),
    ]
    return frame("Status.", lines)


MEMORY_TOOLS = (
    Tool(recall, "Recall memories"),
    Tool(reflect, "Reflect on a topic"),
    Tool(open_citation, "Open a citation"),
    Tool(remember, "Remember a fact", read_only=False, idempotent=False, fails_without=Right.WRITE),
    Tool(history, "History of a fact"),
    Tool(status, "Memory status"),
)
