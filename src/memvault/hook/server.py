"""Just enough HTTP for the hook. Importing `urllib.request` takes longer than a whole hook may."""

import json
import re
import socket
import time
from typing import Any

from memvault.hook.connection import AgentsConnection

_URL = r"(https?)://(?:\[([^\]]+)\]|([^:/\s]+))(?::(\d+))?(/\S*)?"
_REPLY_BYTES_MAX = 4 * 2**20


class Unreachable(OSError):
    """The server gave no usable answer. The message is for the owner, and holds no content."""


class HungUp(Unreachable):
    """The connection was taken and dropped, as a tunnel does when nothing listens at its far end."""


def post(
    connection: AgentsConnection | None, path: str, request: dict[str, Any], deadline: float
) -> dict[str, Any]:
    """Raises `TimeoutError` at the deadline, which is on the clock of `time.monotonic`."""
    body = json.dumps(request, ensure_ascii=False, separators=(",", ":")).encode()
    return _ask(connection, path, body, deadline)


def get(connection: AgentsConnection | None, path: str, deadline: float) -> dict[str, Any]:
    return _ask(connection, path, b"", deadline)


def _ask(connection: AgentsConnection | None, path: str, body: bytes, deadline: float) -> dict[str, Any]:
    if connection is None:
        raise Unreachable("No server is set up; run `memvault setup`.")
    try:
        status, reply = _parsed(_exchange(connection, path, body, deadline))
    except TimeoutError:
        raise
    except OSError as error:
        is_dropped = isinstance(error, ConnectionResetError | BrokenPipeError)
        message = f"The server cannot be reached ({error.strerror or 'no reason'})."
        raise (HungUp if is_dropped else Unreachable)(message) from None
    except (ValueError, OverflowError):
        raise Unreachable("The address in agents.json is not that of a memvault server.") from None
    if status in (401, 403):
        raise Unreachable("The server refuses the agents' token; run `memvault setup` again.")
    if status != 200 or not isinstance(reply, dict):
        raise Unreachable(f"The server answered with HTTP status {status}.")
    return reply


def _exchange(connection: AgentsConnection, path: str, body: bytes, deadline: float) -> bytes:
    url = re.fullmatch(_URL, connection.url)
    if url is None:
        raise ValueError("not a URL")
    scheme, ipv6, name, port, prefix = url.groups("")
    head = (  # An HTTP/1.0 reply is never chunked, and ends with its connection.
        f"{'POST' if body else 'GET'} {prefix.rstrip('/')}{path} HTTP/1.0\r\n"
        f"Host: {connection.url.split('/')[2]}\r\n"
        f"Authorization: Bearer {connection.token}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with _connect(scheme, ipv6 or name, port, deadline) as stream:
        stream.settimeout(_seconds_until(deadline))
        stream.sendall(head.encode() + body)
        reply = b""
        while len(reply) < _REPLY_BYTES_MAX:
            stream.settimeout(_seconds_until(deadline))
            if not (chunk := stream.recv(2**16)):
                break
            reply += chunk
    if not reply:
        raise ConnectionResetError(0, "the connection was closed")
    return reply


def _connect(scheme: str, host: str, port: str, deadline: float) -> socket.socket:
    # As bytes, the name needs no IDNA codec, which is slow to load.
    address: Any = host.encode() if host.isascii() else host, int(port or (443 if scheme == "https" else 80))
    stream = socket.create_connection(address, _seconds_until(deadline))
    if scheme == "http":
        return stream
    import ssl

    return ssl.create_default_context().wrap_socket(stream, server_hostname=host)


def _seconds_until(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    return seconds


def _parsed(reply: bytes) -> tuple[int, object]:
    head, _, body = reply.partition(b"\r\n\r\n")
    status = int(head[len("HTTP/1.1 ") :][:3])
    return status, json.loads(body) if status == 200 else None
