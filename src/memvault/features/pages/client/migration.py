"""Copying an Obsidian vault in among the pages, sorted by kind. The original is only read."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path, PurePosixPath

from memvault.core.sources.client.scan import IgnoreRules
from memvault.disk import draft_in
from memvault.domain.value import Value
from memvault.errors import InvalidInput, Unreadable
from memvault.features.pages.api import SyncReport
from memvault.features.pages.markup import WORKSPACES, is_plain_name
from memvault.readers.front_matter import read_front_matter
from memvault.text.decoding import decode
from memvault.text.strings import without_surrogates

MY_NOTES = "My notes"

_DATED = re.compile(r"\d{4}-(\d\d(-\d\d)?|W\d\d)")
_WORDS_BY_KIND = {
    "People": {"people", "person", "contact", "contacts"},
    "Projects": {"project", "projects"},
    "Decisions": {"decision", "decisions", "adr", "adrs"},
    "Lessons": {"lesson", "lessons", "til", "postmortem", "postmortems"},
    "Preferences": {"preference", "preferences"},
    "Journal": {"journal", "daily", "weekly", "monthly", "diary"},
}


class MigrationStep(StrEnum):
    """What a migration does with one file."""

    COPY = "copy"
    PRESENT = "present"
    SKIP = "skip"


class MigratedFile(Value):
    """One file of the original, and where it goes."""

    path: str
    outcome: MigrationStep
    to: str | None = None
    reason: str | None = None


class Migration(Value):
    """What a migration did, or would do."""

    files: tuple[MigratedFile, ...]
    sync: SyncReport | None = None
    """Absent from a dry run."""


def plan_migration(original: Path, pages: Path, workspace: str) -> list[MigratedFile]:
    if not original.is_dir():
        raise InvalidInput(f"{original} is not a folder.")
    if pages.resolve().is_relative_to(original.resolve()) or original.resolve().is_relative_to(
        pages.resolve()
    ):
        raise InvalidInput("The two folders must lie apart. To keep pages inside a vault, see `pages adopt`.")
    if not is_plain_name(workspace):
        raise InvalidInput(f"workspace: {workspace!r} cannot be a folder's name. Choose a plainer one.")
    place = PurePosixPath(WORKSPACES, workspace, MY_NOTES)
    planned: dict[str | None, MigratedFile] = {}
    for file, reason in _walk(original, IgnoreRules()):
        path = PurePosixPath(file.relative_to(original))
        each = _skipped(path, reason) if reason else _planned(file, path, pages, place)
        if each.to in planned:
            each = _skipped(path, f"{planned[each.to].path} would have the same place")
        planned[each.to or f"/{path}"] = each
    return list(planned.values())


def copy_files(original: Path, pages: Path, files: list[MigratedFile]) -> None:
    for file in files:
        if file.outcome is MigrationStep.COPY and file.to:
            target = pages / file.to
            with draft_in(target.parent) as draft:
                shutil.copyfile(original / file.path, draft.name)
                Path(draft.name).replace(target)


def _walk(folder: Path, rules: IgnoreRules) -> Iterator[tuple[Path, str | None]]:
    """Each file, with any reason to leave it."""
    try:
        entries = sorted(folder.iterdir())
        rules = rules.inside(folder, {entry.name for entry in entries})
    except (OSError, Unreadable) as error:
        yield folder, f"it cannot be read: {error.strerror if isinstance(error, OSError) else error}"
        return
    for entry in entries:
        if reason := rules.reason_to_skip(entry, is_folder=entry.is_dir()):
            yield entry, reason
        elif entry.name.startswith("."):
            yield entry, "hidden"
        elif entry.is_symlink() or not (entry.is_dir() or entry.is_file()):
            yield entry, "a link, or not a regular file"
        elif entry.name != without_surrogates(entry.name):
            yield entry, "its name is not UTF-8"
        elif entry.is_dir():
            yield from _walk(entry, rules)
        else:
            yield entry, None if os.access(entry, os.R_OK) else "it cannot be read"


def _planned(file: Path, path: PurePosixPath, pages: Path, place: PurePosixPath) -> MigratedFile:
    """The old path stays the end of the new one, which is how Obsidian finds a wikilink's target."""
    kind = _kind_of(file, path)
    to = place / path if path.parts[0] == kind else place / kind / path
    if not os.path.lexists(pages / to):
        return MigratedFile(path=str(path), outcome=MigrationStep.COPY, to=str(to))
    if filecmp.cmp(file, pages / to, shallow=False):
        return MigratedFile(path=str(path), outcome=MigrationStep.PRESENT, to=str(to))
    return _skipped(path, f"{to} is there already, and differs")


def _kind_of(file: Path, path: PurePosixPath) -> str:
    """By its front matter, else by the nearest folder that says, else by its name."""
    if path.suffix.lower() != ".md":
        return "Attachments"
    try:
        fields = read_front_matter(decode(file.read_bytes()).text).fields
    except Unreadable:
        fields = {}
    for hint in (fields.get("type", ""), fields.get("tags", ""), *reversed(path.parent.parts)):
        said = set(re.findall("[a-z]+", str(hint).lower()))
        if kind := next((kind for kind, words in _WORDS_BY_KIND.items() if said & words), None):
            return kind
    return "Journal" if _DATED.fullmatch(path.stem) else "Notes"


def _skipped(path: PurePosixPath, reason: str) -> MigratedFile:
    return MigratedFile(path=without_surrogates(str(path)), outcome=MigrationStep.SKIP, reason=reason)
