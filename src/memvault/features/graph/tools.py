"""The MCP tool that follows connections."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from memvault.client.mcp.tool import Tool, ToolCall, memory_lines, served
from memvault.domain.agents import quoted
from memvault.domain.value import Value
from memvault.errors import InvalidInput
from memvault.features.graph.api import HOPS, HOPS_MAX, Edge


class GraphArguments(Value):
    """The arguments of the tool `graph`."""

    entity: str
    """A name or #tag."""
    to: str | None = None
    """Another: gives the paths between them."""
    timeline: bool = False
    """Ended edges too, oldest first."""
    hops: int = Field(HOPS, ge=1, le=HOPS_MAX)
    """How far to go."""
    limit: int = Field(15, ge=1, le=50)
    """The most edges."""
    as_of: str | None = None
    """What was true at this date."""
    known_at: str | None = None
    """What was believed at this date."""


def graph(call: ToolCall, arguments: GraphArguments) -> str:
    """What a person, project, tool or note is linked to, each edge cited."""
    call.catch_up()
    if arguments.timeline and (arguments.to or arguments.as_of):
        raise InvalidInput("timeline: it is of one entity over all time, so leave out `to` and `as_of`.")
    if arguments.to:
        return _paths(call, arguments, arguments.to)
    if arguments.timeline:
        reply = call.vault.timeline(**arguments.model_dump(include={"entity", "known_at", "limit"}))
    else:
        reply = call.vault.neighbours(**arguments.model_dump(exclude={"to", "timeline"}))
    lines = [*_lines(reply.edges)] or ["No edge has that name. `recall` shows the names in use."]
    heading = f"Graph: {len(reply.edges)} of {reply.total} edge(s)."
    return served(heading, lines, [edge.memory for edge in reply.edges])


def _paths(call: ToolCall, arguments: GraphArguments, goal: str) -> str:
    options = arguments.model_dump(include={"hops", "as_of", "known_at"})
    paths = call.vault.paths(arguments.entity, goal, **options, limit=max(1, arguments.limit // HOPS)).paths
    lines = [line for path in paths for line in (f"Path: {quoted(path.drawn)}", *_lines(path.edges))]
    return served(f"Graph: {len(paths)} path(s).", lines, [e.memory for path in paths for e in path.edges])


def _lines(edges: Sequence[Edge]) -> Iterator[str]:
    for edge in edges:
        yield f"Hop {edge.hop}: {quoted(edge.subject.name)} {quoted(edge.label)} {quoted(edge.object.name)}"
        yield from (f"  {line}" for line in memory_lines(edge.memory))


GRAPH_TOOLS = (Tool(graph, "Follow connections"),)
