"""The plans of `memvault connect`, and the tunnel's ports. Making a plan writes nothing."""

import secrets
import socket
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal

from memvault.client.setup import services
from memvault.client.setup.installing import CONNECTION_NAME
from memvault.client.setup.plan import Step, file_steps, read_text
from memvault.client.setup.services import Service
from memvault.client.tunnel import Stack, tunnel_command
from memvault.core.vault.identity import client_id
from memvault.core.vault.saved_server import (
    SAVED_SERVER_NAME,
    Displaced,
    Forward,
    IssuedToken,
    SavedServer,
    SshTarget,
    load_saved_server,
)
from memvault.core.vault.settings import Settings
from memvault.disk import replace_file
from memvault.errors import InvalidInput, Unavailable
from memvault.hook.connection import AgentsConnection, load_connection, save_connection

_UNPRIVILEGED, _END = 1_024, 65_536

TUNNEL = "memvault-tunnel"
TUNNEL_SECONDS = 15
_TOKENS: tuple[tuple[Literal["owner", "agents"], str, str], ...] = (
    ("owner", "--owner", "this client's commands"),
    ("agents", "--agent", "this client's hooks and MCP"),
)


def plan_connect(settings: Settings, target: SshTarget, *, start: bool) -> list[Step]:
    home, stack, saved = settings.home, Stack(target), load_saved_server(settings.home)
    _require_unattached(settings, saved, target)
    wanted = _wanted(home, target, _served_ports(stack, target), saved)
    steps = []
    if wanted != saved:
        ports = ", ".join(f"{name} on {each.local}" for name, each in wanted.forwards.items())
        summary = f"Use {target.destination} from now on, and never a local vault ({ports})"
        steps.append(Step(summary, partial(_save, home, wanted), home / SAVED_SERVER_NAME))
    live = stack.live_tokens() if saved else set()
    lacking = [each for each in _TOKENS if not ((held := getattr(wanted, each[0])) and held.name in live)]
    for role, flag, user in lacking:
        steps.append(Step(f"Create a token for {user}", partial(_enrol, settings, stack, role, flag)))
    agents = load_connection(str(home))
    if any(role == "agents" for role, *_ in lacking) or not agents or agents.url != wanted.url:
        summary = f"Point hooks and MCP at {wanted.url}"
        steps.append(Step(summary, partial(_point_agents, settings), home / CONNECTION_NAME))
    steps += services.removing(services.SERVER)
    steps += services.installing(_tunnel_service(home, wanted), start=start)
    return [*steps, *services.restarting_watchers()] if wanted != saved and start else steps


def plan_disconnect(settings: Settings, advise: Callable[[str], None]) -> list[Step]:
    """The server's memories stay there, and the spool stays here."""
    home, saved = settings.home, load_saved_server(settings.home)
    if saved is None:
        return services.removing(TUNNEL)
    summary = f"Revoke this client's tokens on {saved.ssh.destination}"
    return [
        Step(summary, partial(_revoke, saved, advise)),
        *services.removing(TUNNEL),
        *_restoring_agents(settings, saved.displaced),
        *file_steps("Forget the server", home / SAVED_SERVER_NAME, lambda _: ""),
        *services.reinstating(services.SERVER, saved.displaced.server_service),
        *services.restarting_watchers(),
    ]


def choose_forwards(
    remote: Mapping[str, int], earlier: Mapping[str, Forward], is_usable: Callable[[int], bool]
) -> dict[str, Forward]:
    """A port stays where it was, else has the server's number, else takes the next that is free."""
    wishes = {name: earlier[name].local if name in earlier else port for name, port in remote.items()}
    chosen: dict[str, Forward] = {}
    for name, wish in wishes.items():
        taken = {forward.local for forward in chosen.values()}
        taken |= {port for other, port in wishes.items() if other != name and port != wish}
        free = (
            port for port in range(max(wish, _UNPRIVILEGED), _END) if port not in taken and is_usable(port)
        )
        if (local := next(free, None)) is None:
            raise Unavailable(f"No port from {wish} on is free for the tunnel.")
        chosen[name] = Forward(local=local, remote=remote[name])
    return chosen


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # As ssh binds it.
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return not is_listening(port)  # On macOS, that bind succeeds beside a listener on every address.


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex(("127.0.0.1", port)) == 0


def tunnel_opens(server: SavedServer, seconds: float = TUNNEL_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not is_listening(server.forwards["api"].local):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.1)
    return True


def _require_unattached(settings: Settings, saved: SavedServer | None, target: SshTarget) -> None:
    if saved and saved.ssh.destination != target.destination:
        raise InvalidInput(
            f"This client is connected to {saved.ssh.destination}. Run `memvault connect --rollback` first."
        )
    if settings.url and not (saved and saved.url == settings.url):
        raise InvalidInput(
            "The setting `url` would outrank the saved server. Remove it, or unset MEMVAULT_URL."
        )


def _served_ports(stack: Stack, target: SshTarget) -> dict[str, int]:
    state, name = stack.state(), target.destination
    if state.locked or not state.running:
        trouble = "is locked" if state.locked else "is not running its stack"
        raise Unavailable(f"The server {name} {trouble}. Run `memvault unlock {name}` first.")
    if not state.ports.get("api"):
        raise Unavailable(f"The server {name} names no port for its API.")
    return {service: port for service, port in state.ports.items() if port}


def _wanted(home: Path, target: SshTarget, ports: dict[str, int], saved: SavedServer | None) -> SavedServer:
    if saved is None:
        agents = load_connection(str(home))
        displaced = Displaced(
            agents_url=agents.url if agents else None,
            agents_token=agents.token if agents else None,
            server_service=read_text(services.path_of(services.SERVER)) or None,
        )
        return SavedServer(ssh=target, forwards=choose_forwards(ports, {}, is_free), displaced=displaced)
    # The tunnel holds all its ports or none, since it ends when one of them fails.
    held = {forward.local for forward in saved.forwards.values()}
    ours = held if all(map(is_listening, held)) else set()
    forwards = choose_forwards(ports, saved.forwards, lambda port: port in ours or is_free(port))
    return saved.model_copy(update={"ssh": target, "forwards": forwards})


def _tunnel_service(home: Path, server: SavedServer) -> Service:
    description = f"memvault tunnel to {server.ssh.destination}"
    return Service(TUNNEL, description, tunnel_command(server), {"MEMVAULT_HOME": str(home)}, always=True)


def _enrol(settings: Settings, stack: Stack, role: str, flag: str) -> None:
    name = f"{role}-{client_id(settings)[:16]}-{secrets.token_hex(2)}"
    _amend(settings.home, **{role: IssuedToken(name=name, secret=stack.create_token(name, flag))})


def _point_agents(settings: Settings) -> None:
    saved = load_saved_server(settings.home)
    if saved and saved.agents:
        save_connection(
            str(settings.home), AgentsConnection(saved.url, saved.agents.secret, client_id(settings))
        )


def _restoring_agents(settings: Settings, displaced: Displaced) -> list[Step]:
    path = settings.home / CONNECTION_NAME
    if not (displaced.agents_url and displaced.agents_token):
        return file_steps("Forget the agents' connection", path, lambda _: "")
    before = AgentsConnection(displaced.agents_url, displaced.agents_token, client_id(settings))
    restore = partial(save_connection, str(settings.home), before)
    return [Step(f"Point hooks and MCP back at {before.url}", restore, path)]


def _revoke(saved: SavedServer, advise: Callable[[str], None]) -> None:
    """A server that is lost for good must not keep its client from leaving."""
    stack, names = Stack(saved.ssh), [token.name for token in (saved.owner, saved.agents) if token]
    try:
        for name in stack.live_tokens().intersection(names):
            stack.revoke_token(name)
    except Unavailable as cause:
        advise(f"The tokens {' and '.join(names)} were not revoked; do that on the server. {cause}")


def _amend(home: Path, **changes: Any) -> None:
    if saved := load_saved_server(home):
        _save(home, saved.model_copy(update=changes))


def _save(home: Path, server: SavedServer) -> None:
    replace_file(home / SAVED_SERVER_NAME, server.model_dump_json(indent=2).encode())
