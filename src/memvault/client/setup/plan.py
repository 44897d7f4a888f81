"""A plan is a list of steps that can be shown before any of them is taken."""

import os
import stat
import sys
import sysconfig
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from shutil import which

from memvault.disk import replace_file
from memvault.errors import InvalidInput, Unavailable, Unreadable

Edit = Callable[[str], str]
"""From a file's text to what it should be. The empty text stands for no file."""


@dataclass(frozen=True)
class Step:
    """One change to this machine, with the words in which the plan shows it."""

    summary: str
    take: Callable[[], object]
    path: Path | None = None


def apply(steps: Iterable[Step]) -> None:
    for step in steps:
        try:
            step.take()
        except OSError as error:
            raise Unavailable(
                f"This step failed ({error.strerror}): {step.summary}. Run the command again to go on."
            ) from None


def file_steps(summary: str, path: Path, edit: Edit) -> list[Step]:
    """No step if the file is as it should be."""
    before, after = _edited(path, edit)
    # The edit is made afresh when it is applied: an agent may have written the file while the owner read.
    return [Step(summary, lambda: _write(path, _edited(path, edit)[1]), path)] if after != before else []


def read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise Unavailable(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text. It was left as it is.") from None


def program(name: str) -> Path:
    """One of this installation's programs, by a path that works without a shell's PATH."""
    folders = [str(Path(sys.argv[0]).parent), sysconfig.get_path("scripts"), *os.get_exec_path()]
    if found := which(name, path=os.pathsep.join(filter(os.path.isabs, folders))):
        return Path(found)
    raise Unavailable(f"The program {name} was not found. Install memvault again.")


def _edited(path: Path, edit: Edit) -> tuple[str, str]:
    text = read_text(path)
    try:
        return text, edit(text)
    except Unreadable as cause:
        raise InvalidInput(f"{path} was left as it is: {cause}.") from None


def _write(path: Path, text: str) -> None:
    if not text and not path.is_symlink():
        path.unlink(missing_ok=True)
        return
    target = path.resolve()  # Settings are often links into a repository of dotfiles.
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    replace_file(target, (text or ("{}\n" if path.suffix == ".json" else "")).encode())
    if mode is not None:
        target.chmod(mode)
