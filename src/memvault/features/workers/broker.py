"""Celery on Redis, as both ends set it up. A message only wakes a worker, so losing one loses nothing."""

from typing import TYPE_CHECKING

from memvault.core.vault.settings import WorkerSettings, read_secret
from memvault.domain.job import HOLD_MAX
from memvault.errors import Unavailable

if TYPE_CHECKING:
    from celery import Celery

WAKE_TASK = "memvault.wake"
AWAKE_SECONDS_MAX = 60
"""A worker takes no further job on one message after this long."""
VISIBILITY_SECONDS = int(2 * HOLD_MAX.total_seconds())
"""Redis delivers a message again if it is unacknowledged for this long, even while its task still runs."""
SOCKET_SECONDS_MAX = 5


def open_broker(settings: WorkerSettings) -> "Celery":
    """Contacts nothing."""
    try:
        from celery import Celery
    except ImportError:
        raise Unavailable("Workers need Celery. Install `memvault[stack]`.") from None

    file = settings.broker_password_file
    password = file and read_secret(file, "workers.broker_password_file").get_secret_value()
    celery = Celery("memvault", set_as_current=False)
    celery.conf.update(
        broker_url=settings.broker_url,
        broker_password=password,
        broker_transport_options={
            "visibility_timeout": VISIBILITY_SECONDS,
            "socket_connect_timeout": SOCKET_SECONDS_MAX,
            "socket_timeout": SOCKET_SECONDS_MAX,
        },
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        accept_content=["json"],
        task_serializer="json",
        task_ignore_result=True,
        task_acks_late=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
    )
    return celery
