from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from memvault.client.connection import Connection, Time
from memvault.core.memory import api as names
from memvault.core.memory.api import (
    CORRECT,
    DECIDE,
    DERIVE,
    REMEMBER,
    RETRACT,
    REVIEW,
    DecideReply,
    Queue,
    ReviewReply,
    Verdict,
    WriteReply,
)
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.names import Cardinality, RulingState
from memvault.domain.query import Query


class Remembering(Connection):
    def remember(
        self,
        text: str,
        *,
        subject: str | None = None,
        key: str | None = None,
        value: str | None = None,
        type: str | None = None,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        said_at: Time | None = None,
        cites: str | None = None,
        quote: str | None = None,
        replaces: Sequence[str] = (),
        session: str | None = None,
        as_agent: bool = False,
        reliability: Reliability | str | None = None,
        sensitivity: Sensitivity | str | None = None,
        domain: Domain | str | None = None,
        idempotency_key: str | None = None,
    ) -> WriteReply:
        """Keep a note or, with a subject, key and value, a claim. It can be recalled once this returns."""
        return self._call(
            REMEMBER,
            text=text,
            subject=subject,
            key=key,
            value=value,
            type=type,
            said_at=said_at,
            cites=cites,
            quote=quote,
            replaces=replaces,
            session=session,
            as_agent=as_agent,
            reliability=reliability,
            sensitivity=sensitivity,
            domain=domain,
            idempotency_key=idempotency_key,
            **_dated(valid_from, valid_to),
        )

    def correct(
        self,
        id: str,
        *,
        value: str | None = None,
        text: str | None = None,
        valid_from: Time | None = None,
        valid_to: Time | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> WriteReply:
        """Replace a claim's value or a passage's text: from `valid_from`, or else from its own start."""
        return self._call(
            CORRECT,
            id=id,
            value=value,
            text=text,
            reason=reason,
            idempotency_key=idempotency_key,
            **_dated(valid_from, valid_to),
        )

    def retract(
        self, id: str, *, reason: str | None = None, idempotency_key: str | None = None
    ) -> WriteReply:
        """Say that a memory never was true. What it had superseded stands again."""
        return self._call(RETRACT, id=id, reason=reason, idempotency_key=idempotency_key)

    def derive(
        self,
        query: Query,
        text: str,
        *,
        subject: str,
        key: str,
        value: str,
        type: str | None = None,
        idempotency_key: str | None = None,
    ) -> WriteReply:
        """Keep a claim that rests on a query's results, and is marked when any of them changes."""
        return self._call(
            DERIVE,
            query=query,
            text=text,
            subject=subject,
            key=key,
            value=value,
            type=type,
            idempotency_key=idempotency_key,
        )


def _dated(valid_from: Time | None, valid_to: Time | None) -> dict[str, Any]:
    """Words such as `yesterday` mean the caller's yesterday, not the server's."""
    offset = datetime.now().astimezone().utcoffset() or timedelta()
    ends = {"valid_from": valid_from, "valid_to": valid_to}
    written = {name: end.isoformat() if isinstance(end, date) else end for name, end in ends.items()}
    return {**written, "utc_offset_minutes": offset // timedelta(minutes=1)}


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
