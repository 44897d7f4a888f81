from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

from memvault.client.library.connection import Connection, Time
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.query import Query
from memvault.protocol.remembering import CORRECT, DERIVE, REMEMBER, RETRACT, WriteReply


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
