"""A worker for the server at the setting `url`. It needs a worker's token and Redis, and no vault."""

import argparse
import logging
import os
import socket
import sys
from contextlib import closing

from memvault.client.remote import RemoteBackend
from memvault.core.vault.settings import load_settings
from memvault.domain.fields import checked_input
from memvault.errors import InvalidInput, MemvaultError
from memvault.features.workers.broker import open_broker
from memvault.transport.logs import configure_logging
from memvault.transport.monitoring import new_registry, serving_probes
from memvault_worker.worker import Worker

REPLY_SECONDS_MAX = 60


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m memvault_worker", description=__doc__)
    parser.add_argument("--host", default="127.0.0.1", help="Where /health, /ready and /metrics listen.")
    parser.add_argument("--port", type=int, default=9101)
    parser.add_argument("--name", default=f"{socket.gethostname()}-{os.getpid()}", help="Unique to it.")
    options = parser.parse_args()
    try:
        return _run(options.name, options.host, options.port)
    except MemvaultError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InvalidInput) else 1


def _run(name: str, host: str, port: int) -> int:
    configure_logging(logging.INFO)
    settings, registry = load_settings(), new_registry()
    if not (settings.url and settings.token and settings.workers.broker_url):
        raise InvalidInput(
            "A worker needs MEMVAULT_URL, MEMVAULT_WORKERS__BROKER_URL, and in MEMVAULT_TOKEN_FILE "
            "a token from `memvault token create NAME --worker`."
        )
    celery = open_broker(settings.workers)
    from memvault_worker.service import serve  # Only now, since `open_broker` explains a missing Celery.

    with closing(RemoteBackend(settings.url, settings.token.get_secret_value(), REPLY_SECONDS_MAX)) as api:
        with checked_input():
            worker = Worker(name, settings, api, registry)
        with serving_probes(host, port, registry, lambda: worker.is_ready):
            return serve(celery, worker)


if __name__ == "__main__":
    sys.exit(main())
