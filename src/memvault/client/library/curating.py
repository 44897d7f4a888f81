from memvault.client.library.connection import Connection
from memvault.domain.names import Cardinality, RulingState
from memvault.protocol import names
from memvault.protocol.review import DECIDE, REVIEW, DecideReply, Queue, ReviewReply, Verdict


class Curating(Connection):
    def review(
        self, queue: Queue | str | None = None, *, group: str | None = None, offset: int = 0, limit: int = 5
    ) -> ReviewReply:
        """What waits for the owner, grouped by cause."""
        return self._call(REVIEW, queue=queue, group=group, offset=offset, limit=limit)

    def approve(self, *ids: str) -> DecideReply:
        """Each id is an item's, a group's, or the name of a queue. What changed since `review` is refused."""
        return self._call(DECIDE, verdict=Verdict.APPROVE, ids=ids)

    def reject(self, *ids: str) -> DecideReply:
        """Each id is an item's, a group's, or the name of a queue. What changed since `review` is refused."""
        return self._call(DECIDE, verdict=Verdict.REJECT, ids=ids)

    def edit(
        self,
        *ids: str,
        text: str | None = None,
        subject: str | None = None,
        key: str | None = None,
        value: str | None = None,
        type: str | None = None,
    ) -> DecideReply:
        """Admit waiting items in the owner's own words."""
        return self._call(
            DECIDE, verdict=Verdict.EDIT, ids=ids, text=text, subject=subject, key=key, value=value, type=type
        )

    def reconcile(self, subject: str, key: str | None = None) -> names.ReconcileReply:
        """Whether a write would reuse live names, and which ones it resembles."""
        return self._call(names.RECONCILE, subject=subject, key=key)

    def census(self) -> names.CensusReply:
        """The live subjects and keys, and their near-duplicates."""
        return self._call(names.CENSUS)

    def audit(self) -> names.AuditReply:
        """Ranked proposals for aliases, cardinalities, splits and updates."""
        return self._call(names.AUDIT)

    def ratify(self, id: str, *, name: str | None = None) -> names.RulingView:
        """Put a proposal into effect. For a split, `name` is the new subject's."""
        return self._call(names.RULE, id=id, state=RulingState.RATIFIED, name=name)

    def dismiss(self, id: str) -> names.RulingView:
        """Stop a proposal from being made again."""
        return self._call(names.RULE, id=id, state=RulingState.DISMISSED)

    def revert(self, id: str) -> names.RulingView:
        """Undo a ratification or a dismissal."""
        return self._call(names.RULE, id=id, state=RulingState.REVERTED)

    def confirm_replacement(self, id: str, *, by: str | None = None) -> names.RulingView:
        """End a memory that a later one has likely replaced, or that `by` replaces."""
        return self._call(names.RULE_ON_REPLACEMENT, id=id, confirmed=True, by=by)

    def undo_replacement(self, id: str) -> names.RulingView:
        """Let a memory stand again, beside the one that was taken to replace it."""
        return self._call(names.RULE_ON_REPLACEMENT, id=id, confirmed=False)

    def alias(self, name: str, target: str, *, of_key: bool = False) -> names.RulingView:
        """Declare that one subject, or key, stands for another."""
        return self._call(names.ALIAS, name=name, target=target, of_key=of_key)

    def cardinality(self, key: str, cardinality: Cardinality | str) -> names.RulingView:
        """Declare whether a key's values supersede each other or coexist."""
        return self._call(names.DECLARE_CARDINALITY, key=key, cardinality=cardinality)
