"""Starting the interpreter's process, answering it, and ending it when it takes too much."""

import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple

from memvault.client.shell.limits import ShellLimits, Stopped
from memvault.client.shell.wire import Ask, Tell, receive, send
from memvault.domain.errors import MemvaultError, Unavailable
from memvault.domain.limits import MIB
from memvault.domain.paths import errno_of
from memvault.readers.confinement import resident_bytes

# -P keeps the current directory off the module path.
CHILD_COMMAND = (sys.executable, "-P", "-m", "memvault.client.shell.child")
_SAMPLE_SECONDS = 0.05

Answer = Callable[[Ask, tuple[Any, ...]], object]


class Ending(NamedTuple):
    exit_code: int
    error: str | None
    """Why the interpreter gave up."""
    is_cut: bool
    """The interpreter dropped some of the output."""
    state: bytes
    """Variables, functions and the working directory."""


def interpret(
    job: Mapping[str, Any], answer: Answer, limits: ShellLimits, cancelled: threading.Event
) -> Ending:
    """`job` has the arguments of `child.run`, but for the limits. Raises `Stopped`."""
    bounds = limits.model_dump(include={"seconds", "memory_mib", "commands"})
    with _child() as (process_id, questions, answers), selectors.DefaultSelector() as selector:
        selector.register(questions, selectors.EVENT_READ)
        watch = _Watch(process_id, limits, cancelled)
        try:
            send(answers, Tell.RUN, {**job, **bounds})
            while True:
                watch.check()
                if selector.select(_SAMPLE_SECONDS):
                    label, arguments = receive(questions)
                    if label == Ask.FINISH:
                        return Ending(*arguments)
                    send(answers, *_reply(answer, Ask(label), arguments))
        except (EOFError, BrokenPipeError):
            watch.check()
            raise Stopped("the interpreter crashed, or ran out of memory", exit_code=1) from None


def _reply(answer: Answer, question: Ask, arguments: tuple[Any, ...]) -> tuple[Tell, object]:
    try:
        return Tell.ANSWER, answer(question, arguments)
    except MemvaultError as error:
        return Tell.REFUSAL, (errno_of(error), str(error))


class _Watch:
    def __init__(self, process_id: int, limits: ShellLimits, cancelled: threading.Event) -> None:
        self._process_id, self._limits, self._cancelled = process_id, limits, cancelled
        self._started = self._sampled = time.monotonic()

    def check(self) -> None:
        now, limits = time.monotonic(), self._limits
        if self._cancelled.is_set():
            raise Stopped("it was cancelled")
        if now - self._started > limits.seconds:
            raise Stopped(f"it ran for more than {limits.seconds:g} s")
        if now - self._sampled >= _SAMPLE_SECONDS:
            self._sampled = now
            if resident_bytes(self._process_id) > limits.memory_mib * MIB:
                raise Stopped(f"it needed more than {limits.memory_mib} MiB of memory")


@contextmanager
def _child() -> Iterator[tuple[int, IO[bytes], IO[bytes]]]:
    try:
        process = subprocess.Popen(
            CHILD_COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Its complaints may quote a file.
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )
    except OSError as error:
        raise Unavailable(f"The shell's process cannot start: {error.strerror}.") from error
    assert process.stdin
    assert process.stdout
    with suppress(BrokenPipeError), process:
        try:
            yield process.pid, process.stdout, process.stdin
        finally:
            process.kill()
