"""Having a worker read a staged document, so that its parser runs far from the vault and its key.

The upload waits for the reading, since the import plan needs it. So this is no job, and has no row.
"""

import logging
import secrets
import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memvault.core.vault.api import Failure, Lease
from memvault.core.vault.roster import REST, roster_of
from memvault.core.vault.settings import WorkerSettings
from memvault.core.vault.state import per_vault
from memvault.core.vault.tasks import Models, ReadTask, WrongResult
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import models_of
from memvault.domain.clock import Clock
from memvault.domain.reading import Format, Reading
from memvault.errors import Unreadable

DOCUMENTS = (Format.PDF, Format.DOCX)
"""A note is read in less time than it would take to send."""
LINGER_SECONDS = 1
"""A worker waits this long for the next document, so that an import has to wake it only once."""
LOOK_SECONDS = 0.1

logger = logging.getLogger(__name__)


@dataclass
class _Errand:
    """One document that waits for a worker."""

    task: ReadTask
    awaited_until: datetime
    given_up_at: datetime
    """However often it is renewed."""
    token_id: str | None = None
    outcome: str | Failure | None = None
    lease: str = field(default_factory=lambda: secrets.token_hex(8))


class ReadingDesk:
    """Where uploads leave documents, and workers collect them."""

    def __init__(self, settings: WorkerSettings, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._changed = threading.Condition()
        self._errands: dict[str, _Errand] = {}
        self._rests_until = clock()

    def delegate(self, task: ReadTask, models: Models) -> Reading | None:
        """`None` if the caller has to read it. Raises `Unreadable` if the file is at fault."""
        if self._clock() < self._rests_until:
            return None
        try:
            result = task.received(self._wait_for_result(task), models).outcome
        except WrongResult as miss:
            logger.warning("The server reads documents itself for a while: %s.", miss)
            self._rests_until = self._clock() + REST  # Or each file of an import would wait in vain.
            return None
        if isinstance(result, str):
            raise Unreadable(result)
        return result

    def untaken(self) -> int:
        with self._changed:
            return sum(errand.token_id is None for errand in self._errands.values())

    def lease(self, token_id: str) -> Lease | None:
        with self._changed:
            if not self._changed.wait_for(self.untaken, LINGER_SECONDS):
                return None
            errand = next(each for each in self._errands.values() if each.token_id is None)
            errand.token_id = token_id
            self.renew(errand.lease, token_id)
        return Lease(id=errand.lease, purpose=errand.task.purpose, task=errand.task.model_dump_json())

    def renew(self, lease: str, token_id: str) -> None:
        with self._changed:
            if errand := self._held(lease, token_id):
                errand.awaited_until = min(self._clock() + self._settings.lease, errand.given_up_at)

    def hand_in(self, lease: str, token_id: str, outcome: str | Failure) -> bool:
        """Whether an upload was still waiting for it."""
        with self._changed:
            if errand := self._held(lease, token_id):
                errand.outcome = outcome
                self._changed.notify_all()
            return errand is not None

    def _held(self, lease: str, token_id: str) -> _Errand | None:
        errand = self._errands.get(lease)
        return errand if errand and errand.token_id == token_id and errand.outcome is None else None

    def _wait_for_result(self, task: ReadTask) -> str:
        now, allowed = self._clock(), timedelta(seconds=task.limits.parse_seconds) + self._settings.lease
        errand = _Errand(task, awaited_until=now + self._settings.beat, given_up_at=now + allowed)
        with self._changed:
            self._errands[errand.lease] = errand
            self._changed.notify_all()
            while errand.outcome is None and self._clock() < errand.awaited_until:
                self._changed.wait(LOOK_SECONDS)
            del self._errands[errand.lease]
        if not isinstance(errand.outcome, str):
            raise WrongResult(
                errand.outcome.cause.rstrip(".") if errand.outcome else "no worker answered in time"
            )
        return errand.outcome


@per_vault
def desk_of(vault: OpenVault) -> ReadingDesk:
    return ReadingDesk(vault.settings.workers, vault.steady_clock)


def read_file(vault: OpenVault, content: bytes, file_format: Format) -> Reading:
    """As `Sandbox.read`, by a worker where one will."""
    if file_format in DOCUMENTS and any(member.suited_to for member in roster_of(vault).members()):
        task = ReadTask(content=content, format=file_format, limits=vault.settings.limits)
        if reading := desk_of(vault).delegate(task, models_of(vault, task)):
            return reading
    return vault.sandbox.read(content, file_format)
