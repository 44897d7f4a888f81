"""Keeping names tidy. Only a contract with the right to curate is offered these."""

from collections import Counter
from collections.abc import Mapping

from memvault.client.mcp.tool import NoArguments, Tool, ToolCall, lines_of, listed, served
from memvault.core.memory.api import RulingView
from memvault.domain.agents import frame, quoted
from memvault.domain.contract import Right
from memvault.domain.names import Cardinality
from memvault.domain.value import Value
from memvault.text.strings import when

NAMES_SHOWN = 100


class ReconcileArguments(Value):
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


CURATION_TOOLS = (
    Tool(reconcile, "Match names", needs=Right.CURATE),
    Tool(census, "Names in use", needs=Right.CURATE),
    Tool(cardinality, "Declare a key's cardinality", read_only=False, needs=Right.CURATE),
    Tool(audit, "Proposals for tidying", needs=Right.CURATE),
    Tool(inspect, "Inspect a memory", needs=Right.CURATE),
    Tool(list_workspaces, "List workspaces", needs=Right.CURATE),
)
