"""`codex app-server`, with its bytes, signals and exit status passed through, and overheard on the way."""

import os
import select
import signal
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, NoReturn

from memvault.client.histories.recording import Recorder
from memvault.domain.errors import Unavailable

_STDIN, _STDOUT = 0, 1
_CHUNK_BYTES = 2**16
_QUIET_SECONDS = 0.2
_FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


def run_app_server(codex: str, arguments: Sequence[str], home: str) -> NoReturn:
    """Takes over this process's standard streams, and ends it as Codex ended."""
    try:
        child = subprocess.Popen(
            [codex, "app-server", *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    except OSError as error:
        raise Unavailable(f"{codex} cannot be started ({error.strerror}). Name it with --codex.") from None
    for number in _FORWARDED:
        signal.signal(number, lambda received, _: child.send_signal(received))
    assert child.stdin
    assert child.stdout
    recorder = Recorder(home)
    threading.Thread(target=_relay_input, args=(child.stdin, recorder), daemon=True).start()
    _relay_output(child, child.stdout, recorder)
    status = child.wait()
    recorder.finish()
    _end_as(status)


def _relay_input(pipe: IO[bytes], recorder: Recorder) -> None:
    with suppress(OSError), pipe:
        while select.select([_STDIN], [], []) and (chunk := os.read(_STDIN, _CHUNK_BYTES)):
            recorder.overhear("client", chunk)  # First, so that a request is known before its answer.
            _write_all(pipe.fileno(), chunk)


def _relay_output(child: subprocess.Popen[bytes], pipe: IO[bytes], recorder: Recorder) -> None:
    """If the client stops reading, the pipe is closed, so that Codex notices as it would have."""
    with suppress(OSError), pipe:
        while True:
            has_ended = child.poll() is not None  # Something that it started may keep the pipe open.
            if select.select([pipe], [], [], _QUIET_SECONDS)[0]:
                if not (chunk := os.read(pipe.fileno(), _CHUNK_BYTES)):
                    return
                recorder.overhear("server", chunk)
                _write_all(_STDOUT, chunk)
            elif has_ended:
                return


def _write_all(descriptor: int, chunk: bytes) -> None:
    while chunk:
        try:
            chunk = chunk[os.write(descriptor, chunk) :]
        except BlockingIOError:  # A client may hand over a pipe that does not block.
            select.select([], [descriptor], [])


def _end_as(status: int) -> NoReturn:
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    os._exit(status if status >= 0 else 128 - status)  # Threads may still be waiting on a pipe or a server.
