"""Giving sources their sensitivity, domain and reliability: at import, in bulk, and under new rules."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from memvault.core.memory.dialogue.sessions import notes_of
from memvault.core.memory.write_requests import require_unchanged_source
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.api import CLASSIFY, ClassifyReply, ClassifyRequest, Provenance, StagedFile
from memvault.core.sources.class_rules import (
    by_front_matter,
    by_rules,
    default_reliability,
    restrictions_in,
    ruled_restrictions,
)
from memvault.core.sources.lookalikes import Lookalikes, Newcomer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.projections import after_withholding
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.classification import GUARDS, KINDS, GuardFloor, Reliability, Sensitivity, tightened
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.files import Author
from memvault.domain.job import Priority
from memvault.domain.policy import FolderRule, covers
from memvault.domain.reading import Format, Reading
from memvault.domain.source import SAID_KINDS, Snapshot, Source, SourceKind
from memvault.errors import Damaged, NotFound
from memvault.store.ledger import Write
from memvault.store.staging import Staged


@handles(CLASSIFY)
def classify(vault: OpenVault, caller: Caller, request: ClassifyRequest) -> ClassifyReply:
    workspace = vault.store.workspace_id(request.workspace)
    with (
        vault.ledger.writing_once("classify", request.workspace, request.idempotency_key) as write,
        memory_writer(vault, write, workspace, Priority.AWAITED) as writer,
    ):
        sources = [
            e
            for e in vault.ledger.current(Source, workspace)
            if request.pattern == e.subject or covers(request.pattern, e.record.label)
        ]
        if not sources:
            raise NotFound(f"pattern: no source matches {request.pattern!r}. See `memvault source list`.")
        for entry in () if write.is_repeat else sources:
            require_unchanged_source(vault, entry, request.if_unchanged_since)
            if (chosen := entry.record.classified(request.classes)) != entry.record:
                writer.source_changed_state(write.revise(entry, chosen))
        guards = [GuardFloor(*each) for each in request.classes.given.items() if each[0] in GUARDS]
        for entry in () if write.is_repeat else sources:
            for note in notes_of(vault, entry.subject):
                tighten(writer, note, guards)
    if request.classes.sensitivity is Sensitivity.RESTRICTED:
        after_withholding(vault)
    return ClassifyReply(sources=tuple(entry.record.label for entry in sources))


class Classification(NamedTuple):
    """How a file's next version is guarded."""

    classes: dict[str, Any]
    chosen: frozenset[str]
    revoked: bool
    reasons: tuple[str, ...] = ()

    @property
    def fields(self) -> dict[str, Any]:
        """Those of its `Source`."""
        chosen = tuple(name for name in KINDS if name in self.chosen)
        return self.classes | {"chosen": chosen, "revoked": self.revoked}

    def under(self, restrictions: Iterable[GuardFloor]) -> "Classification":
        """A guard that one of them raises is no longer the owner's choice."""
        raising = [each for each in restrictions if each.level.rank > self.classes[each.name].rank]
        return Classification(
            tightened(self.classes, raising),
            self.chosen - {each.name for each in raising},
            self.revoked,
            (*self.reasons, *(each.reason for each in raising if each.reason)),
        )


def classify_import(
    vault: OpenVault,
    file: StagedFile,
    kind: SourceKind,
    given: Provenance,
    known: Entry[Source] | None,
    reading: Reading,
    lookalikes: Lookalikes,
) -> Classification:
    """What is given with the import stands. Otherwise the strictest of all that has a say."""
    ruled = list(ruled_restrictions(vault.policy.rules, file.label, file.location, file.aliases))
    result = _by_itself(vault, file.label, ruled, known, reading, is_owners=kind is SourceKind.FILE)
    result.classes.setdefault("reliability", default_reliability(kind, file.format))
    if known is None or known.record.snapshot != file.sha256:
        result = _as_a_copy(result, Newcomer.of(file.sha256, reading, known), lookalikes, given.given)
        least = file.least.given.items()
        result = result.under(GuardFloor(name, level) for name, level in least if name not in result.chosen)
    return result._replace(classes=result.classes | given.given, chosen=result.chosen.union(given.given))


def classify_written_file(
    vault: OpenVault,
    label: str,
    staged: Staged,
    sha256: str,
    file_format: Format,
    author: Author,
    known: Entry[Source] | None,
    taken_from: Sequence[Source],
    lookalikes: Lookalikes | None,
) -> Classification:
    """As at import, but no agent's write, move or copy makes a file less guarded than it was."""
    is_owners, reading = author is Author.OWNER, staged.reading
    ruled = [GuardFloor(*each) for each in by_rules(vault.policy.rules, label).items() if each[0] in GUARDS]
    result = _by_itself(vault, label, ruled, known, reading, is_owners=is_owners)
    result.classes.setdefault("reliability", default_reliability(SourceKind.FILE, file_format))
    floors = [*taken_from, *([known.record] if known and not is_owners else [])]
    result = result.under(GuardFloor(name, getattr(each, name)) for each in floors for name in GUARDS)
    result = result._replace(
        chosen=result.chosen | {name for each in taken_from for name in each.chosen if name in GUARDS},
        revoked=result.revoked or any(each.revoked for each in taken_from),
    )
    if lookalikes and not taken_from and (known is None or known.record.snapshot != sha256):
        result = _as_a_copy(result, Newcomer.of(sha256, reading, known), lookalikes, {})
    if is_owners:
        return result
    inferred = result.classes | {"reliability": Reliability.INFERENCE}
    return result._replace(classes=inferred, chosen=result.chosen - {"reliability"})


def _by_itself(
    vault: OpenVault,
    label: str,
    ruled: Sequence[GuardFloor],
    known: Entry[Source] | None,
    reading: Reading,
    *,
    is_owners: bool,
) -> Classification:
    """By the file's place, its front matter and its past."""
    policy = vault.policy
    defaults: dict[str, Any] = {"sensitivity": policy.default_sensitivity, "domain": policy.default_domain}
    asked, asked_before = restrictions_in(reading.text), _asked_by_its_snapshot(vault, known) if known else []
    lowered = _lowered_in_front_matter(known.record, asked_before, asked) if known and is_owners else set()
    usual = defaults | {name: getattr(known.record, name) for name in GUARDS if known and name not in lowered}
    by_label = by_rules(policy.rules, label)
    stated = by_front_matter(
        reading.properties, by_label if is_owners else usual | by_label, is_owners_file=is_owners
    )
    asked = [each._replace(reason=None) for each in asked]  # The preview tells those.
    result = Classification(
        usual | by_label | stated, frozenset(), revoked=bool(known and known.record.revoked)
    )
    if known is None:
        return result.under([*ruled, *asked])
    had = known.record
    kept = [GuardFloor(name, usual[name]) for name in GUARDS if usual[name].rank > defaults[name].rank]
    choices = {name: getattr(had, name) for name in had.chosen}
    result = result._replace(classes=result.classes | choices, chosen=frozenset(choices))
    # The owner's choice overruled what was asked for at the time, and nothing that came later.
    ruled_before = ruled_restrictions(policy.rules, had.label, had.location, had.aliases)
    overruled = tightened(choices, (each for each in (*ruled_before, *asked_before) if each.name in choices))
    return result.under(
        each
        for each in (*kept, *ruled, *asked)
        if each.name not in overruled or each.level.rank > overruled[each.name].rank
    )


def _lowered_in_front_matter(
    had: Source, before: Sequence[GuardFloor], now: Sequence[GuardFloor]
) -> set[str]:
    """The guards that its front matter held up, and now sets lower or has corrected. Silence lowers none."""
    old, new = tightened({}, before), tightened({}, now)
    clear = {each.name for each in before if not each.reason}
    is_corrected = "domain" in old.keys() & new.keys() and not any(each.reason for each in now)
    return {
        name
        for name, level in old.items()
        if getattr(had, name).rank <= level.rank
        and (new[name].rank < level.rank if name in new else is_corrected and name not in clear)
    }


def _asked_by_its_snapshot(vault: OpenVault, known: Entry[Source]) -> list[GuardFloor]:
    snapshots, sha256 = vault.store.snapshots, known.record.snapshot
    snapshot = vault.ledger.latest(Snapshot, snapshots.id_of(known.subject, sha256))
    if snapshot is None or snapshots.was_purged(known.subject, sha256):
        return []
    try:
        return restrictions_in(snapshots.reading(known.subject, sha256, snapshot.record.reader).text)
    except Damaged:
        return []


def _as_a_copy(
    result: Classification, file: Newcomer, lookalikes: Lookalikes, given: Mapping[str, Any]
) -> Classification:
    guards = {name: result.classes[name] for name in GUARDS if name not in given}
    result = result.under(lookalikes.restrictions(file, guards))
    if result.revoked or not (revoked := lookalikes.revoked(file)):
        return result
    reason = (
        f"it is revoked like {revoked.label}, whose text it repeats; `memvault revoke --undo` changes that"
    )
    return result._replace(revoked=True, reasons=(*result.reasons, reason))


def tighten(writer: MemoryWriter, source: Entry[Source], restrictions: Iterable[GuardFloor]) -> None:
    guards = {name: getattr(source.record, name) for name in GUARDS}
    if (stricter := tightened(guards, restrictions)) != guards:
        writer.source_changed_state(writer.write.revise(source, source.record.but(**stricter)))


def apply_rules(vault: OpenVault, write: Write, rules: Sequence[FolderRule]) -> None:
    """To every file, present or not. What the owner chose for one stands, as it does at an import."""
    for workspace in workspace_names(vault):
        files = [e for e in vault.ledger.current(Source, workspace) if e.record.kind not in SAID_KINDS]
        with memory_writer(vault, write, workspace, Priority.AWAITED) as writer:
            for entry in files:
                file = entry.record
                ruled = ruled_restrictions(rules, file.label, file.location, file.aliases)
                tighten(writer, entry, (each for each in ruled if each.name not in file.chosen))
