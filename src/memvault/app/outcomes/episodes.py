"""Opening an episode, and reporting how it went. Only what it was served gains or loses."""

from collections.abc import Collection, Iterable

from memvault.app.dispatch import handles
from memvault.app.outcomes.serving import find_episode, is_callers, require_open, served_in
from memvault.app.outcomes.usefulness import record_usefulness, usefulness_of
from memvault.app.vault import OpenVault
from memvault.app.viewing import open_viewer
from memvault.app.workspaces import ensure_workspace, shared_with
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry
from memvault.domain.errors import InvalidInput
from memvault.domain.ids import IdKind
from memvault.domain.memory import Memory
from memvault.domain.outcomes import Episode, EpisodeOutcome, Usefulness
from memvault.domain.secrets import mask_secrets
from memvault.protocol.outcomes import (
    LIST_EPISODES,
    OPEN_EPISODE,
    REPORT_OUTCOME,
    SHOW_EPISODE,
    EpisodeReply,
    EpisodeRequest,
    EpisodesReply,
    EpisodesRequest,
    EpisodeView,
    OpenEpisodeRequest,
    ReportRequest,
    ServedMemory,
)
from memvault.store.ledger import Write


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
    sight = _Sight(vault, caller, request.workspace)
    with vault.ledger.writing("outcome", request.episode, request.idempotency_key) as write:
        entry = find_episode(vault, caller, request.workspace, request.episode)
        if not write.is_repeat:
            require_open(entry)
            credited = sight.writable(_chosen(vault, entry, request.used))
            for memory in credited:
                _credit(vault, write, memory, request.outcome)
            reported = entry.record.but(
                outcome=request.outcome,
                served=served_in(vault, entry),
                credited=tuple(memory.subject for memory in credited),
            )
            entry = write.revise(entry, reported)
    vault.store.episodes.clear(entry.subject)
    return _reply(sight, entry)


@handles(SHOW_EPISODE)
def show_episode(vault: OpenVault, caller: Caller, request: EpisodeRequest) -> EpisodeReply:
    entry = find_episode(vault, caller, request.workspace, request.episode)
    return _reply(_Sight(vault, caller, request.workspace), entry)


@handles(LIST_EPISODES)
def list_episodes(vault: OpenVault, caller: Caller, request: EpisodesRequest) -> EpisodesReply:
    entries = vault.ledger.current(Episode, vault.store.workspace_id(request.workspace))
    own = (entry for entry in entries if is_callers(entry, caller))
    newest = sorted(own, key=lambda entry: entry.record.opened_at, reverse=True)
    return EpisodesReply(episodes=tuple(map(_view, newest[request.offset :][: request.limit])))


class _Sight:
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


def _reply(sight: _Sight, episode: Entry[Episode]) -> EpisodeReply:
    vault, record = sight.vault, episode.record
    visible = sight.visible(served_in(vault, episode))
    served = tuple(
        ServedMemory(
            **dict(sight.viewers[name].view(entry)),
            usefulness=usefulness_of(vault.ledger, entry.subject),
            credited=entry.subject in record.credited,
        )
        for name, entry in visible
    )
    notices = []
    if record.outcome and not served:
        notices.append("No memory gained or lost: only a recall that names the episode counts.")
    if read_only := sum(not sight.caller.contract.names(name) for name, _ in visible):
        notices.append(f"{read_only} of them cannot gain or lose: this token only reads their workspace.")
    return EpisodeReply(**dict(_view(episode)), served=served, notices=tuple(notices))


def _view(entry: Entry[Episode]) -> EpisodeView:
    return EpisodeView(id=entry.subject, **entry.record.model_dump(exclude={"served", "credited"}))
