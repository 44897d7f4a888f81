"""The graphs' copy in Neo4j: calling `graphd`, pushing edges to it, and asking it for a hop.

Its cursors are kept there and not here, so that a wiped or outdated copy is noticed.
"""

import threading
import time
import weakref
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import httpx2
import numpy as np
from pydantic import ValidationError

from memvault.core.search.segment import Column
from memvault.core.vault.api import ProjectionState, ProjectionStatus
from memvault.core.vault.settings import read_secret
from memvault.core.vault.state import per_vault
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.operation import ErrorReply, ReplyT, Request
from memvault.errors import Damaged, InvalidInput, Unavailable
from memvault.features.graph import graphd_api as graphd
from memvault.features.graph.graphd_api import (
    BATCH_EDGES_MAX,
    HOP_EDGES_MAX,
    AppendRequest,
    Cursor,
    HopRequest,
)
from memvault.features.graph.index import Graph, discard_graphs, graph_in, mark_of
from memvault.transport.http import verification_for

WRITE_SECONDS = 90

SHUNNED_SECONDS = 30
"""After a failure, queries leave `graphd` alone for this long, or until a push reaches it."""

REST_SECONDS = 1
RETRY_SECONDS = 3


class Graphd:
    """The calls to `graphd`. Whatever goes wrong with one, it is `Unavailable`."""

    def __init__(self, url: str, token: Callable[[], str], read_seconds: float) -> None:
        self._url = url if "://" in url else f"http://{url}"
        self._token = token
        self._read_seconds = read_seconds

    def cursors(self) -> dict[str, Cursor]:
        return self._call(graphd.GRAPHS_PATH, None, graphd.GraphsReply, self._read_seconds).cursors

    def append(self, request: graphd.AppendRequest) -> Cursor:
        return self._call(graphd.APPEND_PATH, request, Cursor, WRITE_SECONDS)

    def drop(self, graph: str) -> None:
        request = graphd.StoredGraphRequest(graph=graph)
        while not self._call(graphd.DROP_PATH, request, graphd.DropReply, WRITE_SECONDS).is_gone:
            pass

    def neighbours(self, request: graphd.HopRequest) -> graphd.HopReply:
        return self._call(graphd.NEIGHBOURS_PATH, request, graphd.HopReply, self._read_seconds)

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


@dataclass(frozen=True)
class Outage:
    """The last failure to reach `graphd`."""

    cause: str
    noticed_at: float


class Mirror:
    """A vault's graphs in Neo4j. It is believed only where its cursor proves it a true copy."""

    def __init__(self, vault: OpenVault, graphd: Graphd) -> None:
        self._vault = vault
        self._graphd = graphd
        self._pushing = threading.Lock()
        self.outage: Outage | None = None
        self.through: dict[str, int] = {}
        """For each workspace, the ledger position up to which the copy was last seen to be whole."""

    def push(self, workspaces: Collection[str]) -> bool:
        """One batch for each workspace. Returns whether nothing is left, or raises `Unavailable`."""
        with self._pushing:
            try:
                cursors = self._graphd.cursors()
                for stray in cursors.keys() - set(workspaces):  # Left by a history that a restore undid.
                    self._graphd.drop(stray)
                done = [self._push(workspace, cursors.get(workspace, Cursor())) for workspace in workspaces]
            except Unavailable as cause:
                self.outage = Outage(str(cause), time.monotonic())
                raise
            self.outage = None
            return all(done)

    def clear(self) -> None:
        with self._pushing:
            self.through = {}
            for graph in self._graphd.cursors():
                self._graphd.drop(graph)

    def touching(self, workspace: str, graph: Graph, entities: Column) -> Column | None:
        """As `Graph.touching`, or `None` where the copy cannot say."""
        outage = self.outage
        if len(entities) > HOP_EDGES_MAX or (
            outage and time.monotonic() - outage.noticed_at < SHUNNED_SECONDS
        ):
            return None
        try:
            reply = self._graphd.neighbours(HopRequest(graph=workspace, entities=entities.tolist()))
        except Unavailable as cause:
            self.outage = Outage(str(cause), time.monotonic())
            return None
        held = reply.cursor.edges
        if reply.edges is None or not held or reply.cursor != self._cursor(graph, held):
            return None
        proposed = np.array(reply.edges, np.int64)
        proposed = proposed[proposed < held]
        rows = np.union1d(proposed, np.arange(held, len(graph.edges)))  # With those that it has yet to get.
        is_at_one = np.isin(graph.ends_of(rows), entities).reshape(2, -1).any(axis=0)
        return rows[is_at_one]

    def _push(self, workspace: str, held: Cursor) -> bool:
        graph = graph_in(self._vault, workspace)
        edges = graph.edges
        if held != self._cursor(graph, held.edges):
            self.through[workspace] = 0
            self._graphd.drop(workspace)
            held = Cursor()
        batch = np.arange(held.edges, min(len(edges), held.edges + BATCH_EDGES_MAX))
        if len(batch):
            wanted, ends = self._cursor(graph, held.edges + len(batch)), graph.ends_of(batch).reshape(2, -1).T
            assert wanted is not None
            request = AppendRequest(graph=workspace, after=held, ends=ends.tolist(), mark=wanted.mark)
            if (held := self._graphd.append(request)) != wanted:  # Wiped meanwhile, or written by another.
                return False
        is_whole = held.edges == len(edges)
        self.through[workspace] = graph.through if is_whole else int(edges.position[held.edges]) - 1
        return is_whole

    def _cursor(self, graph: Graph, edges: int) -> Cursor | None:
        """That of a true copy of the graph's first edges."""
        if edges > len(graph.edges):
            return None
        mark = mark_of(self._vault.store, graph, int(graph.edges.position[edges - 1])) if edges else ""
        return Cursor(edges=edges, mark=mark)


@per_vault
def mirror_of(vault: OpenVault) -> Mirror | None:
    """The graphs' copy in Neo4j, where there is one."""
    graph = vault.settings.graph

    def token() -> str:
        return (
            read_secret(graph.token_file, "graph.token_file").get_secret_value() if graph.token_file else ""
        )

    return Mirror(vault, Graphd(graph.url, token, graph.timeout_seconds)) if graph.url else None


def push_graphs(vault: OpenVault) -> float:
    """A server's chore. Returns the seconds to rest."""
    workspaces, mirror = [], mirror_of(vault)
    for workspace in workspace_names(vault):
        with suppress(Damaged):  # One damaged workspace must not hold the others back.
            graph_in(vault, workspace)
            workspaces.append(workspace)
    try:
        return REST_SECONDS if mirror is None or mirror.push(workspaces) else 0
    except Unavailable:  # The status says why.
        return RETRY_SECONDS


def status_of(vault: OpenVault) -> ProjectionStatus:
    mirror = mirror_of(vault)
    if mirror is None:
        detail = "Walked in process. It catches up before it answers."
        return ProjectionStatus(name="graph", state=ProjectionState.CURRENT, detail=detail)
    lags = (vault.ledger.last_position(each) - mirror.through.get(each, 0) for each in workspace_names(vault))
    behind = max((0, *lags))
    if outage := mirror.outage:
        detail = f"{outage.cause} Meanwhile the graph is walked in process."
        return ProjectionStatus(name="graph", state=ProjectionState.DOWN, behind=behind, detail=detail)
    state = ProjectionState.BEHIND if behind else ProjectionState.CURRENT
    is_unknown = behind and not mirror.through
    detail = "This process has not yet seen how far Neo4j has got." if is_unknown else "Served from Neo4j."
    return ProjectionStatus(name="graph", state=state, behind=behind, detail=detail)


def resync(vault: OpenVault) -> None:
    discard_graphs(vault)
    if mirror := mirror_of(vault):
        mirror.clear()
        mirror.push(workspace_names(vault))  # The first batches. A server's chore sends the rest.
