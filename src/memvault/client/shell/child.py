"""The process that interprets one command."""

import posixpath
import sys
import threading
from getopt import GetoptError, gnu_getopt
from typing import IO, Any

from bashkit import Bash, BuiltinContext, BuiltinResult, ExecutionProfile, FileSystem

from memvault import children
from memvault.client.shell.bridge import Bridge
from memvault.client.shell.wire import SCRATCH, Ask, Tell, receive, send

_GRACE_SECONDS = 5
"""The parent keeps the time. The limits here are for a child that has lost it."""


class Parent:
    """The process that started this one, and answers its questions."""

    def __init__(self, questions: IO[bytes], answers: IO[bytes]) -> None:
        self._questions, self._answers = questions, answers
        self._turn = threading.Lock()

    def ask(self, question: Ask, *arguments: object) -> Any:
        with self._turn:
            send(self._questions, question, arguments)
            label, answer = receive(self._answers)
        if label == Tell.REFUSAL:
            raise OSError(*answer)
        return answer

    def sgrep(self, context: BuiltinContext) -> BuiltinResult:
        return BuiltinResult(*self.ask(Ask.SEARCH, context.argv, context.cwd))


def touch(context: BuiltinContext) -> BuiltinResult:
    """bashkit's own fails here: the filesystem interface has no way to set a time."""
    try:
        options, names = gnu_getopt(context.argv, "acm")
        for path in (posixpath.join(context.cwd, name) for name in names):
            if not context.fs.exists(path):
                if ("-c", "") not in options:
                    context.fs.write_file(path, b"")
            elif context.fs.stat(path)["file_type"] == "file":
                context.fs.append_file(path, b"")
    except (GetoptError, RuntimeError) as error:
        return BuiltinResult(stderr=f"touch: {error}\n", exit_code=1)
    return BuiltinResult()


def interpreter(parent: Parent, seconds: float, memory_mib: int, commands: int) -> Bash:
    # With no `network`, `mounts`, `python` or `sqlite`, bashkit has none of them.
    return Bash(
        username="agent",
        hostname="memvault",
        cwd="/",
        env={"HOME": "/"},
        max_commands=commands,
        max_loop_iterations=commands,
        max_memory=memory_mib << 20,
        timeout_seconds=seconds + _GRACE_SECONDS,
        custom_builtins={"sgrep": parent.sgrep, "touch": touch},
        profile=ExecutionProfile.Interactive,  # Any other retires a shell after 1,000 calls.
    )


def run(
    parent: Parent, command: str, state: bytes, scratch: bool, seconds: float, memory_mib: int, commands: int
) -> None:
    children.cap_address_space(memory_mib)
    bash = interpreter(parent, seconds, memory_mib, commands)
    if state:
        bash.restore_snapshot(state)
    bridge = Bridge(parent.ask)
    bash.mount("/", bridge.filesystem())
    if scratch:
        bash.mount(SCRATCH, _empty_filesystem())
    with children.killed_after(seconds + 2 * _GRACE_SECONDS):
        result = bash.execute_sync(command, lambda stdout, stderr: parent.ask(Ask.PRINT, stdout, stderr))
        is_cut = result.stdout_truncated or result.stderr_truncated
        parent.ask(Ask.FINISH, result.exit_code, result.error, is_cut, bash.snapshot(exclude_filesystem=True))


def _empty_filesystem() -> FileSystem:
    filesystem = FileSystem()
    for entry in filesystem.read_dir("/"):
        filesystem.remove(f"/{entry['name']}", recursive=True)
    return filesystem


if __name__ == "__main__":
    children.forbid_core_dumps()
    run(Parent(children.take_standard_output(), sys.stdin.buffer), **receive(sys.stdin.buffer)[1])
