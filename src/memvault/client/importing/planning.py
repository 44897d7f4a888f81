"""Making a plan: scan, compare with the known sources, stage what is new. Nothing canonical changes."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from memvault.client.backend import Backend
from memvault.client.importing.hashing import FileHasher
from memvault.client.importing.locations import is_within, label_of, path_of
from memvault.client.importing.matching import match_sources
from memvault.client.importing.plan import Action, ImportPlan, PlannedFile
from memvault.client.importing.planner import mass_disappearances, plan_file, plan_files
from memvault.client.importing.progress import OnProgress, Phase
from memvault.client.importing.scan import Found, Obstacle, Scanner, describe_failure, is_gone
from memvault.domain.errors import InvalidInput, NotFound, TooLarge, Unreadable
from memvault.domain.ids import IdKind, new_id
from memvault.domain.secrets import mask_secrets
from memvault.domain.source import SourceKind
from memvault.protocol.base import Request
from memvault.protocol.importing import DISCARD, LIMITS, DiscardRequest, Provenance, StagedKey
from memvault.protocol.sources import LIST_SOURCES, ListSourcesRequest, SourceInfo

CHANGED_MEANWHILE = "it changed since the plan was made; import it again"
_URI_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):\S", re.IGNORECASE)
_KIND_BY_SCHEME = {
    **dict.fromkeys(("http", "https"), SourceKind.WEB_PAGE),
    **dict.fromkeys(("mailto", "mid", "message", "imap"), SourceKind.EMAIL),
}


@dataclass(frozen=True)
class Planner:
    backend: Backend
    client: str
    own_home: Path
    hasher: FileHasher = field(default_factory=FileHasher)

    def plan(
        self,
        paths: Sequence[Path],
        workspace: str,
        provenance: Provenance,
        origin: str | None,
        progress: OnProgress,
    ) -> ImportPlan:
        known = list(all_sources(self.backend, workspace))
        found = self._inventory(paths, known, progress)
        if origin:
            origin, provenance = _check_origin(origin, provenance, found)
            source = next((s for s in known if s.client is None and s.location == origin), None)
            files = [plan_file(found[0], source, None, provenance)]
        else:
            matching = match_sources(found, known, self.client, lambda location: is_gone(path_of(location)))
            files = plan_files(
                found, [path.resolve().as_uri() for path in paths], matching, self.client, provenance
            )
        to_stage = [index for index, file in enumerate(files) if file.has_new_bytes]
        for done, index in enumerate(to_stage, start=1):
            files[index] = stage_file(self.backend, files[index])
            progress(Phase.READING, done, len(to_stage))
        return ImportPlan(
            id=new_id(IdKind.IMPORT),
            workspace=workspace,
            client=self.client,
            origin=origin,
            provenance=provenance.model_copy(
                update={"reason": provenance.reason and mask_secrets(provenance.reason)}
            ),
            files=tuple(files),
            mass_disappearance=tuple(mass_disappearances(files)),
        )

    def _inventory(
        self, paths: Sequence[Path], known: Sequence[SourceInfo], progress: OnProgress
    ) -> list[Found]:
        scanner = Scanner(self.backend.call(LIMITS, Request()).limits, self.hasher, self.own_home.resolve())
        found: dict[str, Found] = {}
        for path in sorted(
            paths, key=lambda path: len(path.resolve().parts)
        ):  # The widest folder names a file.
            for file in self._vanished(path, known) if is_gone(path.resolve()) else scanner.scan(path):
                if file.location not in found or found[file.location].obstacle is Obstacle.EXCLUDED:
                    found[file.location] = file
                progress(Phase.SCANNING, len(found), None)
        return list(found.values())

    def _vanished(self, path: Path, known: Sequence[SourceInfo]) -> list[Found]:
        """A named file that is gone is missing. A whole folder that is gone may only be unmounted."""
        location = path.resolve().as_uri()
        inside = {s.location for s in known if s.client == self.client and is_within(s.location, location)}
        if not inside:
            raise NotFound(f"There is no file or folder at {label_of(path)}.")
        if inside == {location}:
            return []
        reason = "the folder is not there"
        return [
            Found(
                location, label_of(Path(path.name)), location, obstacle=Obstacle.OUT_OF_REACH, reason=reason
            )
        ]


def all_sources(backend: Backend, workspace: str) -> Iterator[SourceInfo]:
    after: int | None = 0
    while after is not None:
        page = backend.call(LIST_SOURCES, ListSourcesRequest(workspace=workspace, after=after))
        yield from page.sources
        after = page.next


def stage_file(backend: Backend, file: PlannedFile) -> PlannedFile:
    assert file.format is not None
    is_known = file.source_id is not None
    try:
        with path_of(file.location).open("rb") as stream:
            content = stream.read(file.size_bytes + 1)
        if hashlib.sha256(content).hexdigest() != file.sha256:
            return file.turned(Action.REFUSED, CHANGED_MEANWHILE)
        preview = backend.stage(content, file.format)
    except OSError as error:
        return file.turned(Action.UNAVAILABLE, describe_failure(error), writes=is_known)
    except (Unreadable, TooLarge) as cause:
        return file.turned(Action.UNAVAILABLE if is_known else Action.SKIPPED, str(cause), writes=is_known)
    if preview.passages or is_known:  # A note that was emptied is a change: its old text becomes history.
        return file.model_copy(update={"preview": preview})
    backend.call(DISCARD, DiscardRequest(files=(StagedKey(sha256=preview.sha256, format=file.format),)))
    cause_text = "nothing but secrets" if preview.secret_count else "no text"
    return file.turned(Action.SKIPPED, "; ".join((f"it has {cause_text}", *preview.warnings)))


def _check_origin(origin: str, provenance: Provenance, found: Sequence[Found]) -> tuple[str, Provenance]:
    scheme = _URI_SCHEME.match(origin.strip())
    if scheme is None:
        raise InvalidInput("origin: give a URI, such as https://example.com/page or mid:id@example.com.")
    if len(found) != 1 or found[0].root is not None:
        raise InvalidInput("origin: it names one source, so import exactly one file with it.")
    kind = provenance.kind or _KIND_BY_SCHEME.get(scheme[1].lower(), SourceKind.RECORD)
    return mask_secrets(origin.strip()), provenance.model_copy(update={"kind": kind})
