"""Long-term memory: finding it, reading its evidence and adding to it."""

from typing import TYPE_CHECKING

from pydantic import Field

from memvault.client.mcp.showing import lines_of, listed, notes, served, withheld
from memvault.client.mcp.tool import NoArguments, Tool, Visit
from memvault.domain.errors import NotFound
from memvault.domain.framing import frame, quoted
from memvault.domain.query import Effort, Engines
from memvault.domain.uses import Use
from memvault.domain.value import Value
from memvault.protocol.answers import Angle
from memvault.protocol.history import HistoryReply
from memvault.protocol.remembering import WriteOutcome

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
    """A question or a few keywords. Plain words: there is no search syntax."""
    limit: int = Field(5, ge=1, le=50)
    """The most memories to return."""
    effort: Effort = Effort.FAST
    """`deep` takes longer. Try it when `fast` misses."""
    as_of: str | None = None
    """What was true at this RFC 3339 time or date, instead of now."""
    known_at: str | None = None
    """What the vault believed at this RFC 3339 time or date."""
    use: Use | None = None
    """What it is wanted for; each use has its checks. `status` lists yours, the usual one first."""
    type: str | None = None
    """Only claims of this type. An experimental type is recalled in no other way."""
    episode: str | None = None
    """From `open_episode`, if this recall is for that task."""
    engines: Engines | None = None
    """Only these. Leave out to have them chosen. `hindsight` needs the effort `deep`."""
    working_set_id: str | None = None
    """A session whose working memory is drawn on too, from its brief or from `status`."""


def recall(visit: Visit, arguments: RecallArguments) -> str:
    """Search long-term memory: this project's decisions, facts, lessons and past sessions, and the owner's
    shared notes and preferences. Use it before deciding something that may have been settled, or when the
    user refers to earlier work. Each result has an id, a status and its citation. `no_evidence` means that
    nothing relevant is stored.
    """
    visit.catch_up()
    reply = visit.vault.recall(**arguments.model_dump(), include_shared=True)
    lines = [*lines_of(reply.results), *withheld(reply.withheld), *notes(reply.notices)]
    return served(f"Recall: {reply.state}, {len(reply.results)} result(s).", lines, reply.results)


class ReflectArguments(Value):
    topic: str
    """What to reflect on, or with `answer`, a question."""
    angle: Angle = Angle.SUMMARY
    """What to pull together."""
    use: Use | None = None
    """What it is wanted for; each use has its checks. `status` lists yours, the usual one first."""


def reflect(visit: Visit, arguments: ReflectArguments) -> str:
    """Pull together what memory holds on a topic: its summary, decisions, risks or timeline. Each sentence
    cites the memories that support it. Use it instead of many recalls when you need the whole picture.
    """
    visit.catch_up()
    answer = visit.vault.ask(arguments.topic, angle=arguments.angle, use=arguments.use, include_shared=True)
    said = (f"{quoted(sentence.text)} [{' '.join(sentence.cites)}]" for sentence in answer.sentences)
    grounds = ["From:", *lines_of(answer.memories)] if answer.memories else []
    lines = [*said, *grounds, *withheld(answer.withheld), *notes(answer.notices)]
    return served(f"Reflection: {answer.state}.", lines, answer.memories)


class OpenArguments(Value):
    id: str
    """A memory's id, from `recall` or from injected context."""
    around: int = Field(2, ge=0, le=20)
    """How many passages to show on each side."""


def open_citation(visit: Visit, arguments: OpenArguments) -> str:
    """Read a memory's evidence in its place: the cited passage with those before and after it in its
    source. Use it to check a memory before relying on it, or when one is too short to act on.
    """
    reply = visit.in_reach(lambda vault: vault.open_citation(arguments.id, around=arguments.around))
    in_place = (
        f"[{passage.id}] at {quoted(str(passage.citations[0].locator))}: {quoted(passage.text)}"
        for passage in reply.passages
    )
    lines = [*lines_of([reply.memory]), "In its source:", *in_place]
    return served("A citation.", lines, [reply.memory, *reply.passages])


class RememberArguments(Value):
    text: str
    """One sentence that stands alone, close to the user's own words: "The shop stores prices in cents.\""""
    subject: str
    """Who or what it is about: "shop"."""
    key: str
    """Which property of the subject: "price_unit". A new value for the same key supersedes the old one."""
    value: str
    """That property's value: "cents"."""
    type: str | None = None
    """fact (the default), preference, decision, lesson, person or event."""
    valid_from: str | None = None
    """Since when it is true, if not since it was said: a date, or words such as "last Friday"."""
    cites: str | None = None
    """The id of a passage of this project that it rests on. Leave out for what the user said here."""


def remember(visit: Visit, arguments: RememberArguments) -> str:
    """Keep one lasting fact, decision, preference or lesson for later sessions in this project. It cites
    the user's own turn where there is one, and is checked against it at once. The answer is admitted,
    waiting (for the owner) or rejected, with the reason and what it superseded; tell the user when it was
    not admitted. Not for secrets, guesses or passing state.
    """
    visit.catch_up()
    reply = visit.vault.remember(
        **arguments.model_dump(),
        session=visit.session,
        as_agent=True,
    )
    lines = [
        *(f"Reason: {quoted(reason)}" for reason in reply.reasons),
        *lines_of(reply.memories),
        *(["Superseded:", *lines_of(reply.superseded)] if reply.superseded else []),
        *notes(reply.notices),
    ]
    details = served(f"The claim [{reply.id}].", lines, [*reply.memories, *reply.superseded])
    return f"{_VERDICTS[reply.outcome]}\n{details}"


class HistoryArguments(Value):
    id: str | None = None
    """A memory's id. Give either this or a subject."""
    subject: str | None = None
    """Who or what the claims are about."""
    key: str | None = None
    """With a subject: only this property of it."""
    known_at: str | None = None
    """What the vault believed at this RFC 3339 time or date."""


def history(visit: Visit, arguments: HistoryArguments) -> str:
    """Every value that a fact has had, oldest first, with when each held and what superseded it. Use it for
    "what did we use before?" or "when did this change?". `recall` leaves superseded values out.
    """

    def find(vault: "Vault") -> HistoryReply:
        reply = vault.history(**arguments.model_dump())
        if not reply.memories:
            raise NotFound("subject: no claim has that subject and key. `recall` shows the names in use.")
        return reply

    memories = visit.in_reach(find).memories
    return served("History, oldest first.", lines_of(memories), memories)


def status(visit: Visit, arguments: NoArguments) -> str:
    """Which workspace this session is bound to, how much it holds, what this agent may do, and how fully
    the session is being captured. Use it when memory seems to be missing.
    """
    workspace, contract = visit.vault.show_workspace(), visit.caller.contract
    sessions = [
        f"Session {session.working_set_id}: {session.events} events, coverage {session.coverage}, "
        f"{session.gaps} gap(s)"
        for session in visit.vault.list_sessions(session=visit.session, limit=1).sessions
    ]
    lines = [
        f"Workspace {quoted(workspace.name)}: {workspace.memories} memories",
        f"Shared workspaces: {listed(visit.caller.shared_workspaces)}",
        f"Caller {quoted(visit.caller.name)} may {', '.join(contract.rights)}, "
        f"up to {contract.max_sensitivity} sensitivity",
        f"Domains: {', '.join(contract.domains)}. Uses: {', '.join(contract.uses)}",
        *(sessions or ["Session: not captured"]),
    ]
    return frame("Status.", lines)


MEMORY_TOOLS = (
    Tool(recall, "Recall memories"),
    Tool(reflect, "Reflect on a topic"),
    Tool(open_citation, "Open a citation"),
    Tool(remember, "Remember a fact", read_only=False, idempotent=False),
    Tool(history, "History of a fact"),
    Tool(status, "Memory status"),
)
