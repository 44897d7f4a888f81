"""An import of files that a browser sends. Their bytes go straight on to the vault, and onto no disk here."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from memvault.client.backend import Backend
from memvault.core.sources.api import (
    LIMITS,
    SCREEN,
    CommitRequest,
    FileOutcome,
    Preview,
    Provenance,
    SourceInfo,
    StagedFile,
)
from memvault.core.sources.client.committing import REFUSALS, Commit, previewed, unreadable
from memvault.core.sources.client.comparing import (
    Intent,
    aliases_of,
    mass_disappearances,
    match_sources,
    plan_files,
)
from memvault.core.sources.client.plan import ImportPlan, PlannedFile, is_within, label_of
from memvault.core.sources.client.planning import all_sources, completed, guards_by_bytes
from memvault.core.sources.client.scan import (
    IGNORE_FILES,
    UNKNOWN_FORMAT,
    UNLISTED,
    FoundFile,
    IgnoreRules,
    Obstacle,
)
from memvault.domain.entry import IdKind, new_id
from memvault.domain.fields import Line
from memvault.domain.operation import Request
from memvault.domain.reading import ReadLimits, format_of
from memvault.domain.value import Value
from memvault.errors import NotFound, TooLarge, Unreadable

FILES_MAX = 200_000
_TOP = Path("/")

CLIENT = "browser"
_PLACES = "file:///upload-"


def _relative(name: str) -> str:
    if "\0" in name or not {"", ".", ".."}.isdisjoint(name.split("/")):
        raise ValueError("must be a path from the chosen folder's own name down")
    return name


Named = Annotated[Line, AfterValidator(_relative)]


class Listing(Value):
    """What the browser says of the chosen files, before it sends any."""

    sizes: dict[Named, Annotated[int, Field(ge=0)]] = Field(min_length=1, max_length=FILES_MAX)
    ignore_files: dict[Named, str] = Field(default_factory=dict)
    """Their text."""
    unreadable: tuple[Named, ...] = ()
    """Files and folders that are there, and could not be read."""


def _inventory(listing: Listing, limits: ReadLimits) -> dict[str, FoundFile]:
    """By name. Locations are relative to a place that is chosen later, and no file has its hash yet."""
    folders = _Folders(listing.ignore_files)
    found = {name: _out_of_reach(_found(_TOP / name)) for name in listing.unreadable}
    for name, size_bytes in listing.sizes.items():
        path = _TOP / name
        rules = folders.rules_in(path.parent)
        if isinstance(rules, FoundFile):
            found[rules.location] = rules
        elif path.name not in UNLISTED:
            found.setdefault(name, _file(path, size_bytes, rules, limits))
    return found


def _out_of_reach(file: FoundFile) -> FoundFile:
    reason = "it did not arrive, or the browser could not read it"
    return FoundFile(file.location, file.label, file.root, obstacle=Obstacle.OUT_OF_REACH, reason=reason)


class _Folders:
    """The ignore rules of each folder in a listing."""

    def __init__(self, ignore_files: Mapping[str, str]) -> None:
        self._texts = {_TOP / name: text for name, text in ignore_files.items()}
        self._known: dict[Path, IgnoreRules | FoundFile] = {_TOP: IgnoreRules()}

    def rules_in(self, folder: Path) -> IgnoreRules | FoundFile:
        """Or the folder, this one or one above, that is left out."""
        if folder not in self._known:
            for each in (*reversed(folder.parents), folder):
                if each not in self._known:
                    self._known[each] = self._entering(each, self._known[each.parent])
        return self._known[folder]

    def _entering(self, folder: Path, rules: IgnoreRules | FoundFile) -> IgnoreRules | FoundFile:
        if isinstance(rules, FoundFile):
            return rules
        if folder.parent != _TOP and (reason := rules.reason_to_skip(folder, is_folder=True)):
            return _found(folder, Obstacle.EXCLUDED, reason)
        try:
            for path in (folder / name for name in IGNORE_FILES if folder / name in self._texts):
                rules = rules.with_text(path, self._texts[path])
        except Unreadable as cause:
            return _found(folder, Obstacle.OUT_OF_REACH, str(cause))
        return rules


def _file(path: Path, size_bytes: int, rules: IgnoreRules, limits: ReadLimits) -> FoundFile:
    file_format = format_of(path)
    if reason := rules.reason_to_skip(path, is_folder=False):
        return _found(path, Obstacle.EXCLUDED, reason)
    if file_format is None:
        return _found(path, Obstacle.EXCLUDED, UNKNOWN_FORMAT)
    if cause := limits.oversize(file_format, size_bytes):
        return _found(path, Obstacle.REFUSED, cause)
    plain = _found(path)
    return FoundFile(plain.location, plain.label, plain.root, file_format, size_bytes=size_bytes)


def _found(path: Path, obstacle: Obstacle | None = None, reason: str | None = None) -> FoundFile:
    def location(place: Path) -> str:
        return place.as_uri().removeprefix("file://")

    root = location(_TOP / path.parts[1]) if path.parent != _TOP else None
    return FoundFile(location(path), label_of(path.relative_to(_TOP)), root, obstacle=obstacle, reason=reason)


class Upload:
    """One import from a browser. No file's place is known, so it joins the earlier one most like it."""

    def __init__(self, backend: Backend, workspace: str, listing: Listing, provenance: Provenance) -> None:
        self.id = new_id(IdKind.IMPORT)
        self.workspace = workspace
        self._provenance = provenance
        self._found = _inventory(listing, backend.call(LIMITS, Request()).limits)
        self._staged: dict[str, Preview | str] = {}
        """By hash and format: what the file holds, or why it was not staged."""

    @property
    def wanted(self) -> list[str]:
        return [name for name, file in self._found.items() if file.format and not file.sha256]

    def receive(self, backend: Backend, name: str, content: bytes) -> None:
        file = self._found.get(name)
        if file is None or file.format is None:
            raise NotFound("This import did not ask for that file.")
        sha256 = hashlib.sha256(content).hexdigest()
        staged = StagedFile(location=file.location, label=file.label, format=file.format, sha256=sha256)
        screening = CommitRequest(workspace=self.workspace, import_id=self.id, files=(staged,))
        try:
            is_barred = not self._provenance.let_in and backend.call(SCREEN, screening).forgotten[0]
            self._staged[sha256 + file.format] = (
                REFUSALS[FileOutcome.FORGOTTEN][1] if is_barred else backend.stage(content, file.format)
            )
        except (Unreadable, TooLarge) as cause:
            self._staged[sha256 + file.format] = str(cause)
        self._found[name] = replace(file, sha256=sha256, size_bytes=len(content))

    def plan(self, backend: Backend, *, apart: bool = False) -> ImportPlan:
        known = list(all_sources(backend, self.workspace))
        uploaded = [source for source in known if source.client == CLIENT]
        place = self._place(uploaded, apart=apart)
        found = [_placed(file, place) for file in self._found.values()]
        folders = list({file.root for file in found if file.root})
        present = {file.location for file in found}

        def is_gone(location: str) -> bool:
            inside = any(is_within(location, folder) and location != folder for folder in folders)
            return inside and location not in present

        matching = match_sources(found, uploaded, CLIENT, is_gone)
        rules, aliases = backend.call(LIMITS, Request()).rules, aliases_of(found, matching, (), is_gone)
        intent = Intent(
            CLIENT, self._provenance, self._provenance.let_in, guards_by_bytes(known), rules, aliases
        )
        files = plan_files(found, folders, matching, intent)
        plan = ImportPlan(
            id=new_id(IdKind.IMPORT),
            workspace=self.workspace,
            client=CLIENT,
            reread=intent.reread,
            provenance=self._provenance,
            files=tuple(files),
            mass_disappearance=tuple(mass_disappearances(files, known, ())),
        )
        return completed(backend, plan, known, self._with_preview)

    def _with_preview(self, backend: Backend, file: PlannedFile) -> PlannedFile:
        staged = self._staged[f"{file.sha256}{file.format}"]
        return unreadable(file, staged) if isinstance(staged, str) else previewed(backend, file, staged)

    def _place(self, uploaded: Sequence[SourceInfo], *, apart: bool) -> str:
        own = {file.location: file.sha256 for file in self._found.values()}
        tops = {location.split("/")[1] for location in own}
        likeness: Counter[int] = Counter()
        for source in uploaded:
            number, _, rest = source.location.removeprefix(_PLACES).partition("/")
            same_bytes = own.get(f"/{rest}") == source.snapshot
            likeness[int(number)] += (rest.partition("/")[0] in tops) + (f"/{rest}" in own) + 10 * same_bytes
        best = max(likeness, key=lambda number: (likeness[number], number), default=0)
        return f"{_PLACES}{best if likeness[best] and not apart else max(likeness, default=0) + 1}"


class UploadCommit(Commit):
    """The commit of an upload. The staged copies are all that there is: no file can be looked at again."""

    def is_back(self, file: PlannedFile) -> bool:
        return False

    def is_as_planned(self, file: PlannedFile) -> bool:
        return True

    def staged_again(self, file: PlannedFile) -> PlannedFile:
        return file


def _placed(file: FoundFile, place: str) -> FoundFile:
    arrived = _out_of_reach(file) if file.format and not file.sha256 else file
    return replace(arrived, location=place + file.location, root=file.root and place + file.root)
