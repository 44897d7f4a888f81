from collections.abc import Sequence

from memvault.client.connection import Connection, Time
from memvault.core.memory.api import HISTORY, INSPECT, OPEN, HistoryReply, InspectReply, OpenReply
from memvault.core.recall.api import ASK, QUERY, RECALL, REPLAY, Angle, Answer, RecallReply, ReplayReply
from memvault.domain.freshness import Use
from memvault.domain.query import Effort, Engine, Query, Receipt
from memvault.features.proofs.api import PROVE, Proof


class Recalling(Connection):
    def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        effort: Effort | str = Effort.FAST,
        as_of: Time | None = None,
        known_at: Time | None = None,
        use: Use | str | None = None,
        type: str | None = None,
        half_life_days: float | None = None,
        budget_tokens: int | None = None,
        explain: bool = False,
        include_shared: bool | None = None,
        engines: Sequence[Engine | str] | None = None,
        working_set_id: str | None = None,
        episode: str | None = None,
        usefulness: bool = True,
    ) -> RecallReply:
        """Find the memories that bear on `query`, each with its citations."""
        return self._call(
            RECALL,
            query=query,
            limit=limit,
            effort=effort,
            as_of=as_of,
            known_at=known_at,
            use=use,
            type=type,
            half_life_days=half_life_days,
            budget_tokens=budget_tokens,
            explain=explain,
            include_shared=self.in_project if include_shared is None else include_shared,
            engines=engines,
            working_set_id=working_set_id,
            episode=episode,
            usefulness=usefulness,
        )

    def ask(
        self,
        question: str,
        *,
        angle: Angle | str = Angle.ANSWER,
        use: Use | str | None = None,
        as_of: Time | None = None,
        known_at: Time | None = None,
        include_shared: bool | None = None,
    ) -> Answer:
        """Answer in cited sentences; or, from another angle, reflect on a topic."""
        shared = self.in_project if include_shared is None else include_shared
        return self._call(
            ASK,
            question=question,
            angle=angle,
            use=use,
            as_of=as_of,
            known_at=known_at,
            include_shared=shared,
        )

    def prove(
        self,
        question: str,
        *,
        snapshots: bool = True,
        as_of: Time | None = None,
        known_at: Time | None = None,
    ) -> Proof:
        """Answer, with all that the answer rests on. `memvault.check_proof` checks its JSON offline."""
        return self._call(
            PROVE,
            question=question,
            snapshots=snapshots,
            as_of=as_of,
            known_at=known_at,
            include_shared=self.in_project,
        )

    def query(
        self, query: Query, *, use: Use | str | None = None, explain: bool = False, episode: str | None = None
    ) -> RecallReply:
        """Run a composed query."""
        return self._call(QUERY, query=query, use=use, explain=explain, episode=episode)

    def replay(self, receipt_or_id: Receipt | str) -> ReplayReply:
        """Run a receipt again, or the query of a derived claim, and say whether the answer is the same."""
        field = "id" if isinstance(receipt_or_id, str) else "receipt"
        return self._call(REPLAY, workspace=self.workspace, **{field: receipt_or_id})

    def history(
        self,
        id: str | None = None,
        *,
        subject: str | None = None,
        key: str | None = None,
        known_at: Time | None = None,
    ) -> HistoryReply:
        """Every value that a subject has had, or the one that a memory is about."""
        return self._call(HISTORY, id=id, subject=subject, key=key, known_at=known_at)

    def inspect(self, id: str) -> InspectReply:
        """One memory, its earlier versions and its attestations."""
        return self._call(INSPECT, id=id)

    def open_citation(self, id: str, *, around: int = 2) -> OpenReply:
        """A memory's citation in its place: the passages before and after it."""
        return self._call(OPEN, id=id, around=around)
