"""The graph's service, in front of the Neo4j at GRAPHD_NEO4J_URL."""

import argparse
import os
from contextlib import closing
from pathlib import Path

import uvicorn

from memvault.core.vault.settings import read_secret
from memvault.errors import InvalidInput
from memvault.transport.logs import configure_logging
from memvault.transport.monitoring import UVICORN_OPTIONS
from memvault_graphd.cypher import GraphStore
from memvault_graphd.service import create_service


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m memvault_graphd", description=__doc__)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8787)
    options = parser.parse_args()
    try:
        configure_logging()
        token, password = _secret("GRAPHD_TOKEN_FILE"), _secret("GRAPHD_NEO4J_PASSWORD_FILE")
        store = GraphStore(_variable("GRAPHD_NEO4J_URL"), "neo4j", password)
    except InvalidInput as error:
        parser.error(str(error))
    with closing(store):
        uvicorn.run(create_service(store, token), host=options.host, port=options.port, **UVICORN_OPTIONS)


def _variable(name: str) -> str:
    if value := os.environ.get(name, "").strip():
        return value
    raise InvalidInput(f"{name} is not set.")


def _secret(name: str) -> str:
    return read_secret(Path(_variable(name)), name).get_secret_value()


if __name__ == "__main__":
    main()
