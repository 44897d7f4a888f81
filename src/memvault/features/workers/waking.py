"""The server's side of the broker: while jobs are due and workers idle, it sends each a message."""

import logging
from collections import Counter

from memvault.core.sources.reading_desk import desk_of
from memvault.core.vault.roster import roster_of
from memvault.core.vault.vault import OpenVault
from memvault.domain.job import Lane
from memvault.features.workers.broker import WAKE_TASK, open_broker
from memvault.features.workers.serving import FOR_WORKERS

LOOK_SECONDS = 0.2
ANSWER_SECONDS = 0.5

logger = logging.getLogger(__name__)


class Waker:
    """A chore. It works from the job table alone, so it makes good whatever Redis has lost."""

    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault
        self._celery = open_broker(vault.settings.workers)
        self._was_reached = True

    def __call__(self) -> float:
        roster = roster_of(self._vault)
        calls = roster.call(self._vault.store.jobs.due_kinds(FOR_WORKERS)) if roster.members() else []
        calls += [Lane.READING] * desk_of(self._vault).untaken()
        if not calls:
            return LOOK_SECONDS
        try:
            self._send(Counter(calls))
        except Exception as error:  # Celery, Kombu and Redis each have their own family.
            if self._was_reached:
                logger.warning("Redis cannot be used (%s). The server runs the jobs.", type(error).__name__)
            self._was_reached = False
        else:
            self._was_reached = True
        return ANSWER_SECONDS

    def _send(self, messages: Counter[Lane]) -> None:
        with self._celery.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            for lane, count in messages.items():
                self._celery.amqp.queues[lane.value](connection).purge()  # Untaken calls must not pile up.
                for _ in range(count):
                    self._celery.send_task(WAKE_TASK, (lane.value,), queue=lane.value, connection=connection)
