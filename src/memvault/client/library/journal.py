import datetime
from pathlib import Path

from memvault.app.journal.zones import machine_zone
from memvault.client.discovery import survey
from memvault.client.library.connection import Connection, PathLike
from memvault.domain.classification import Sensitivity
from memvault.domain.job import JobKind
from memvault.domain.journal import Span
from memvault.protocol.journal import DISCOVER, INJECT, JOURNAL, DiscoverReply, JournalReply
from memvault.protocol.remembering import WriteReply
from memvault.protocol.upkeep import RUN_JOBS

SUMMARY_SECONDS_MAX = 60


class Journal(Connection):
    def journal(
        self,
        span: Span | str = Span.DAY,
        *,
        date: datetime.date | str | None = None,
        zone: str | None = None,
        limit: int | None = None,
        wait: bool = False,
    ) -> JournalReply:
        """The day, week or month around `date`. With `wait`, the owner runs a pending summary's job first."""
        fields = {"span": span, "date": date, "zone": zone or machine_zone(), "limit": limit}
        reply = self._call(JOURNAL, **fields)
        if not (wait and reply.summary_pending):
            return reply
        self._call(
            RUN_JOBS, workspace=self.workspace, kinds=(JobKind.SUMMARISE,), seconds=SUMMARY_SECONDS_MAX
        )
        return self._call(JOURNAL, **fields)

    def discover(self, checkout: PathLike) -> DiscoverReply:
        """Note a checkout's stack, layout and conventions, unless this workspace has such a note."""
        return self._call(DISCOVER, **survey(Path(checkout))._asdict())

    def inject(
        self,
        text: str,
        *,
        meeting: bool = False,
        sensitivity: Sensitivity | str | None = None,
        idempotency_key: str | None = None,
    ) -> WriteReply:
        """File a thought or a meeting note, a long one by topic. It can be recalled once this returns."""
        return self._call(
            INJECT, text=text, meeting=meeting, sensitivity=sensitivity, idempotency_key=idempotency_key
        )
