"""What recall keeps for reported outcomes: how useful each memory has been, and what an episode was served.

An episode is one attempt at a task. Its outcome moves the scores of the memories that were served in it.
"""

from collections.abc import Sequence

from memvault.core.recall.api import Result
from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import NEVER
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.outcomes import Episode, Usefulness
from memvault.errors import InvalidInput, NotFound
from memvault.store.ledger import Ledger, Write
from memvault.store.logs import Serving

SERVED_MAX = 1_000


def usefulness_of(ledger: Ledger, memory_id: str, position: int = NEVER) -> Usefulness | None:
    entry = ledger.latest(Usefulness, memory_id, position)
    return entry.record if entry else None


def record_usefulness(write: Write, memory_id: str, workspace: str | None, usefulness: Usefulness) -> None:
    """A promoted one has its workspace for a parent, so that a brief finds it without reading the rest."""
    write.append(
        memory_id, usefulness, workspace=workspace, parent=workspace if usefulness.promoted else None
    )


def promoted(vault: OpenVault, workspace: str) -> list[str]:
    """The most useful first."""
    return _most_useful_first(list(vault.ledger.children(Usefulness, workspace)))


def helpful(vault: OpenVault, workspace: str) -> list[str]:
    """The most useful first."""
    return _most_useful_first([e for e in vault.ledger.current(Usefulness, workspace) if e.record.score > 0])


def _most_useful_first(entries: list[Entry[Usefulness]]) -> list[str]:
    return [entry.subject for entry in sorted(entries, key=lambda entry: (-entry.record.lift, entry.subject))]


def find_episode(vault: OpenVault, caller: Caller, workspace: str, episode_id: str) -> Entry[Episode]:
    """Another token's looks like one that does not exist."""
    entry = vault.ledger.latest(Episode, episode_id)
    if entry and entry.workspace == vault.store.workspace_id(workspace) and is_callers(entry, caller):
        return entry
    raise NotFound(f"episode: this workspace has no episode {episode_id}. See `memvault episode list`.")


def is_callers(episode: Entry[Episode], caller: Caller) -> bool:
    return caller.contract.is_owner or episode.parent == caller.id


def require_open(episode: Entry[Episode]) -> None:
    if outcome := episode.record.outcome:
        raise InvalidInput(f"episode: {episode.subject} was already reported as a {outcome}. Open another.")


def note_served(vault: OpenVault, episode: Entry[Episode], results: Sequence[Result]) -> None:
    require_open(episode)
    servings = [
        Serving(memory, result.id) for result in results for memory in (result.id, *result.duplicates)
    ]
    if len({*served_in(vault, episode), *(serving.memory for serving in servings)}) > SERVED_MAX:
        raise InvalidInput(
            f"episode: one is served at most {SERVED_MAX:,} memories. Report it, and open another."
        )
    vault.store.episodes.add(episode.subject, servings)


def served_in(vault: OpenVault, episode: Entry[Episode]) -> tuple[str, ...]:
    if episode.record.outcome:
        return episode.record.served
    return tuple(dict.fromkeys(serving.memory for serving in vault.store.episodes.of(episode.subject)))
