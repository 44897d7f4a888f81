"""What an import leaves alone: tools' own folders, and what ignore files name."""

import re
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from memvault.domain.errors import Unreadable
from memvault.readers.decoding import decode

IGNORE_FILES = (".gitignore", ".memvaultignore")
"""The later one wins, so `!name` in it takes back what Git ignores."""
TOOL_FOLDERS = frozenset((".git", ".obsidian", ".trash", "node_modules"))
_SCRATCH_PREFIXES = ("._", "~$", ".#", ".~lock.")
_STARS = re.compile(r"\\.|(?P<folders>(?:^!?|/)\*\*)\*++(?=/|$)|(?P<name>\*)\*{2,}+")


@dataclass(frozen=True)
class IgnoreRules:
    files: tuple[tuple[Path, GitIgnoreSpec], ...] = ()

    @classmethod
    def between(cls, root: Path, folder: Path) -> "IgnoreRules":
        """The rules from above `folder`, for an import of one part of a known root."""
        rules = cls()
        for above in reversed(folder.parents):
            if above.is_relative_to(root):
                rules = rules.inside(above, set(IGNORE_FILES))
        return rules

    def inside(self, folder: Path, names: set[str]) -> "IgnoreRules":
        """These rules and the folder's own. Raises `Unreadable` rather than import what may be excluded."""
        own = [folder / name for name in IGNORE_FILES if name in names]
        return IgnoreRules((*self.files, *((path, _read(path)) for path in own if path.is_file())))

    def with_text(self, ignore_file: Path, text: str) -> "IgnoreRules":
        """For an ignore file that is not on this machine."""
        try:
            return IgnoreRules((*self.files, (ignore_file, _rules_in(text.splitlines()))))
        except ValueError as error:
            raise Unreadable(f"its {ignore_file.name} cannot be read: {error}") from None

    def reason_to_skip(self, path: Path, *, is_folder: bool) -> str | None:
        if path.name.lower() in TOOL_FOLDERS:
            return "a tool's own folder"
        if path.name.startswith(_SCRATCH_PREFIXES):
            return "an editor's or the system's scratch file"
        for ignore_file, rules in reversed(self.files):
            relative = path.relative_to(ignore_file.parent).as_posix() + ("/" if is_folder else "")
            if (ignored := rules.check_file(relative).include) is not None:
                return f"named in {ignore_file.name}" if ignored else None
        return None


def _rules_in(lines: list[str]) -> GitIgnoreSpec:
    # A row of stars means what one or two do, but as a regular expression it would run for hours.
    short = (_STARS.sub(lambda run: run["folders"] or run["name"] or run[0], line) for line in lines)
    try:
        return GitIgnoreSpec.from_lines(short)
    except re.error as error:
        raise ValueError(error.msg) from None


def _read(path: Path) -> GitIgnoreSpec:
    try:
        return _rules_in(decode(path.read_bytes()).text.split("\n"))
    except (OSError, ValueError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise Unreadable(f"its {path.name} cannot be read: {cause}") from None
