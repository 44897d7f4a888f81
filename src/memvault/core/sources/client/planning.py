"""Making a plan: scan, compare with the known sources, stage what is new, and ask what a commit would do.

Nothing in the ledger changes. The vault is asked in the same batches that the commit will send.
"""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from typing import Any

from memvault.client.backend import Backend
from memvault.core.sources.api import (
    DESCRIBE,
    ESTIMATE,
    LIMITS,
    LIST_SOURCES,
    SCREEN,
    CommitRequest,
    Described,
    ExtractionEstimate,
    FileOutcome,
    ListSourcesRequest,
    Provenance,
    SourceInfo,
)
from memvault.core.sources.client.committing import ABSENT, REFUSALS, batches, stage_file, staged_file
from memvault.core.sources.client.comparing import (
    Intent,
    aliases_of,
    mass_disappearances,
    match_sources,
    plan_file,
    plan_files,
)
from memvault.core.sources.client.plan import (
    ImportAction,
    ImportPlan,
    OnProgress,
    Phase,
    PlannedFile,
    is_within,
    label_of,
    path_of,
    resolved,
    unobserved,
)
from memvault.core.sources.client.scan import FileHasher, FoundFile, Obstacle, Scanner, is_gone
from memvault.domain.classification import GUARDS, GuardFloor, tightened
from memvault.domain.entry import IdKind, new_id
from memvault.domain.operation import Request
from memvault.domain.policy import Classes
from memvault.domain.reading import ReadLimits
from memvault.domain.source import SourceKind
from memvault.errors import InvalidInput, NotFound
from memvault.text.secrets.finding import mask_name

_URI_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+):\S", re.IGNORECASE)
_LOGIN = re.compile(r"//[^/@]*@")
_KIND_BY_SCHEME = {
    **dict.fromkeys(("http", "https"), SourceKind.WEB_PAGE),
    **dict.fromkeys(("mailto", "mid", "message", "imap"), SourceKind.EMAIL),
}


@dataclass(frozen=True)
class Planner:
    """Plans the import of paths on this machine."""

    backend: Backend
    client: str
    own_home: Path
    hasher: FileHasher = field(default_factory=FileHasher)

    def plan(
        self,
        paths: Sequence[Path],
        workspace: str,
        provenance: Provenance,
        *,
        origin: str | None,
        reread: bool,
        progress: OnProgress,
        kept: Mapping[str, str] | None = None,
    ) -> ImportPlan:
        """`kept` has, by location, the SHA-256 under which the vault knows a file that lost some words."""
        known = list(all_sources(self.backend, workspace))
        gone_folders = [place for path in paths if (place := self._gone_folder(path, known))]
        terms = self.backend.call(LIMITS, Request())
        found = self._inventory(paths, known, terms.limits, progress)
        reread = reread or provenance.let_in
        guarded = guards_by_bytes(known)
        origin_id = None
        if origin:
            origin, origin_id, provenance = _check_origin(origin, provenance, found)
            source = next((s for s in known if s.origin_id == origin_id), None)
            files = [plan_file(found[0], source, Intent(None, provenance, reread, guarded, terms.rules))]
        else:
            as_kept = [replace(file, sha256=(kept or {}).get(file.location, file.sha256)) for file in found]
            matching = match_sources(as_kept, known, self.client, _is_gone)
            aliases = aliases_of(found, matching, _links(paths, found), _is_gone)
            intent = Intent(self.client, provenance, reread, guarded, terms.rules, aliases)
            scanned = [resolved(path).as_uri() for path in paths]
            files = plan_files(found, scanned, matching, intent)
        plan = ImportPlan(
            id=new_id(IdKind.IMPORT),
            workspace=workspace,
            client=self.client,
            origin=origin,
            origin_id=origin_id,
            reread=reread,
            provenance=provenance,
            files=tuple(files),
            mass_disappearance=tuple(mass_disappearances(files, known, gone_folders)),
        )
        plan = completed(self.backend, plan, known, stage_file, progress)
        if kept is None and (kept := _kept_of_strangers(plan, known)):  # They may only have moved.
            return self.plan(
                paths, workspace, provenance, origin=origin, reread=reread, progress=progress, kept=kept
            )
        return plan

    def _inventory(
        self, paths: Sequence[Path], known: Sequence[SourceInfo], limits: ReadLimits, progress: OnProgress
    ) -> list[FoundFile]:
        scanner = Scanner(limits, self.hasher, self.own_home.resolve())
        roots = {source.root for source in known if source.root and source.client == self.client}
        found: dict[str, FoundFile] = {}
        for path in sorted(
            paths, key=lambda path: len(resolved(path).parts)
        ):  # The widest folder names a file.
            if is_gone(resolved(path)):
                continue
            around = min(
                (root for root in roots if is_within(resolved(path).as_uri(), root)), key=len, default=None
            )
            for file in scanner.scan(path, path_of(around) if around else None):
                if file.location not in found or found[file.location].obstacle is Obstacle.EXCLUDED:
                    found[file.location] = file
                progress(Phase.SCANNING, len(found), None)
        return list(found.values())

    def _gone_folder(self, path: Path, known: Sequence[SourceInfo]) -> str | None:
        """A folder that is gone may only be unmounted, and so may a named file with nothing beside it."""
        if not is_gone(resolved(path)):
            return None
        location = resolved(path).as_uri()
        inside = {s.location for s in known if s.client == self.client and is_within(s.location, location)}
        if not inside:
            raise NotFound(f"There is no file or folder at {label_of(path)}.")
        return None if inside == {location} and any(resolved(path).parent.glob("*")) else location


def _is_gone(location: str) -> bool:
    return is_gone(path_of(location))


def _links(paths: Sequence[Path], found: Sequence[FoundFile]) -> list[tuple[str, str]]:
    """The target and the link, of the paths that were given and of the links that were passed over."""
    passed_over = (path_of(file.location) for file in found if file.obstacle is Obstacle.EXCLUDED)
    pairs = ((resolved(path), Path(os.path.normpath(path))) for path in (*paths, *passed_over))
    return [(target.as_uri(), link.as_uri()) for target, link in pairs if target != link]


def _kept_of_strangers(plan: ImportPlan, known: Sequence[SourceInfo]) -> dict[str, str]:
    snapshots = {source.snapshot for source in known}
    strangers = ((file.location, file.classes) for file in plan.files if file.source_id is None)
    kept = {location: each.kept_sha256 for location, each in strangers if each and each.kept_sha256}
    return {location: sha256 for location, sha256 in kept.items() if sha256 in snapshots}


def _check_origin(
    origin: str, provenance: Provenance, found: Sequence[FoundFile]
) -> tuple[str, str, Provenance]:
    """The origin as it is shown, its identity, and the provenance with its kind."""
    scheme = _URI_SCHEME.match(origin.strip())
    if scheme is None:
        raise InvalidInput("origin: give a URI, such as https://example.com/page or mid:id@example.com.")
    if len(found) != 1 or found[0].root is not None:
        raise InvalidInput("origin: it names one source, so import exactly one file with it.")
    kind = provenance.kind or _KIND_BY_SCHEME.get(scheme[1].lower(), SourceKind.RECORD)
    identity = hashlib.sha256(_LOGIN.sub("//", origin.strip(), count=1).encode(errors="replace")).hexdigest()
    return mask_name(origin.strip()), identity, provenance.model_copy(update={"kind": kind})


def all_sources(backend: Backend, workspace: str) -> Iterator[SourceInfo]:
    after: int | None = 0
    while after is not None:
        page = backend.call(LIST_SOURCES, ListSourcesRequest(workspace=workspace, after=after))
        yield from page.sources
        after = page.next


def guards_by_bytes(known: Sequence[SourceInfo]) -> dict[str, Classes]:
    return {
        source.snapshot: Classes(sensitivity=source.sensitivity, domain=source.domain)
        for source in sorted(known, key=lambda each: (each.sensitivity.rank, each.domain.rank))
    }


def completed(
    backend: Backend,
    plan: ImportPlan,
    known: Sequence[SourceInfo],
    stage: Callable[[Backend, PlannedFile], PlannedFile],
    progress: OnProgress = unobserved,
) -> ImportPlan:
    """The plan with its files staged and classified, and with what the provider would be sent."""
    files = _without_forgotten(backend, plan)
    to_stage = [index for index, file in enumerate(files) if file.has_new_bytes]
    for done, index in enumerate(to_stage, start=1):
        files[index] = stage(backend, files[index])
        progress(Phase.READING, done, len(to_stage))
    plan = _with_classes(backend, plan.model_copy(update={"files": tuple(files)}))
    if (guarded := tuple(_with_twins_guarded(plan))) != plan.files:
        plan = _with_classes(backend, plan.model_copy(update={"files": guarded}))
    if plan.provenance.extract or any(source.extract for source in known):
        return plan.model_copy(update={"extraction": _estimate_extraction(backend, plan)})
    return plan


def _without_forgotten(backend: Backend, plan: ImportPlan) -> list[PlannedFile]:
    """Asked before staging, so that forgotten bytes never reach the vault again."""
    files = list(plan.files)
    for indexes, request in () if plan.provenance.let_in else _requests(plan):
        for index in compress(indexes, backend.call(SCREEN, request).forgotten):
            files[index] = files[index].turned(*REFUSALS[FileOutcome.FORGOTTEN])
    return files


def _with_classes(backend: Backend, plan: ImportPlan) -> ImportPlan:
    files = list(plan.files)
    for indexes, request in _requests(plan):
        for index, classes in zip(indexes, backend.call(DESCRIBE, request).files, strict=True):
            files[index] = _classified(files[index], classes)
    return plan.model_copy(update={"files": tuple(files)})


def _classified(file: PlannedFile, classes: Described) -> PlannedFile:
    if classes.outcome is FileOutcome.FORGOTTEN:  # It is still sent, so that its staged copy is discarded.
        return file.turned(*REFUSALS[FileOutcome.FORGOTTEN], writes=True)
    if (
        classes.outcome is FileOutcome.UNCHANGED and file.action is ImportAction.CHANGED
    ):  # But for forgotten words.
        return file.model_copy(update={"action": ImportAction.UNCHANGED})
    preview = file.preview
    if preview:
        warnings = tuple(dict.fromkeys((*preview.warnings, *classes.reasons)))
        preview = preview.model_copy(update={"warnings": warnings})
    return file.model_copy(update={"classes": classes, "preview": preview})


def _with_twins_guarded(plan: ImportPlan) -> list[PlannedFile]:
    """Files of the same bytes that arrive together are each as guarded as the strictest of them."""
    guards: dict[str | None, dict[str, Any]] = {}
    for file in plan.files:
        given = file.classes.given if file.classes and file.preview and file.preview.passages else {}
        own = (GuardFloor(name, given[name]) for name in GUARDS if name in given)
        guards[file.sha256] = tightened(guards.get(file.sha256, {}), own)
    return [
        file.model_copy(update={"least": Classes(**guards[file.sha256])})
        if file.classes
        and file.has_new_bytes
        and not guards[file.sha256].items() <= file.classes.given.items()
        else file
        for file in plan.files
    ]


def _estimate_extraction(backend: Backend, plan: ImportPlan) -> ExtractionEstimate | None:
    parts = [backend.call(ESTIMATE, request) for _, request in _requests(plan)]
    sums = {
        name: sum(getattr(part, name) for part in parts)
        for name in ("passages", "calls", "tokens", "restricted_files")
    }
    return ExtractionEstimate(provider=parts[0].provider, **sums) if any(sums.values()) else None


def _requests(plan: ImportPlan) -> Iterator[tuple[list[int], CommitRequest]]:
    for batch in batches(plan.files, [index for index, file in enumerate(plan.files) if file.writes]):
        present = [index for index in batch if plan.files[index].action not in ABSENT]
        files = tuple(staged_file(plan, plan.files[index]) for index in present)
        yield (
            present,
            CommitRequest(
                workspace=plan.workspace, import_id=plan.id, provenance=plan.provenance, files=files
            ),
        )
