"""Why a saved server does not answer. Only SSH can tell a locked server from a cut tunnel."""

from memvault.app.saved_server import SavedServer
from memvault.client.tunnel.ssh import Stack
from memvault.domain.errors import Unavailable

PATIENCE_SECONDS = 12


def why_silent(server: SavedServer) -> str:
    name = server.ssh.destination
    try:
        state = Stack(server.ssh).state(PATIENCE_SECONDS)
    except Unavailable as cause:
        return f"The server cannot be reached. {cause}"
    if state.locked:
        return f"The server {name} is locked, as it is after a reboot. Run `memvault unlock`."
    if not state.running:
        return f"The server {name} is unlocked, but its stack is not running. `memvault unlock` starts it."
    if state.ports.get("api") != server.forwards["api"].remote:
        return f"The server {name} has moved to other ports. Run `memvault connect` again."
    return (
        f"The server {name} runs, but cannot be reached through the tunnel. "
        "`memvault connect` starts the tunnel, and `memvault tunnel` shows why it fails."
    )
