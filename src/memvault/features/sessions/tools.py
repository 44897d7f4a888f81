"""Working memory: the evidence of one session, searched and paged."""

from pydantic import Field

from memvault.client.mcp.tool import Tool, ToolCall, event_line
from memvault.domain.agents import frame
from memvault.domain.contract import Right
from memvault.domain.value import Value
from memvault.errors import NotFound


class WorkingArguments(Value):
    """The arguments that all tools of working memory share."""

    working_set_id: str | None = None
    """From a brief or receipt."""


class SearchArguments(WorkingArguments):
    """The arguments of the tool `working_search`."""

    query: str | None = None
    """Without it, the newest."""
    offset: int = Field(0, ge=0)
    """Events to skip."""
    limit: int = Field(8, ge=1, le=50)
    """The most events."""


def working_search(call: ToolCall, arguments: SearchArguments) -> str:
    """Search this session's prompts, replies and tool output, instead of running a command again."""
    working_set = _working_set(call, arguments)
    reply = call.vault.working_search(
        working_set, arguments.query, offset=arguments.offset, limit=arguments.limit
    )
    heading = f"{len(reply.events)} event(s) of the working set {working_set} ({reply.tokens} tokens)."
    return frame(heading, map(event_line, reply.events)) + _further(reply.next_offset)


class EventArguments(WorkingArguments):
    """The arguments of a tool that is about one event."""

    event: str
    """An event's id."""


class PageArguments(EventArguments):
    """The arguments of a tool that reads an event in pages."""

    offset: int = Field(0, ge=0)
    """The first character."""


def working_open(call: ToolCall, arguments: PageArguments) -> str:
    """Read one event in full, such as output that a receipt replaced."""
    event = call.vault.working_open(_working_set(call, arguments), arguments.event, offset=arguments.offset)
    return frame("An event.", [event_line(event)]) + _further(event.next_offset)


def working_map(call: ToolCall, arguments: WorkingArguments) -> str:
    """This session's goal, decisions, files, errors and next steps. Use it after a compaction."""
    return call.vault.working_map(_working_set(call, arguments)).text


class PinArguments(EventArguments):
    """The arguments of the tool `working_pin`."""

    pinned: bool = True
    """False takes the pin off."""


def working_pin(call: ToolCall, arguments: PinArguments) -> str:
    """Keep an event in this session's working set."""
    event = call.vault.working_pin(_working_set(call, arguments), arguments.event, pinned=arguments.pinned)
    return f"{'Pinned' if event.pinned else 'Unpinned'} [{event.id}]."


def _working_set(call: ToolCall, arguments: WorkingArguments) -> str:
    call.catch_up()
    if arguments.working_set_id:
        return arguments.working_set_id
    sessions = call.vault.list_sessions(session=call.session, limit=1).sessions
    if not sessions:
        raise NotFound("Nothing of this session has been captured. `memvault doctor` checks the hooks.")
    return sessions[0].working_set_id


def _further(offset: int | None) -> str:
    return "" if offset is None else f"\nThere is more: call again with offset {offset}."


WORKING_TOOLS = (
    Tool(working_search, "Search this session"),
    Tool(working_open, "Read an event"),
    Tool(working_map, "Map of this session"),
    Tool(working_pin, "Pin an event", read_only=False, fails_without=Right.CAPTURE),
)
