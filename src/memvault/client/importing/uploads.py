"""An import of files that a browser sends. Their bytes go straight on to the vault, and onto no disk here."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memvault.client.backend import Backend
from memvault.client.importing.aliases import aliases_of
from memvault.client.importing.committing import REFUSALS, Commit
from memvault.client.importing.comparing import Intent, mass_disappearances, plan_files
from memvault.client.importing.foreseeing import without_forgotten
from memvault.client.importing.listings import Listing, inventory, out_of_reach, whole_folders
from memvault.client.importing.locations import is_within
from memvault.client.importing.matching import match_sources
from memvault.client.importing.plan import ImportPlan, PlannedFile
from memvault.client.importing.planning import all_sources, described, guards_by_bytes
from memvault.client.importing.scan import Found
from memvault.client.importing.staging import previewed, unreadable
from memvault.domain.errors import NotFound, TooLarge, Unreadable
from memvault.domain.ids import IdKind, new_id
from memvault.protocol.base import Request
from memvault.protocol.importing import (
    LIMITS,
    SCREEN,
    CommitRequest,
    FileOutcome,
    Preview,
    Provenance,
    StagedFile,
)
from memvault.protocol.sources import SourceInfo

CLIENT = "browser"
_PLACES = "file:///upload-"


class Upload:
    """A browser tells no file's place. So an upload joins the earlier one that it is most like."""

    def __init__(self, backend: Backend, workspace: str, listing: Listing, provenance: Provenance) -> None:
        self.id = new_id(IdKind.IMPORT)
        self.workspace = workspace
        self._provenance = provenance
        self._found = inventory(listing, backend.call(LIMITS, Request()).limits)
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
        folders = [place + folder for folder in whole_folders(self._found)]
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
        staged = [self._with_preview(backend, file) for file in without_forgotten(backend, plan)]
        return described(backend, plan, staged, known)

    def _with_preview(self, backend: Backend, file: PlannedFile) -> PlannedFile:
        if not file.has_new_bytes:
            return file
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
    """The staged copies are all that there is: no file can be looked at again."""

    def is_back(self, file: PlannedFile) -> bool:
        return False

    def is_as_planned(self, file: PlannedFile) -> bool:
        return True

    def staged_again(self, file: PlannedFile) -> PlannedFile:
        return file


def _placed(file: Found, place: str) -> Found:
    arrived = out_of_reach(file) if file.format and not file.sha256 else file
    return replace(arrived, location=place + file.location, root=file.root and place + file.root)
