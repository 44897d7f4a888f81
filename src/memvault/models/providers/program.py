"""Running an agent's command line as a child that inherits little and leaves nothing running."""

import os
import selectors
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from memvault.domain.limits import MIB
from memvault.models.providers.base import ProgramMissing, timed_out, too_large

OUTPUT_BYTES_MAX = 8 * MIB
READ_BYTES = 65_536

_PROXIES = ("HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_INHERITED = ("PATH", "LANG", "SSL_CERT_FILE", "SSL_CERT_DIR", *_PROXIES, *map(str.lower, _PROXIES))


def inherited(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


@dataclass(frozen=True)
class Program:
    name: str
    command: str
    timeout_seconds: float

    def run(
        self, arguments: Sequence[str], *, folder: Path, environment: Mapping[str, str], text: str = ""
    ) -> bytes:
        """Its standard output, whatever its exit status. `text` goes by a pipe, so never to disk or `ps`."""
        process = self._start(
            arguments,
            environment,
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # It may echo the prompt.
            start_new_session=True,
        )
        assert process.stdin
        assert process.stdout
        deadline = time.monotonic() + self.timeout_seconds
        threading.Thread(target=_feed, args=(process.stdin, text.encode()), daemon=True).start()
        try:
            with process.stdout:
                output = self._read(process.stdout, deadline)
            with suppress(subprocess.TimeoutExpired):
                process.wait(deadline - time.monotonic())  # It may still be saving a renewed login.
            return output
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def converse(self, arguments: Sequence[str], environment: Mapping[str, str]) -> bool:
        """It talks to the owner, on standard error, for as long as it likes. True if it succeeds."""
        with self._start(arguments, environment, stdin=subprocess.DEVNULL, stdout=sys.stderr) as process:
            return process.wait() == 0

    def _start(
        self, arguments: Sequence[str], environment: Mapping[str, str], **options: Any
    ) -> subprocess.Popen[bytes]:
        advice = "Install it, or give its path in `provider.program`."
        found = shutil.which(os.path.expanduser(self.command))  # noqa: PTH111 (it raises on an unknown user)
        if found is None:
            raise ProgramMissing(f"{self.name} was not found as `{self.command}`. {advice}")
        try:
            return subprocess.Popen(
                [Path(found).absolute(), *arguments], env={**inherited(*_INHERITED), **environment}, **options
            )
        except OSError as error:
            raise ProgramMissing(f"{self.name} cannot be started: {error.strerror}. {advice}") from None

    def _read(self, pipe: IO[bytes], deadline: float) -> bytes:
        output = bytearray()
        with selectors.DefaultSelector() as selector:
            selector.register(pipe, selectors.EVENT_READ)
            while (seconds_left := deadline - time.monotonic()) > 0 and selector.select(seconds_left):
                if not (chunk := os.read(pipe.fileno(), READ_BYTES)):
                    return bytes(output)
                output += chunk
                if len(output) > OUTPUT_BYTES_MAX:
                    raise too_large(self.name)
        raise timed_out(self.name, self.timeout_seconds)


def _feed(pipe: IO[bytes], content: bytes) -> None:
    with suppress(BrokenPipeError), pipe:
        pipe.write(content)
