"""The graph's service, in front of the Neo4j at GRAPHD_NEO4J_URL."""

import argparse
import hmac
import os
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from memvault.core.vault.settings import read_secret
from memvault.domain.fields import describe_problems
from memvault.errors import InvalidInput, MemvaultError, Unauthenticated, Unavailable
from memvault.features.graph import graphd_api as graphd
from memvault.transport.logs import configure_logging
from memvault.transport.monitoring import PROBE_PATHS, UVICORN_OPTIONS
from memvault.transport.serving import add_probes, error_response, new_application
from memvault_graphd.cypher import GraphStore


def create_service(store: GraphStore, token: str) -> FastAPI:
    """No route takes Cypher, and all but the probes need the token."""
    service = new_application(openapi_url=None)

    def is_ready() -> bool:
        try:
            store.cursors()
        except Unavailable:
            return False
        return True

    _add_routes(service, store)
    _add_refusals(service, f"Bearer {token}".encode())
    add_probes(service, is_ready)
    return service


def _add_routes(service: FastAPI, store: GraphStore) -> None:
    for model in (graphd.AppendRequest, graphd.StoredGraphRequest, graphd.HopRequest):
        model.build_now()  # Left to the first request, it would log a warning about FastAPI's alias.

    @service.get(graphd.GRAPHS_PATH)
    def graphs() -> graphd.GraphsReply:
        return graphd.GraphsReply(cursors=store.cursors())

    @service.post(graphd.APPEND_PATH)
    def append(request: graphd.AppendRequest) -> graphd.Cursor:
        return store.append(request)

    @service.post(graphd.DROP_PATH)
    def drop(request: graphd.StoredGraphRequest) -> graphd.DropReply:
        return graphd.DropReply(is_gone=store.drop(request.graph))

    @service.post(graphd.NEIGHBOURS_PATH)
    def neighbours(request: graphd.HopRequest) -> graphd.HopReply:
        return store.neighbours(request)


def _add_refusals(service: FastAPI, authorization: bytes) -> None:
    @service.middleware("http")  # Not a dependency, which would run only after the body was read.
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        presented = request.headers.get("authorization", "").encode("latin-1")
        if request.scope["path"] in PROBE_PATHS or hmac.compare_digest(presented, authorization):
            return await proceed(request)
        return error_response(Unauthenticated("The token is not the one in GRAPHD_TOKEN_FILE."))

    @service.exception_handler(MemvaultError)
    async def known(_: Request, error: MemvaultError) -> Response:
        return error_response(error)

    @service.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return error_response(InvalidInput(describe_problems(error.errors())))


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
