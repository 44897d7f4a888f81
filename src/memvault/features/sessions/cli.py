"""The commands for sessions, their working sets and the spool."""

from contextlib import closing
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import counted, emit, one_line, print_json, say, show_table, when
from memvault.client.backend import Backend, open_backend, open_remote
from memvault.client.contact import drain_spool
from memvault.core.vault.settings import Settings, load_settings
from memvault.errors import InvalidInput, Unavailable
from memvault.features.sessions.api import EventView, SessionsReply, WorkingSearchReply
from memvault.hook.connection import load_connection
from memvault.hook.spool import Spool

commands = typer.Typer()
sessions = typer.Typer(name="session", help="See what was captured.", no_args_is_help=True)
working = typer.Typer(name="working", help="Search and read a session's working set.", no_args_is_help=True)
spooling = typer.Typer(name="spool", help="Captured events that wait for the vault.", no_args_is_help=True)
commands.add_typer(sessions)
commands.add_typer(working)
commands.add_typer(spooling)

WorkingSet = Annotated[str, typer.Argument(metavar="WORKING_SET_ID", help="From `memvault session list`.")]
Event = Annotated[str, typer.Argument(help="An event's id.")]
Offset = Annotated[int, typer.Option(help="Where to go on from.")]


@sessions.command("list")
def list_sessions(
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many.")] = 20,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List sessions, with how fully each was captured."""
    with Vault(workspace=workspace) as vault:
        emit(vault.list_sessions(limit=limit), as_json, _show_sessions)


@working.command("map")
def show_map(working_set: WorkingSet, workspace: Workspace = None, as_json: Json = False) -> None:
    """Show a session's active map."""
    with Vault(workspace=workspace) as vault:
        emit(vault.working_map(working_set), as_json, lambda reply: say(reply.text))


@working.command()
def search(
    working_set: WorkingSet,
    query: Annotated[str | None, typer.Argument(help="Left out, every event, newest first.")] = None,
    offset: Offset = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Search or page through a session's working set."""
    with Vault(workspace=workspace) as vault:
        emit(vault.working_search(working_set, query, offset=offset), as_json, _show_events)


@working.command("open")
def open_event(
    working_set: WorkingSet,
    event: Event,
    offset: Offset = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Read one event."""
    with Vault(workspace=workspace) as vault:
        emit(vault.working_open(working_set, event, offset=offset), as_json, _show_event)


@working.command()
def pin(
    working_set: WorkingSet,
    event: Event,
    undo: Annotated[bool, typer.Option("--undo", help="Unpin it.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Keep an event in the working set."""
    with Vault(workspace=workspace) as vault:
        emit(vault.working_pin(working_set, event, pinned=not undo), as_json, _show_event)


def _show_sessions(reply: SessionsReply) -> None:
    if not reply.sessions:
        return say(
            "No session was captured here. `memvault setup codex` or `memvault setup claude` starts that."
        )
    rows = (
        (when(s.last_event_at), s.agent, s.events, s.coverage, s.working_set_id, (s.goal or "")[:60])
        for s in reply.sessions
    )
    return show_table(("Last active", "Agent", "Events", "Coverage", "Working set", "Goal"), rows)


def _show_events(reply: WorkingSearchReply) -> None:
    for event in reply.events:
        _show_event(event)
    if reply.next_offset is not None or not reply.events:
        say(f"More with --offset {reply.next_offset}." if reply.events else "Nothing matches.")


def _show_event(event: EventView) -> None:
    flags = [flag for flag, is_so in (("failed", event.failed), ("pinned", event.pinned)) if is_so]
    say(
        (one_line(" ".join([event.tool or event.kind, event.command or "", *flags])), "bold"),
        (f"  {when(event.time)}  {event.id}", "dim"),
    )
    say(event.text, (f" … (--offset {event.next_offset})" if event.next_offset else "", "dim"), indent=4)


@spooling.command()
def status(as_json: Json = False) -> None:
    """Show what waits, what was set aside, and the last failure."""
    _show(Spool(str(load_settings().home)), None, as_json)


@spooling.command()
def drain(as_json: Json = False) -> None:
    """Deliver every waiting event now."""
    settings = load_settings()
    _show(Spool(str(settings.home)), _deliver(settings), as_json)


@spooling.command()
def retry(as_json: Json = False) -> None:
    """Put the events that were set aside back in line, and deliver."""
    Spool(str(load_settings().home)).retry()
    drain(as_json)


@spooling.command()
def discard(
    confirm: Annotated[int, typer.Option(metavar="COUNT", help="How many were set aside.")],
    as_json: Json = False,
) -> None:
    """Give up the events that were set aside. `import-history` brings back those that the agent has."""
    spool = Spool(str(load_settings().home))
    if confirm != (count := spool.status().set_aside):
        raise InvalidInput(f"confirm: the spool has set aside {counted(count, 'event')}. Give that number.")
    spool.discard()
    _show(spool, None, as_json)


def _deliver(settings: Settings) -> int:
    with closing(_backend(settings)) as backend:
        try:
            return drain_spool(settings.home, backend, thorough=True)
        except OSError as error:
            raise Unavailable(f"The spool cannot be drained: {error.strerror}.") from None


def _backend(settings: Settings) -> Backend:
    """The hooks' own server, so that events never land in a vault that they were not meant for."""
    connection = load_connection(str(settings.home))
    return (
        open_remote(settings.home, connection.url, connection.token) if connection else open_backend(settings)
    )


def _show(spool: Spool, delivered: int | None, as_json: bool) -> None:
    state = spool.status()
    if as_json:
        return print_json(state._asdict() | ({} if delivered is None else {"delivered": delivered}))
    if delivered is not None:
        say(f"Delivered {counted(delivered, 'event')}.")
    say(f"Waiting: {counted(state.events, 'event')}. On disk: {counted(state.bytes, 'byte')}.")
    if state.kept:
        say(f"Kept until the next backup: {counted(state.kept, 'delivered event')}.")
    if state.set_aside:
        say(f"Set aside: {counted(state.set_aside, 'event')}. `memvault spool retry` sends them again.")
        say(f"If that does not help, `memvault spool discard --confirm {state.set_aside}` gives them up.")
    if state.last_failure:
        say(("Last failure: ", "yellow"), state.last_failure)
    return None
