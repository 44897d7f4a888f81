"""The web app as a service of its own, in front of the API at the setting `url`."""

import argparse
from functools import lru_cache, partial

import httpx2
import uvicorn

from memvault.client.remote import RemoteBackend
from memvault.core.vault.settings import load_settings
from memvault.transport.logs import configure_logging
from memvault.transport.monitoring import UVICORN_OPTIONS
from memvault.transport.serving import add_probes
from memvault_web.service import create_web

API_SECONDS = 3
BROWSERS_MAX = 64


def _is_ready(api: httpx2.Client) -> bool:
    """While the API is, since no page can be made without that."""
    try:
        return api.get("/ready").is_success
    except httpx2.TransportError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m memvault_web", description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=4310)
    options, settings = parser.parse_args(), load_settings()
    if not settings.url:
        parser.error("set MEMVAULT_URL to the API's address")
    web = create_web(lru_cache(BROWSERS_MAX)(partial(RemoteBackend, settings.url)), settings.allowed_hosts)
    url = settings.url if "://" in settings.url else f"http://{settings.url}"
    add_probes(web, partial(_is_ready, httpx2.Client(base_url=url, timeout=API_SECONDS, trust_env=False)))
    configure_logging()
    uvicorn.run(web, host=options.host, port=options.port, **UVICORN_OPTIONS)


if __name__ == "__main__":
    main()
