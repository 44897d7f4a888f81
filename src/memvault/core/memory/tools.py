"""An agent's tools for memory: adding to it, reading its evidence and history, and keeping names tidy.

Only a contract with the right to curate is offered the last.
"""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from memvault.client.mcp.tool import NoArguments, Tool, ToolCall, lines_of, listed, notes, served
from memvault.core.memory.api import HistoryReply, RulingView, WriteOutcome
from memvault.domain.agents import frame, quoted
from memvault.domain.contract import Right
from memvault.domain.names import Cardinality
from memvault.domain.value import Value
from memvault.errors import NotFound
from memvault.text.strings import when

if TYPE_CHECKING:
    from memvault.client.library import Vault


NAMES_SHOWN = 100

_VERDICTS = {
    WriteOutcome.ADMITTED: "admitted: it can be recalled from now on.",
    WriteOutcome.WAITING: "waiting: the owner decides, with `memvault review`.",
    WriteOutcome.PENDING_VERIFICATION: "waiting: it is recalled once it has been verified.",
    WriteOutcome.REJECTED: "rejected: it will not be recalled.",
}


class OpenArguments(Value):
    """The arguments of the tool `open_citation`."""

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
    """The arguments of the tool `remember`."""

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
    """The arguments of the tool `history`."""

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


class ReconcileArguments(Value):
    """The arguments of the tool `reconcile`."""

    subject: str
    """The subject that you mean to use."""
    key: str | None = None
    """The key that you mean to use."""


def reconcile(call: ToolCall, arguments: ReconcileArguments) -> str:
    """Check a subject and key against those in use, before `remember`. Each is `reuse`, `uncertain` or
    `new`, with the name that a write would take and those it resembles.
    """
    reply = call.vault.reconcile(arguments.subject, arguments.key)
    lines = (
        f"{field}: {name.match} {quoted(name.name)}; resembles {listed(name.similar)}"
        for field, name in (("subject", reply.subject), ("key", reply.key))
        if name
    )
    return frame("Names.", lines)


def census(call: ToolCall, arguments: NoArguments) -> str:
    """The subjects and keys in use in this project, with how many claims each has, and near-duplicates."""
    reply = call.vault.census()
    alike = (
        f"Similar {kind}: {quoted(pair.name)} and {quoted(pair.other)} ({pair.likeness:.2f})"
        for kind, pairs in (("subjects", reply.similar_subjects), ("keys", reply.similar_keys))
        for pair in pairs[:NAMES_SHOWN]
    )
    return frame("Census.", [_commonest("Subjects", reply.subjects), _commonest("Keys", reply.keys), *alike])


class CardinalityArguments(Value):
    """The arguments of the tool `cardinality`."""

    key: str
    """A claim's key."""
    cardinality: Cardinality
    """`single`: a new value supersedes the old one. `multi`: values coexist."""


def cardinality(call: ToolCall, arguments: CardinalityArguments) -> str:
    """Declare whether a key holds one value at a time, as `package_manager` does, or several, as `language`
    does. It changes which claims are current. The owner can revert it.
    """
    ruling = call.vault.cardinality(arguments.key, arguments.cardinality)
    return frame("Declared.", [_ruling_line(ruling)])


def audit(call: ToolCall, arguments: NoArguments) -> str:
    """Ranked proposals for aliases, cardinalities, splits and updates among this project's claims. None has
    any effect until the owner ratifies it.
    """
    proposals = call.vault.audit().proposals
    heading = f"{len(proposals)} proposal(s), the likeliest first."
    return frame(heading, map(_ruling_line, proposals[:NAMES_SHOWN]))


class InspectArguments(Value):
    """The arguments of the tool `inspect`."""

    id: str
    """A memory's id."""


def inspect(call: ToolCall, arguments: InspectArguments) -> str:
    """One memory's record: how it was admitted, its earlier versions, and the claims that rest on it."""
    reply = call.in_reach(lambda vault: vault.inspect(arguments.id))
    lines = [
        *lines_of([reply.memory]),
        f"Reliability: {reply.memory.reliability}",
        f"Admission: {reply.admission or 'none needed'}",
        *(
            f"As of {when(each.recorded_at)}: {each.status} {quoted(each.text, 200)}"
            for each in reply.versions
        ),
        f"Resting on it: {listed(reply.dependants)}",
    ]
    return served("A memory's record.", lines, [reply.memory])


def list_workspaces(call: ToolCall, arguments: NoArguments) -> str:
    """The workspaces that this token can read, with their sizes. The other tools stay bound to this one."""
    lines = (
        f"{quoted(each.name)}: {each.memories} memories{', shared' if each.shared else ''}"
        for each in call.vault.list_workspaces().workspaces
    )
    return frame("Workspaces.", lines)


def _commonest(label: str, counts: Mapping[str, int]) -> str:
    shown = ", ".join(f"{quoted(name)} {count}" for name, count in Counter(counts).most_common(NAMES_SHOWN))
    return f"{label} ({len(counts)}, commonest first): {shown}"


def _ruling_line(ruling: RulingView) -> str:
    why = f", because {quoted(ruling.why)}" if ruling.why else ""
    return (
        f"[{ruling.id}] {ruling.state} {ruling.kind}: {quoted(ruling.name)} -> {quoted(ruling.target)}{why}"
    )


MEMORY_TOOLS = (
    Tool(open_citation, "Open a citation"),
    Tool(remember, "Remember a fact", read_only=False, idempotent=False, fails_without=Right.WRITE),
    Tool(history, "History of a fact"),
)
CURATION_TOOLS = (
    Tool(reconcile, "Match names", needs=Right.CURATE),
    Tool(census, "Names in use", needs=Right.CURATE),
    Tool(cardinality, "Declare a key's cardinality", read_only=False, needs=Right.CURATE),
    Tool(audit, "Proposals for tidying", needs=Right.CURATE),
    Tool(inspect, "Inspect a memory", needs=Right.CURATE),
    Tool(list_workspaces, "List workspaces", needs=Right.CURATE),
)
