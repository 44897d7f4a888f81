"""Running an agent's command line as a child that inherits little and leaves nothing running."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from memvault.children import Child
from memvault.domain.fields import MIB
from memvault.models.providers.base import ProgramMissing
from memvault.models.providers.service import timed_out, too_large

OUTPUT_BYTES_MAX = 8 * MIB
READ_BYTES = 65_536

_PROXIES = ("HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_INHERITED = ("PATH", "LANG", "SSL_CERT_FILE", "SSL_CERT_DIR", *_PROXIES, *map(str.lower, _PROXIES))


def inherited(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


@dataclass(frozen=True)
class Program:
    """An agent's command line, and the time that one run of it may take."""

    name: str
    command: str
    timeout_seconds: float

    def run(
        self, arguments: Sequence[str], *, folder: Path, environment: Mapping[str, str], text: str = ""
    ) -> bytes:
        """Its standard output, whatever its exit status. `text` goes by a pipe, so never to disk or `ps`."""
        with self._starting() as program:
            child = Child([program, *arguments], folder=folder, environment=_with_inherited(environment))
        with child:
            deadline = time.monotonic() + self.timeout_seconds
            child.feed(text.encode())
            output = self._read(child, deadline)
            with suppress(subprocess.TimeoutExpired):
                child.process.wait(deadline - time.monotonic())  # It may still be saving a renewed login.
            return output

    def converse(self, arguments: Sequence[str], environment: Mapping[str, str]) -> bool:
        """It talks to the owner, on standard error, for as long as it likes. True if it succeeds."""
        with self._starting() as program:
            command, environment = [program, *arguments], _with_inherited(environment)
            return subprocess.call(command, env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0

    @contextmanager
    def _starting(self) -> Iterator[str]:
        """Gives the program's path, and explains a failure to start it."""
        advice = "Install it, or give its path in `provider.program`."
        found = shutil.which(os.path.expanduser(self.command))  # noqa: PTH111 (it raises on an unknown user)
        if found is None:
            raise ProgramMissing(f"{self.name} was not found as `{self.command}`. {advice}")
        try:
            yield str(Path(found).absolute())
        except OSError as error:
            raise ProgramMissing(f"{self.name} cannot be started: {error.strerror}. {advice}") from None

    def _read(self, child: Child, deadline: float) -> bytes:
        output = bytearray()
        while (seconds_left := deadline - time.monotonic()) > 0 and child.has_output(seconds_left):
            if not (chunk := os.read(child.output.fileno(), READ_BYTES)):
                return bytes(output)
            output += chunk
            if len(output) > OUTPUT_BYTES_MAX:
                raise too_large(self.name)
        raise timed_out(self.name, self.timeout_seconds)


def _with_inherited(environment: Mapping[str, str]) -> dict[str, str]:
    return {**inherited(*_INHERITED), **environment}
