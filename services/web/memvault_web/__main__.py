"""The web app as a service of its own, in front of the API at the setting `url`."""

import argparse
from functools import lru_cache, partial

import uvicorn

from memvault.client.remote import RemoteBackend
from memvault.core.vault.settings import load_settings
from memvault.transport.logs import configure_logging
from memvault.transport.monitoring import UVICORN_OPTIONS
from memvault_web.probes import add_probes
from memvault_web.service import create_web

BROWSERS_MAX = 64


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m memvault_web", description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=4310)
    options, settings = parser.parse_args(), load_settings()
    if not settings.url:
        parser.error("set MEMVAULT_URL to the API's address")
    web = create_web(lru_cache(BROWSERS_MAX)(partial(RemoteBackend, settings.url)), settings.allowed_hosts)
    add_probes(web, settings.url)
    configure_logging()
    uvicorn.run(web, host=options.host, port=options.port, **UVICORN_OPTIONS)


if __name__ == "__main__":
    main()
