"""The commands that tie this machine to a server over SSH: `connect`, `tunnel` and `unlock`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import counted, print_json, say
from memvault.cli.plans import DryRun, Yes, carry_out, require_consent, show_outcome, take_steps
from memvault.client.contact import drain_spool
from memvault.client.setup.connecting import TUNNEL_SECONDS, plan_connect, plan_disconnect, tunnel_opens
from memvault.client.setup.plan import Step
from memvault.client.tunnel import Stack, tunnel_command
from memvault.core.vault.saved_server import SavedServer, SshTarget, load_saved_server
from memvault.core.vault.settings import Settings, load_settings
from memvault.domain.fields import checked_input
from memvault.errors import InvalidInput, MemvaultError
from memvault.features.health.cli.checks import show_checks
from memvault.hook.spool import Spool
from memvault.store.home import Home

commands = typer.Typer()

Destination = Annotated[
    str | None,
    typer.Argument(metavar="USER@SERVER", help="As for ssh.", show_default="the saved server"),
]
SshPort = Annotated[int | None, typer.Option(min=1, max=65535, help="The server's SSH port.")]
Identity = Annotated[
    Path | None, typer.Option(metavar="FILE", exists=True, dir_okay=False, help="The SSH key to use.")
]
SshConfig = Annotated[
    Path | None, typer.Option(metavar="FILE", exists=True, dir_okay=False, help="In place of ~/.ssh/config.")
]


@commands.command()
def connect(
    destination: Destination = None,
    ssh_port: SshPort = None,
    identity: Identity = None,
    ssh_config: SshConfig = None,
    start: Annotated[bool, typer.Option(help="Start the tunnel's service, besides writing its file.")] = True,
    rollback: Annotated[
        bool, typer.Option("--rollback", help="Leave the server. Memories stay there.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Make this machine a client of a server, through one lasting SSH tunnel."""
    require_consent(yes, dry_run, as_json)
    settings = load_settings()
    if rollback:
        advice: list[str] = []
        leaving = [*_last_delivery(settings, advice.append), *plan_disconnect(settings, advice.append)]
        return carry_out(leaving, yes, dry_run, as_json, lambda: advice)
    steps = plan_connect(
        settings, _target(settings, destination, ssh_port, identity, ssh_config), start=start
    )
    take_steps(steps, yes, dry_run, as_json)
    if dry_run:
        return show_outcome(steps, dry_run, as_json, [])
    server, doctor = _saved(settings), None
    if tunnel_opens(server, TUNNEL_SECONDS if start else 0) or start:
        with Vault() as vault:
            doctor = vault.doctor()
    ports = {name: forward.local for name, forward in server.forwards.items()}
    more = {"url": server.url, "ports": ports, "doctor": doctor and doctor.model_dump(mode="json")}
    show_outcome(steps, dry_run, as_json, _left_to_do(settings, is_open=doctor is not None), more)
    if doctor and not as_json:
        show_checks(doctor.checks)
    raise typer.Exit(1 if doctor and not doctor.ok else 0)


@commands.command()
def tunnel(as_json: Json = False) -> None:
    """Hold the tunnel open in this terminal, where no service does. With --json, only print the command."""
    command = tunnel_command(_saved(load_settings()))
    if as_json:
        print_json({"command": command})
    else:
        os.execv(command[0], command)


@commands.command()
def unlock(
    destination: Destination = None,
    ssh_port: SshPort = None,
    identity: Identity = None,
    ssh_config: SshConfig = None,
    as_json: Json = False,
) -> None:
    """Unlock the server's volume over SSH, and start its stack. The passphrase may be piped in."""
    settings = load_settings()
    target = _target(settings, destination, ssh_port, identity, ssh_config)
    stack = Stack(target)
    before = stack.state()
    if before.locked or not before.running:
        stack.unlock(_passphrase(target) if before.locked else "")
    after = stack.state()
    if after.locked or not after.running:
        raise MemvaultError(f"The stack on {target.destination} did not start. See its containers' logs.")
    delivered = _deliver_spool(settings, target)
    if as_json:
        return print_json({"was_locked": before.locked, "running": True, "events_delivered": delivered})
    waited = f" Events delivered from the spool: {delivered:,}." if delivered else ""
    return say(f"{target.destination} is unlocked and running.{waited}")


def _target(
    settings: Settings, destination: str | None, port: int | None, identity: Path | None, config: Path | None
) -> SshTarget:
    """What is left out is as it was saved."""
    saved = load_saved_server(settings.home)
    if not (saved or destination):
        raise InvalidInput("No server is saved. Name one, as user@server.")
    known = saved.ssh.model_dump() if saved and destination in (None, saved.ssh.destination) else {}
    given = {
        "destination": destination,
        "port": port,
        "identity": identity and identity.absolute(),
        "config": config and config.absolute(),
    }
    with checked_input():
        return SshTarget.model_validate(known | {name: value for name, value in given.items() if value})


def _saved(settings: Settings) -> SavedServer:
    if saved := load_saved_server(settings.home):
        return saved
    raise InvalidInput("No server is saved. Run `memvault connect user@server`.")


def _passphrase(target: SshTarget) -> str:
    if sys.stdin.isatty():
        return str(
            typer.prompt(f"Passphrase of the volume on {target.destination}", hide_input=True, err=True)
        )
    if passphrase := sys.stdin.buffer.readline().decode("utf-8-sig", "surrogateescape").rstrip("\r\n"):
        return passphrase
    raise InvalidInput("The volume's passphrase is needed, from a terminal or on standard input.")


def _last_delivery(settings: Settings, advise: Callable[[str], None]) -> list[Step]:
    """What waits belongs with the rest of its session, and not in the vault that the hooks use next."""
    saved, spool = load_saved_server(settings.home), Spool(str(settings.home))
    if saved is None or not spool.status().events:
        return []

    def deliver() -> None:
        _deliver_spool(settings, saved.ssh)
        if left := spool.status().events:
            advise(f"The server did not take {counted(left, 'event')}. The hooks' next vault will.")

    return [Step(f"Deliver the spool to {saved.ssh.destination}", deliver)]


def _deliver_spool(settings: Settings, target: SshTarget) -> int:
    """If the tunnel is not back yet, the next hook does it."""
    saved = load_saved_server(settings.home)
    if not saved or saved.ssh.destination != target.destination or saved.url != settings.url:
        return 0
    try:
        with Vault() as vault:
            return drain_spool(settings.home, vault.backend, thorough=True)
    except (MemvaultError, OSError):
        return 0


def _left_to_do(settings: Settings, *, is_open: bool) -> list[str]:
    advice = [] if is_open else ["Open the tunnel with `memvault tunnel`, then run `memvault doctor`."]
    if Home(settings.home).vault.exists():
        advice.append("The vault in this home is no longer used. docs/operate/server.md says how to move it.")
    return advice
