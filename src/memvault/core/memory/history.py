"""A fact's values over valid time, and one memory's versions over recorded time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from memvault.core.memory.api import (
    HISTORY,
    INSPECT,
    OPEN,
    HistoryReply,
    HistoryRequest,
    InspectReply,
    InspectRequest,
    OpenReply,
    OpenRequest,
)
from memvault.core.memory.catalogue import claims_in
from memvault.core.memory.views import Viewer, find_memory, open_viewer, unknown_memory
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import UNADMITTED_KINDS, Attestation, Claim, RestsOn
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.memory import Memory, wording_of
from memvault.domain.memory_view import MemoryView


@handles(HISTORY)
def history(vault: OpenVault, caller: Caller, request: HistoryRequest) -> HistoryReply:
    viewer = open_viewer(vault, caller.contract, request.workspace, request.known_at)
    if request.id:
        entries = _around(viewer, find_memory(viewer, request.id))
    else:
        subject, key = viewer.vocabulary.slot(request.subject or "", request.key or "")
        known = claims_in(vault, vault.store.workspace_id(request.workspace)).claims
        slots = ((i, viewer.vocabulary.slot(claim.subject, claim.key, i)) for i, claim in known.items())
        entries = [
            entry
            for i, slot in slots
            if slot[0] == subject and key in ("", slot[1]) and (entry := viewer.find(i))
        ]
    views = [
        viewer.view(entry).model_copy(update={"recorded_at": _learned_at(viewer, entry)}) for entry in entries
    ]

    def order(view: MemoryView) -> tuple[tuple[str, str], datetime, datetime]:
        key = view.claim.key if view.claim else ""
        return viewer.vocabulary.slot("", key), view.valid_from, view.recorded_at

    return HistoryReply(memories=tuple(sorted(views, key=order)))


@handles(INSPECT)
def inspect(vault: OpenVault, caller: Caller, request: InspectRequest) -> InspectReply:
    viewer = open_viewer(vault, caller.contract, request.workspace)
    candidate = vault.ledger.latest_any(UNADMITTED_KINDS, request.id)
    entry = viewer.find(request.id)
    if entry:
        versions = _permitted(
            viewer, vault.ledger.history(type(entry.record), entry.subject, viewer.position)
        )
    elif (
        candidate
        and caller.contract.is_owner
        and candidate.workspace == vault.store.workspace_id(request.workspace)
    ):
        entry, versions = candidate.holding(candidate.record.memory), []
    else:
        raise unknown_memory(request.id)
    derivation = entry.record.derivation if isinstance(entry.record, Claim) else None
    # An attestation names tokens, and says whether the claim met a rival, withheld or not.
    attestations = vault.ledger.history(Attestation, entry.subject) if caller.contract.is_owner else ()
    return InspectReply(
        memory=viewer.view(entry),
        versions=tuple(_as_they_were(viewer, versions)),
        admission=candidate.record.state if candidate else None,
        attestations=tuple(each.record for each in attestations),
        public_key=vault.store.signer.public_key,
        derivation=derivation.receipt if derivation and caller.contract.is_owner else None,
        dependants=tuple(
            each for each in vault.ledger.subjects_under(RestsOn, entry.subject) if viewer.find(each)
        ),
    )


@handles(OPEN)
def open_citation(vault: OpenVault, caller: Caller, request: OpenRequest) -> OpenReply:
    viewer = open_viewer(vault, caller.contract, request.workspace)
    entry = find_memory(viewer, request.id)
    evidence, allowed = entry.record.evidence[0], viewer.gate.allow(viewer.position, viewer.clock)
    cited = evidence.passage or entry.subject
    siblings = _permitted(viewer, vault.ledger.children(Memory, evidence.source, viewer.position))
    passages = sorted(
        (e for e in siblings if e.subject == cited or allowed.holds(e.position)), key=_place_in_source
    )
    index = next((i for i, each in enumerate(passages) if each.subject == cited), None)
    shown = [] if index is None else passages[max(0, index - request.around) : index + request.around + 1]
    return OpenReply(memory=viewer.view(entry), passages=tuple(map(viewer.view, shown)))


def _permitted(viewer: Viewer, entries: Iterable[Entry[Memory]]) -> list[Entry[Memory]]:
    return [entry for entry in entries if viewer.gate.permits(entry.position)]


def _as_they_were(viewer: Viewer, versions: Sequence[Entry[Memory]]) -> Iterator[MemoryView]:
    """An agent is not shown a version that differs only by what is withheld from it."""
    earlier = None
    for version in versions:
        time = version.recorded_at
        then = replace(
            viewer, position=viewer.ledger.position_at(time), clock=time, as_of=time, half_life_days=None
        )
        view = then.view(version)
        if view != earlier or viewer.gate.contract.is_owner:
            yield view.model_copy(update={"recorded_at": time})
        earlier = view


def _place_in_source(entry: Entry[Memory]) -> tuple[int, ...]:
    locator = entry.record.evidence[0].locator
    return locator.page or 0, *(locator.lines or (0, 0)), wording_of(entry)


def _around(viewer: Viewer, entry: Entry[Memory]) -> list[Entry[Memory]]:
    """A claim's whole slot; a passage and its corrections."""
    if isinstance(entry.record, Claim):
        return _permitted(viewer, viewer.ledger.children(Claim, entry.parent or "", viewer.position))
    successor = entry.record.withdrawal and viewer.find(entry.record.withdrawal.corrected_by or "")
    return [entry, *(_around(viewer, successor) if successor else ())]


def _learned_at(viewer: Viewer, entry: Entry[Memory]) -> datetime:
    if isinstance(entry.record, Claim):
        return entry.record.learned_at
    return viewer.ledger.history(Memory, entry.subject)[0].recorded_at
