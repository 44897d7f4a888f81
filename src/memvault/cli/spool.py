from contextlib import closing
from typing import Annotated

import typer

from memvault.app.settings import Settings, load_settings
from memvault.cli.options import Json
from memvault.cli.output import counted, print_json, say
from memvault.client.backend import Backend, open_backend, open_remote
from memvault.client.hook.connection import load_connection
from memvault.client.hook.spool import Spool
from memvault.client.spooled import drain_spool
from memvault.domain.errors import InvalidInput, Unavailable

commands = typer.Typer()
group = typer.Typer(name="spool", help="Captured events that wait for the vault.", no_args_is_help=True)
commands.add_typer(group)


@group.command()
def status(as_json: Json = False) -> None:
    """Show what waits, what was set aside, and the last failure."""
    _show(Spool(str(load_settings().home)), None, as_json)


@group.command()
def drain(as_json: Json = False) -> None:
    """Deliver every waiting event now."""
    settings = load_settings()
    _show(Spool(str(settings.home)), _deliver(settings), as_json)


@group.command()
def retry(as_json: Json = False) -> None:
    """Put the events that were set aside back in line, and deliver."""
    Spool(str(load_settings().home)).retry()
    drain(as_json)


@group.command()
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
