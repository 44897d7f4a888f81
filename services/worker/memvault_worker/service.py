"""The worker under Celery, which wakes it and stops it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from celery import Celery, signals

from memvault.domain.job import Lane
from memvault.features.workers.broker import WAKE_TASK
from memvault_worker.worker import Worker


def serve(celery: Celery, worker: Worker) -> int:
    """Until SIGTERM or SIGINT. Returns the exit status."""

    @celery.task(name=WAKE_TASK, shared=False)
    def wake(lane: str) -> None:
        worker.work(Lane(lane))

    signals.setup_logging.connect(lambda **_: None, weak=False)  # Or Celery would replace our log format.
    signals.worker_shutting_down.connect(lambda **_: worker.stop(), weak=False)
    controller = celery.Worker(
        queues=[lane.value for lane in Lane],
        pool="threads",  # They share one copy of each model.
        concurrency=len(Lane),
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )

    def reaches_broker() -> bool:
        return controller.consumer.connection is not None  # type: ignore[attr-defined]  # The stubs lack it.

    with _reporting(worker, reaches_broker):
        controller.start()
    return controller.exitcode or 0


@contextmanager
def _reporting(worker: Worker, reaches_broker: Callable[[], bool]) -> Iterator[None]:
    over = threading.Event()

    def keep_reporting() -> None:
        while not over.wait(worker.report(reaches_broker=reaches_broker())):
            pass
        worker.report(reaches_broker=False, leaving=True)

    reporter = threading.Thread(target=keep_reporting, name="reporting")
    reporter.start()
    try:
        yield
    finally:
        over.set()
        reporter.join()
