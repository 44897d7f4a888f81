"""Episodes and what is learned from them. Only the memories that an episode was served gain or lose.

`consolidate` then promotes those that keep helping, and folds duplicates.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator

from memvault.core.memory.views import Viewer, open_viewer
from memvault.core.recall.usefulness import (
    find_episode,
    is_callers,
    record_usefulness,
    require_open,
    served_in,
    usefulness_of,
)
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace, shared_with
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry, IdKind
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.outcomes import Episode, EpisodeOutcome, Fold, Usefulness, likeness
from memvault.errors import InvalidInput
from memvault.features.outcomes.api import (
    CONSOLIDATE,
    LIST_EPISODES,
    OPEN_EPISODE,
    REPORT_OUTCOME,
    SHOW_EPISODE,
    ConsolidateReply,
    ConsolidateRequest,
    EpisodeReply,
    EpisodeRequest,
    EpisodesReply,
    EpisodesRequest,
    EpisodeView,
    OpenEpisodeRequest,
    ReportRequest,
    ServedMemory,
)
from memvault.store.ledger import Ledger, Write
from memvault.text.secrets.finding import mask_secrets

Group = list[Entry[Memory]]


@handles(OPEN_EPISODE)
def open_episode(vault: OpenVault, caller: Caller, request: OpenEpisodeRequest) -> EpisodeView:
    episode_id = vault.store.id_for(IdKind.EPISODE, caller.id, request.workspace, request.idempotency_key)
    with vault.ledger.writing("episode", episode_id) as write:
        if not write.is_repeat:
            episode = Episode(task=mask_secrets(request.task), opened_by=caller.name, opened_at=write.now)
            workspace = ensure_workspace(vault, write, request.workspace)
            write.append(episode_id, episode, workspace=workspace, parent=caller.id)
    return _view(find_episode(vault, caller, request.workspace, episode_id))


@handles(REPORT_OUTCOME)
def report_outcome(vault: OpenVault, caller: Caller, request: ReportRequest) -> EpisodeReply:
    caller.contract.require(Right.READ)
    seen = _CallersView(vault, caller, request.workspace)
    with vault.ledger.writing("outcome", request.episode, request.idempotency_key) as write:
        entry = find_episode(vault, caller, request.workspace, request.episode)
        if not write.is_repeat:
            require_open(entry)
            credited = seen.writable(_chosen(vault, entry, request.used))
            for memory in credited:
                _credit(vault, write, memory, request.outcome)
            reported = entry.record.but(
                outcome=request.outcome,
                served=served_in(vault, entry),
                credited=tuple(memory.subject for memory in credited),
            )
            entry = write.revise(entry, reported)
    vault.store.episodes.clear(entry.subject)
    return _reply(seen, entry)


@handles(SHOW_EPISODE)
def show_episode(vault: OpenVault, caller: Caller, request: EpisodeRequest) -> EpisodeReply:
    entry = find_episode(vault, caller, request.workspace, request.episode)
    return _reply(_CallersView(vault, caller, request.workspace), entry)


@handles(LIST_EPISODES)
def list_episodes(vault: OpenVault, caller: Caller, request: EpisodesRequest) -> EpisodesReply:
    entries = vault.ledger.current(Episode, vault.store.workspace_id(request.workspace))
    own = (entry for entry in entries if is_callers(entry, caller))
    newest = sorted(own, key=lambda entry: entry.record.opened_at, reverse=True)
    return EpisodesReply(episodes=tuple(map(_view, newest[request.offset :][: request.limit])))


class _CallersView:
    """What the caller may see today, wherever an episode can recall from. Make it outside a write."""

    def __init__(self, vault: OpenVault, caller: Caller, workspace: str) -> None:
        self.vault = vault
        self.caller = caller
        names = dict.fromkeys((workspace, *shared_with(vault, caller.contract)))
        self.viewers = {name: open_viewer(vault, caller.contract, name) for name in names}

    def visible(self, memory_ids: Iterable[str]) -> list[tuple[str, Entry[Memory]]]:
        """Each after the name of its workspace."""
        found = ((name, viewer.find(each)) for each in memory_ids for name, viewer in self.viewers.items())
        return [(name, entry) for name, entry in found if entry]

    def writable(self, memory_ids: Iterable[str]) -> list[Entry[Memory]]:
        """Leave to read a shared workspace is no leave to reorder it for everyone."""
        return [entry for name, entry in self.visible(memory_ids) if self.caller.contract.names(name)]


def _chosen(vault: OpenVault, episode: Entry[Episode], used: Collection[str] | None) -> list[str]:
    servings = vault.store.episodes.of(episode.subject)
    if unserved := set(used or ()).difference(serving.memory for serving in servings):
        raise InvalidInput(f"used: this episode was not served {', '.join(sorted(unserved))}.")
    chosen = (each.memory for each in servings if used is None or each.memory in used or each.result in used)
    return list(dict.fromkeys(chosen))


def _credit(vault: OpenVault, write: Write, memory: Entry[Memory], outcome: EpisodeOutcome) -> None:
    usefulness = (usefulness_of(vault.ledger, memory.subject) or Usefulness()).after(outcome)
    record_usefulness(write, memory.subject, memory.workspace, usefulness)


def _reply(seen: _CallersView, episode: Entry[Episode]) -> EpisodeReply:
    vault, record = seen.vault, episode.record
    visible = seen.visible(served_in(vault, episode))
    served = tuple(
        ServedMemory(
            **dict(seen.viewers[name].view(entry)),
            usefulness=usefulness_of(vault.ledger, entry.subject),
            credited=entry.subject in record.credited,
        )
        for name, entry in visible
    )
    notices = []
    if record.outcome and not served:
        notices.append("No memory gained or lost: only a recall that names the episode counts.")
    if read_only := sum(not seen.caller.contract.names(name) for name, _ in visible):
        notices.append(f"{read_only} of them cannot gain or lose: this token only reads their workspace.")
    return EpisodeReply(**dict(_view(episode)), served=served, notices=tuple(notices))


def _view(entry: Entry[Episode]) -> EpisodeView:
    return EpisodeView(id=entry.subject, **entry.record.model_dump(exclude={"served", "credited"}))


@handles(CONSOLIDATE)
def consolidate(vault: OpenVault, caller: Caller, request: ConsolidateRequest) -> ConsolidateReply:
    """It needs no idempotency key: a second delivery finds nothing left to do."""
    viewer = open_viewer(vault, caller.contract, request.workspace)
    workspace = vault.store.workspace_id(request.workspace)
    groups, rising = list(_unfolded(viewer, workspace)), list(_unpromoted(viewer, workspace))
    reply = ConsolidateReply(
        folded=tuple(tuple(map(viewer.view, group)) for group in groups),
        promoted=tuple(map(viewer.view, rising)),
    )
    if not request.dry_run:
        with vault.ledger.writing("consolidate", workspace, str(viewer.position), caller.id) as write:
            if not write.is_repeat:
                _fold(vault.ledger, write, [entry for group in groups for entry in group])
                _promote(vault.ledger, write, rising)
    return reply


def _unfolded(viewer: Viewer, workspace: str) -> Iterator[Group]:
    allowed = viewer.gate.allow(viewer.position, viewer.clock)
    alike: defaultdict[Hashable, list[str]] = defaultdict(list)
    for entry in viewer.ledger.current(Memory, workspace, viewer.position):
        if allowed.holds(entry.position):
            alike[likeness(entry.record)].append(entry.subject)
    for ids in alike.values():
        if len(ids) > 1 and not all(viewer.ledger.latest(Fold, each) for each in ids):
            yield [entry for entry in map(viewer.find, ids) if entry]


def _unpromoted(viewer: Viewer, workspace: str) -> Iterator[Entry[Memory]]:
    allowed = viewer.gate.allow(viewer.position, viewer.clock)
    for known in viewer.ledger.current(Usefulness, workspace, viewer.position):
        entry = (
            viewer.find(known.subject) if known.record.keeps_helping and not known.record.promoted else None
        )
        if entry and allowed.holds(entry.position) and viewer.status(entry) is Freshness.FRESH:
            yield entry


def _fold(ledger: Ledger, write: Write, passages: Group) -> None:
    for entry in passages:  # One may have been purged meanwhile.
        if ledger.latest(Memory, entry.subject) and not ledger.latest(Fold, entry.subject):
            write.append(entry.subject, Fold(), workspace=entry.workspace)


def _promote(ledger: Ledger, write: Write, memories: Group) -> None:
    for entry in memories:  # An outcome may have been reported meanwhile.
        if (known := ledger.latest(Usefulness, entry.subject)) and known.record.keeps_helping:
            record_usefulness(write, entry.subject, entry.workspace, known.record.but(promoted=True))
