"""Working memory: the evidence of one session, searched and paged."""

from pydantic import Field

from memvault.client.mcp.showing import event_line
from memvault.client.mcp.tool import Tool, Visit
from memvault.domain.errors import NotFound
from memvault.domain.framing import frame
from memvault.domain.value import Value


class WorkingArguments(Value):
    working_set_id: str | None = None
    """From the session's brief or an offload receipt. Leave out for the current session."""


class SearchArguments(WorkingArguments):
    query: str | None = None
    """Words to look for. Without any, every event is listed, newest first."""
    offset: int = Field(0, ge=0)
    """How many events to skip, to read a further page."""
    limit: int = Field(8, ge=1, le=50)
    """The most events to return."""


def working_search(visit: Visit, arguments: SearchArguments) -> str:
    """Search what happened in this session: prompts, replies and tool output, including what was compacted
    away or offloaded. Use it instead of running a command again. Gives excerpts with event ids.
    """
    working_set = _working_set(visit, arguments)
    reply = visit.vault.working_search(
        working_set, arguments.query, offset=arguments.offset, limit=arguments.limit
    )
    heading = f"{len(reply.events)} event(s) of the working set {working_set} ({reply.tokens} tokens)."
    return frame(heading, map(event_line, reply.events)) + _further(reply.next_offset)


class EventArguments(WorkingArguments):
    event: str
    """An event's id, from `working_search`, the active map or an offload receipt."""


class PageArguments(EventArguments):
    offset: int = Field(0, ge=0)
    """The character to start from, to read a further page."""


def working_open(visit: Visit, arguments: PageArguments) -> str:
    """Read one event of this session in full, a page at a time, such as a long tool output that was replaced
    by a receipt.
    """
    event = visit.vault.working_open(_working_set(visit, arguments), arguments.event, offset=arguments.offset)
    return frame("An event.", [event_line(event)]) + _further(event.next_offset)


def working_map(visit: Visit, arguments: WorkingArguments) -> str:
    """This session at a glance: goal, constraints, what is done, decisions, files, open errors and next
    steps, each citing its event. Use it to find your place after a compaction or a resume.
    """
    return visit.vault.working_map(_working_set(visit, arguments)).text


class PinArguments(EventArguments):
    pinned: bool = True
    """False takes the pin off."""


def working_pin(visit: Visit, arguments: PinArguments) -> str:
    """Keep an event in this session's working set however much output follows it. For something that later
    sessions need, use `remember`.
    """
    event = visit.vault.working_pin(_working_set(visit, arguments), arguments.event, pinned=arguments.pinned)
    return f"{'Pinned' if event.pinned else 'Unpinned'} [{event.id}]."


def _working_set(visit: Visit, arguments: WorkingArguments) -> str:
    visit.catch_up()
    if arguments.working_set_id:
        return arguments.working_set_id
    sessions = visit.vault.list_sessions(session=visit.session, limit=1).sessions
    if not sessions:
        raise NotFound("Nothing of this session has been captured. `memvault doctor` checks the hooks.")
    return sessions[0].working_set_id


def _further(offset: int | None) -> str:
    return "" if offset is None else f"\nThere is more: call again with offset {offset}."


WORKING_TOOLS = (
    Tool(working_search, "Search this session"),
    Tool(working_open, "Read an event"),
    Tool(working_map, "Map of this session"),
    Tool(working_pin, "Pin an event", read_only=False),
)
