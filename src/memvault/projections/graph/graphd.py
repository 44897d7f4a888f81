"""Calls to `graphd`. Whatever goes wrong with one, it is `Unavailable`."""

import weakref
from collections.abc import Callable
from functools import cached_property

import httpx2
from pydantic import ValidationError

from memvault.domain.errors import InvalidInput, Unavailable
from memvault.protocol import graphd
from memvault.protocol.base import ErrorReply, ReplyT, Request
from memvault.protocol.graphd import Cursor
from memvault.protocol.tls import verification_for

WRITE_SECONDS = 90


class Graphd:
    def __init__(self, url: str, token: Callable[[], str], read_seconds: float) -> None:
        self._url = url if "://" in url else f"http://{url}"
        self._token = token
        self._read_seconds = read_seconds

    def cursors(self) -> dict[str, Cursor]:
        return self._call(graphd.GRAPHS_PATH, None, graphd.GraphsReply, self._read_seconds).cursors

    def append(self, request: graphd.AppendRequest) -> Cursor:
        return self._call(graphd.APPEND_PATH, request, Cursor, WRITE_SECONDS)

    def drop(self, graph: str) -> None:
        request = graphd.GraphRequest(graph=graph)
        while not self._call(graphd.DROP_PATH, request, graphd.DropReply, WRITE_SECONDS).is_gone:
            pass

    def neighbours(self, request: graphd.NeighboursRequest) -> graphd.NeighboursReply:
        return self._call(graphd.NEIGHBOURS_PATH, request, graphd.NeighboursReply, self._read_seconds)

    @cached_property
    def _http(self) -> httpx2.Client:
        # A proxy must not see the token.
        http = httpx2.Client(base_url=self._url, verify=verification_for(self._url), trust_env=False)
        weakref.finalize(self, http.close)
        return http

    def _call(self, path: str, request: Request | None, reply: type[ReplyT], seconds: float) -> ReplyT:
        try:
            response = self._http.request(
                "POST" if request else "GET",
                path,
                content=request.model_dump_json() if request else None,
                headers={
                    "Authorization": f"Bearer {self._token()}".strip(),
                    "Content-Type": "application/json",
                },
                timeout=httpx2.Timeout(seconds, connect=self._read_seconds),
            )
            if response.is_success:
                return reply.model_validate_json(response.content)
            cause = ErrorReply.model_validate_json(response.content).error.message
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
            cause = f"graphd cannot be reached ({type(error).__name__}). See the setting `graph.url`."
        except ValidationError:
            cause = "What is at `graph.url` does not answer as graphd does."
        except InvalidInput as error:
            cause = str(error)
        raise Unavailable(cause)
