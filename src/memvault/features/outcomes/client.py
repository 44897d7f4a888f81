from collections.abc import Sequence

from memvault.client.connection import Connection
from memvault.domain.outcomes import EpisodeOutcome
from memvault.features.outcomes.api import (
    CONSOLIDATE,
    DREAM,
    LIST_EPISODES,
    OPEN_EPISODE,
    REPORT_OUTCOME,
    SHOW_EPISODE,
    SUMMARIZE,
    ConsolidateReply,
    EpisodeReply,
    EpisodesReply,
    EpisodeView,
    InferredReply,
)


class Outcomes(Connection):
    def open_episode(self, task: str) -> EpisodeView:
        """Start an attempt at a task. Give its id to `recall`, and then to `report_outcome`."""
        return self._call(OPEN_EPISODE, task=task)

    def report_outcome(
        self, episode: str, outcome: EpisodeOutcome | str, *, used: Sequence[str] | None = None
    ) -> EpisodeReply:
        """End an episode. The memories served in it gain or lose usefulness; with `used`, only those."""
        return self._call(REPORT_OUTCOME, episode=episode, outcome=outcome, used=used)

    def show_episode(self, episode: str) -> EpisodeReply:
        """One episode, and the memories served in it."""
        return self._call(SHOW_EPISODE, episode=episode)

    def list_episodes(self, *, limit: int = 20, offset: int = 0) -> EpisodesReply:
        """The newest first. A token sees only those that it opened."""
        return self._call(LIST_EPISODES, limit=limit, offset=offset)

    def consolidate(self, *, dry_run: bool = False) -> ConsolidateReply:
        """Fold duplicate passages, and promote the memories that keep helping."""
        return self._call(CONSOLIDATE, dry_run=dry_run)

    def summarize(self, topic: str) -> InferredReply:
        """Have the provider propose claims that sum up a topic. They go through admission."""
        return self._call(SUMMARIZE, topic=topic)

    def dream(self) -> InferredReply:
        """Have the provider propose links between useful and recent memories. They go through admission."""
        return self._call(DREAM)
