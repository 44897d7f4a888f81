"""One command, from its text to its result."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from memvault.client.shell.files import CommandFiles
from memvault.client.shell.limits import ShellLimits, Stopped
from memvault.client.shell.process import interpret
from memvault.client.shell.sgrep import Sgrep
from memvault.client.shell.wire import SCRATCH, Ask
from memvault.domain.errors import Forbidden, InvalidInput, MemvaultError, NotFound
from memvault.domain.paths import IsAFolder, NotAFolder, PathExists
from memvault.domain.prose import sentences, words
from memvault.domain.value import Value

if TYPE_CHECKING:
    from memvault.client.library.files import Files

_NAMES_SHOWN = 20
_SYNTAX_EXIT_CODE = 2
_ORDINARY = (NotFound, IsAFolder, NotAFolder, PathExists)
"""Commands meet these in their usual course."""


class ShellResult(Value):
    stdout: str
    stderr: str
    """The shell's own notices come last, and begin with `memvault:`."""
    exit_code: int
    changes: tuple[str, ...] = ()
    """What reached the vault, in order: `wrote /a.md`, `moved /a.md to /b.md`."""
    unsaved: tuple[str, ...] = ()
    """Files whose last write was dropped, because the command was stopped or the write refused."""
    memory_ids: tuple[str, ...] = ()
    """Those that `sgrep` found, and those in files of which a sentence was printed."""


class Output:
    def __init__(self, chars_max: int) -> None:
        self.stdout = self.stderr = ""
        self.chars_max, self.is_cut = chars_max, False

    def add(self, stdout: str, stderr: str) -> None:
        self.stdout += self._fitting(stdout, self.stdout)
        self.stderr += self._fitting(stderr, self.stderr)

    def _fitting(self, text: str, kept: str) -> str:
        room = self.chars_max - len(kept)
        self.is_cut |= len(text) > room
        return text[:room]


class Run:
    def __init__(self, vault: "Files", files: CommandFiles, limits: ShellLimits) -> None:
        self._files, self._limits = files, limits
        self._output, self._sgrep = Output(limits.output_chars), Sgrep(vault, files)
        self._refusals: dict[str, None] = {}
        self._answerers: dict[Ask, Callable[..., object]] = {
            Ask.STAT: files.stat,
            Ask.LIST: files.entries,
            Ask.READ: files.read,
            Ask.WRITE: files.write,
            Ask.APPEND: files.append,
            Ask.MAKE_FOLDER: files.make_folder,
            Ask.REMOVE: files.remove,
            Ask.MOVE: files.move,
            Ask.SET_MODE: files.set_mode,
            Ask.SEARCH: self._sgrep,
            Ask.PRINT: self._output.add,
        }

    def perform(self, command: str, state: bytes, cancelled: threading.Event) -> tuple[ShellResult, bytes]:
        """With the shell's next state. A command that is stopped leaves it as it was."""
        job = {"command": command, "state": state, "scratch": self._files.tree.find(SCRATCH) is None}
        try:
            ending = interpret(job, self._answer, self._limits, cancelled)
            self._output.is_cut |= ending.is_cut
            if ending.error:
                raise _stop_for(ending.error, self._limits)
            self._files.save()
        except Stopped as stop:
            return self._result(stop.exit_code, _stop_notices(stop, self._files)), state
        return self._result(ending.exit_code), ending.state

    def _answer(self, question: Ask, arguments: tuple[Any, ...]) -> object:
        try:
            return self._answerers[question](*arguments)
        except (Forbidden, InvalidInput, NotFound) as error:
            if not isinstance(error, _ORDINARY) and question is not Ask.STAT:
                self._refusals[str(error)] = None
            raise
        except MemvaultError as error:  # With the vault out of reach, `grep -r` would just find nothing.
            raise Stopped(str(error), exit_code=1) from error

    def _result(self, exit_code: int, stop_notices: Iterable[str] = ()) -> ShellResult:
        output = self._output
        # Some commands, such as `rm -f`, hide every error.
        hidden = [why for why in self._refusals if why not in output.stderr][:_NAMES_SHOWN]
        notices = [*self._files.notices, *hidden, *stop_notices]
        if output.is_cut:
            notices.append(f"The output was cut, at {output.chars_max:,} characters. Use head, tail or grep.")
        printed = _printed(self._files.memories_read, f"{output.stdout}\n{output.stderr}")
        return ShellResult(
            stdout=output.stdout,
            stderr=_with_notices(output.stderr, notices),
            exit_code=exit_code or int(bool(hidden)),
            changes=tuple(self._files.changes),
            unsaved=tuple(self._files.unsaved_paths),
            memory_ids=tuple(dict.fromkeys((*printed, *(match.memory_id for match in self._sgrep.served)))),
        )


def _printed(memories: Mapping[str, str], output: str) -> Iterator[str]:
    """Not all that was read: `grep -r` reads every file, and a session knows only its latest memories."""
    in_order = words(output)
    shown, run_on = set(in_order), " ".join(in_order)
    for memory_id, text in memories.items() if shown else ():
        pieces = (words(sentence) for line in text.splitlines() for sentence in sentences(line))
        if any(len(piece) > 1 and shown.issuperset(piece) and " ".join(piece) in run_on for piece in pieces):
            yield memory_id


def _stop_for(error: str, limits: ShellLimits) -> Stopped:
    """From bashkit's message."""
    if error.startswith("parse error"):
        return Stopped(error, _SYNTAX_EXIT_CODE)
    if f"({limits.commands})" in error:
        return Stopped(f"it ran more than {limits.commands:,} commands, and may be an endless loop")
    return Stopped(error) if error.startswith("resource limit") else Stopped(error, exit_code=1)


def _stop_notices(stop: Stopped, files: CommandFiles) -> Iterator[str]:
    yield f"Stopped: {str(stop).rstrip('.')}."
    if files.changes:
        yield f"Done: {_listed(files.changes)}."
    if files.unsaved_paths:
        yield f"Not saved: {_listed(files.unsaved_paths)}."


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def _with_notices(stderr: str, notices: Sequence[str]) -> str:
    line_end = "\n" if notices and stderr and not stderr.endswith("\n") else ""
    return stderr + line_end + "".join(f"memvault: {notice}\n" for notice in notices)
