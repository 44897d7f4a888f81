"""The backup commands that keep running: the server's schedule, and the client's daily pull."""

import logging
import signal
import threading
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path

from prometheus_client import Counter

from memvault import Vault
from memvault.app.backup_schedule import BackupSchedule, Round
from memvault.domain.clock import system_clock
from memvault.domain.errors import MemvaultError
from memvault.protocol.logs import configure_logging
from memvault.protocol.monitoring import new_registry, serving_probes
from memvault.store.backups.folder import BackupFiles

PULL_EVERY = timedelta(days=1)
PULL_LOOK_SECONDS = 900

logger = logging.getLogger(__name__)


def keep_schedule(schedule: BackupSchedule, host: str, port: int | None) -> None:
    stop, registry = _as_a_service(), new_registry()
    rounds = Counter(
        "memvault_backup_rounds", "Rounds of the backup schedule.", ("outcome",), registry=registry
    )
    done, failed = rounds.labels("done"), rounds.labels("failed")

    def report(outcome: Round) -> None:
        (failed if outcome.failure else done).inc()
        if outcome.failure:
            logger.error("The backup failed, and is tried again. %s", outcome.failure)
        if outcome.backup:
            logger.info("Made the backup %s, and pruned %d.", outcome.backup, outcome.pruned)
        if outcome.proved:
            logger.info("The newest backup restores and verifies.")

    with nullcontext() if port is None else serving_probes(host, port, registry, lambda: schedule.has_vault):
        schedule.run(stop, report)


def keep_pulling(directory: Path) -> None:
    """It goes by the newest backup's age, so a laptop that slept catches up soon after it wakes."""
    stop = _as_a_service()
    while not stop.is_set():
        now = system_clock()
        newest_at = BackupFiles(directory).newest_at(now + PULL_EVERY)  # The server's clock may be ahead.
        if newest_at is None or now - newest_at >= PULL_EVERY:
            _pull(directory)
        stop.wait(PULL_LOOK_SECONDS)


def _pull(directory: Path) -> None:
    try:
        with Vault() as vault:
            pulled = vault.pull_backup(directory)
    except MemvaultError as error:
        logger.error("The pull failed, and is tried again. %s", error)
        return
    logger.info("Pulled the backup %s.", pulled.id)
    for notice in pulled.notices:
        logger.warning("%s", notice)


def _as_a_service() -> threading.Event:
    """The event is set by SIGTERM, so that the round under way is finished first."""
    configure_logging(logging.INFO)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    return stop
