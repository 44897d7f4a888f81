"""Which ports of this machine the tunnel takes."""

import socket
from collections.abc import Callable, Mapping

from memvault.app.saved_server import Forward
from memvault.domain.errors import Unavailable

_UNPRIVILEGED, _END = 1_024, 65_536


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
