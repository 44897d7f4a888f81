"""The library's methods for writing memory, reviewing it and ruling on its names."""

from datetime import date, datetime, timedelta

from memvault.client.connection import Connection, Time
from memvault.client.methods import Adapter, Method
from memvault.core.memory import api
from memvault.core.memory.api import DecideReply, ReviewVerdict, RulingView
from memvault.core.recall.api import DERIVE
from memvault.domain.names import RulingState


def _as_written(_: Connection, time: Time | None) -> str | None:
    return time.isoformat() if isinstance(time, date) else time


def _own_offset(_: Connection, minutes: int | None) -> int:
    """Words such as `yesterday` mean the caller's yesterday, not the server's."""
    offset = datetime.now().astimezone().utcoffset() or timedelta()
    return offset // timedelta(minutes=1) if minutes is None else minutes


_DATED: dict[str, Adapter] = {
    "valid_from": _as_written,
    "valid_to": _as_written,
    "utc_offset_minutes": _own_offset,
}


class MemoryMethods(Connection):
    """The part of `Vault` that writes, reads and curates single memories."""

    remember = Method(api.REMEMBER, "text", "It can be recalled once this returns.", **_DATED)
    correct = Method(api.CORRECT, "id", "That holds from `valid_from`, or else from its own start.", **_DATED)
    retract = Method(api.RETRACT, "id", "It never was true, so what it had superseded stands again.")
    derive = Method(DERIVE, "query text", "It is marked when any of the results changes.")
    history = Method(api.HISTORY, "id")
    inspect = Method(api.INSPECT, "id")
    open_citation = Method(api.OPEN, "id")
    review = Method(api.REVIEW, "queue")
    reconcile = Method(api.RECONCILE, "subject key")
    census = Method(api.CENSUS)
    audit = Method(api.AUDIT)
    alias = Method(api.ALIAS, "name target")
    cardinality = Method(api.DECLARE_CARDINALITY, "key cardinality")
    list_types = Method(api.TYPES)
    stage_type = Method(api.STAGE_TYPE, "type stage")

    def approve(self, *ids: str) -> DecideReply:
        """Each id is an item's, a group's, or the name of a queue. What changed since `review` is refused."""
        return self.call(api.DECIDE, verdict=ReviewVerdict.APPROVE, ids=ids)

    def reject(self, *ids: str) -> DecideReply:
        """Each id is an item's, a group's, or the name of a queue. What changed since `review` is refused."""
        return self.call(api.DECIDE, verdict=ReviewVerdict.REJECT, ids=ids)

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
        return self.call(
            api.DECIDE,
            verdict=ReviewVerdict.EDIT,
            ids=ids,
            text=text,
            subject=subject,
            key=key,
            value=value,
            type=type,
        )

    def ratify(self, id: str, *, name: str | None = None) -> RulingView:
        """Put a proposal into effect. For a split, `name` is the new subject's."""
        return self.call(api.RULE, id=id, state=RulingState.RATIFIED, name=name)

    def dismiss(self, id: str) -> RulingView:
        """Stop a proposal from being made again."""
        return self.call(api.RULE, id=id, state=RulingState.DISMISSED)

    def revert(self, id: str) -> RulingView:
        """Undo a ratification or a dismissal."""
        return self.call(api.RULE, id=id, state=RulingState.REVERTED)

    def confirm_replacement(self, id: str, *, by: str | None = None) -> RulingView:
        """End a memory that a later one has likely replaced, or that `by` replaces."""
        return self.call(api.RULE_ON_REPLACEMENT, id=id, confirmed=True, by=by)

    def undo_replacement(self, id: str) -> RulingView:
        """Let a memory stand again, beside the one that was taken to replace it."""
        return self.call(api.RULE_ON_REPLACEMENT, id=id, confirmed=False)
