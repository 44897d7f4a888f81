"""Planning a purge, and carrying it out once its target has been named twice."""

from collections.abc import Iterable, Iterator

from memvault.core.forgetting.api import PLAN_PURGE, PURGE, PurgePlan, PurgePlanRequest, PurgeRequest
from memvault.core.forgetting.copies import versions_of
from memvault.core.forgetting.erasing import clean_up_now, erase
from memvault.core.forgetting.reach import Reach, reach_of
from memvault.core.forgetting.stand_ins import record_rest, record_stand_in
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.action import Action
from memvault.domain.claim import Claim
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.files import Folder, folders_above
from memvault.domain.forgetting import Certificate, Purge
from memvault.domain.freshness import Event, after
from memvault.domain.ids import IdKind, new_id
from memvault.domain.job import Priority
from memvault.domain.journal import Summary
from memvault.domain.links import names_in
from memvault.domain.names import Ruling, RulingKind, plain_name
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.errors import Forbidden, InvalidInput


@handles(PLAN_PURGE)
def plan_purge(vault: OpenVault, caller: Caller, request: PurgePlanRequest) -> PurgePlan:
    reach = reach_of(vault, request.workspace, request.target)
    digests = {source.record.snapshot for source in reach.touched.values()}
    sources = sources_in(vault, vault.store.workspace_id(request.workspace)).by_id.values()
    return PurgePlan(
        id=reach.target,
        name=reach.name,
        **{
            part: len(getattr(reach, part))
            for part in ("sources", "memories", "snapshots", "events", "episodes", "reissued")
        },
        same_bytes=tuple(
            e.record.label for e in sources if e.record.snapshot in digests and e.subject not in reach.touched
        ),
        on_hold=_held(vault, reach),
        copies=reach.copies.listed(),
        remaining=tuple(sorted(_remaining(vault, reach))),
        digest=_digest(vault, reach),
    )


@handles(PURGE)
def purge(vault: OpenVault, caller: Caller, request: PurgeRequest) -> Certificate:
    if request.confirm != request.target:
        raise InvalidInput("confirm: give the same name again, to purge it for good.")
    workspace = vault.store.workspace_id(request.workspace)
    with vault.ledger.writing("purge", request.workspace, request.idempotency_key) as write:
        if not write.is_repeat:
            reach = reach_of(vault, request.workspace, request.target)
            if request.plan not in (None, _digest(vault, reach)):
                raise InvalidInput(
                    "Nothing was forgotten: the plan has changed since it was shown. Look again."
                )
            if held := _held(vault, reach):
                raise Forbidden(
                    f"A legal hold on {', '.join(held)} blocks this. `memvault hold --release` lifts it."
                )
            with memory_writer(vault, write, workspace, Priority.SESSION) as writer:
                carry_out(writer, caller, reach)
        (entry,) = vault.ledger.written_with(Purge, write)
    return clean_up_now(vault, entry)


def carry_out(writer: MemoryWriter, caller: Caller, reach: Reach) -> None:
    dependants = (_orphaned_rulings, _orphaned_folders, _summaries, _actions)
    subjects = sorted(
        (*reach.subjects, *(each for found_by in dependants for each in found_by(writer, reach)))
    )
    erase(
        writer,
        new_id(IdKind.PURGE),
        Purge(
            target=reach.target,
            subjects=tuple(subjects),
            bars=tuple(sorted(reach.bars)),
            words=reach.words,
            remaining=tuple(sorted(reach.remaining)),
            decided_by=caller.name,
        ),
    )
    for snapshot, stand_in in reach.stand_ins:
        record_stand_in(writer, snapshot, stand_in)
    for memory_id, rest in reach.rests.items():
        record_rest(writer, memory_id, rest, caller.name)
    for claim_id, claim in reach.reissued.items():
        record_rest(
            writer, claim_id, claim.but(conditions=after(claim.conditions, Event.DOUBTED)), caller.name
        )


def _digest(vault: OpenVault, reach: Reach) -> str:
    return vault.store.id_for(IdKind.PURGE, *sorted(reach.subjects)).partition("_")[2]


def _remaining(vault: OpenVault, reach: Reach) -> Iterator[str]:
    names = workspace_names(vault)
    for source in filter(None, (vault.ledger.latest(Source, each) for each in reach.remaining)):
        is_here, label = source.workspace == reach.copies.workspace, source.record.label
        yield label if is_here else f"{label} (workspace {names[source.workspace or '']})"


def _held(vault: OpenVault, reach: Reach) -> tuple[str, ...]:
    return tuple(source.record.label for source in reach.touched.values() if source.record.on_hold)


def _summaries(writer: MemoryWriter, reach: Reach) -> set[str]:
    """Any version that was written from something purged, or from an expired event that may have held it."""
    store = writer.vault.store
    events = (each for source in reach.touched for each in store.ledger.subjects_under(SessionEvent, source))
    purged = reach.subjects | reach.touched.keys() | set(filter(store.keyring.was_destroyed, events))
    versions = store.ledger.follow([Summary], writer.workspace)
    return {entry.subject for entry in versions if not purged.isdisjoint(entry.record.inputs)}


def _actions(writer: MemoryWriter, reach: Reach) -> set[str]:
    actions = writer.vault.ledger.current(Action, writer.workspace)
    return {entry.subject for entry in actions if not reach.memories.isdisjoint(entry.record.memories)}


def _orphaned_folders(writer: MemoryWriter, reach: Reach) -> set[str]:
    """A folder's name goes with the last file that lay in it."""
    ledger = writer.vault.ledger

    def folders_of(sources: Iterable[Entry[Source]]) -> set[str]:
        return {folder for e in sources if e.record.file for folder in folders_above(e.record.file.path)}

    lost = folders_of(version for source in reach.sources for version in ledger.history(Source, source))
    if not lost:
        return set()
    lost -= folders_of(e for e in ledger.current(Source, writer.workspace) if e.subject not in reach.sources)
    return {entry.subject for entry in ledger.current(Folder, writer.workspace) if entry.record.path in lost}


def _orphaned_rulings(writer: MemoryWriter, reach: Reach) -> Iterator[str]:
    """A ruling spells out a name, and must not outlive the last claim that used it."""
    vault = writer.vault
    rulings = [
        entry
        for entry in vault.ledger.current(Ruling, writer.workspace)
        if entry.record.kind is not RulingKind.UPDATE
    ]
    if not rulings:
        return
    purged = (version for memory_id in reach.memories for version in versions_of(vault, memory_id))
    staying = (
        e.record for e in vault.ledger.current(Claim, writer.workspace) if e.subject not in reach.memories
    )
    lost, kept = (
        {plain_name(name) for c in claims if isinstance(c, Claim) for name in names_in(c)}
        for claims in (purged, staying)
    )
    for entry in rulings:
        if not (lost - kept).isdisjoint(map(plain_name, (entry.record.name, entry.record.target))):
            yield entry.subject
