"""Planning a purge, and carrying it out once its target has been named twice."""

from collections.abc import Iterator

from memvault.core.forgetting.api import PLAN_PURGE, PURGE, PurgePlan, PurgePlanRequest, PurgeRequest
from memvault.core.forgetting.erasing import clean_up_now, erase
from memvault.core.forgetting.reach import Reach, reach_of
from memvault.core.forgetting.rules import dependant_kinds
from memvault.core.forgetting.stand_ins import record_rest, record_stand_in
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.catalogue import sources_in
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import Caller
from memvault.domain.entry import IdKind, new_id
from memvault.domain.forgetting import Certificate, Purge
from memvault.domain.freshness import Event, after
from memvault.domain.job import Priority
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
        sources=len(reach.sources),
        memories=len(reach.memories),
        snapshots=len(reach.snapshots),
        events=len(reach.events),
        episodes=len(reach.listed.get("episode", ())),
        reissued=len(reach.reissued),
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
    unlisted = (rule for rule in dependant_kinds().values() if not rule.title)
    subjects = reach.subjects.union(*(rule.find(writer.vault, reach.purged) for rule in unlisted))
    erase(
        writer,
        new_id(IdKind.PURGE),
        Purge(
            target=reach.target,
            subjects=tuple(sorted(subjects)),
            bars=tuple(sorted(reach.tombstones)),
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
        doubted = claim.but(conditions=after(claim.conditions, Event.DOUBTED))
        record_rest(writer, claim_id, doubted, caller.name)


def _digest(vault: OpenVault, reach: Reach) -> str:
    return vault.store.id_for(IdKind.PURGE, *sorted(reach.subjects)).partition("_")[2]


def _remaining(vault: OpenVault, reach: Reach) -> Iterator[str]:
    names = workspace_names(vault)
    for source in filter(None, (vault.ledger.latest(Source, each) for each in reach.remaining)):
        is_here, label = source.workspace == reach.copies.workspace, source.record.label
        yield label if is_here else f"{label} (workspace {names[source.workspace or '']})"


def _held(vault: OpenVault, reach: Reach) -> tuple[str, ...]:
    return tuple(source.record.label for source in reach.touched.values() if source.record.on_hold)
