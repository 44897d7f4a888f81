"""What the API and `graphd` say to each other: numbers and marks, and never a word of content."""

from typing import Annotated

from pydantic import Field, StringConstraints

from memvault.domain.operation import Reply, Request

BATCH_EDGES_MAX = 5_000
HOP_EDGES_MAX = 10_000

GRAPHS_PATH = "/v1/graphs"
APPEND_PATH = "/v1/graphs/append"
DROP_PATH = "/v1/graphs/drop"
NEIGHBOURS_PATH = "/v1/graphs/neighbours"

Number = Annotated[int, Field(ge=-(2**63), lt=2**63)]
Opaque = Annotated[str, StringConstraints(pattern="^[a-z0-9_]{0,64}$")]


class Cursor(Reply):
    """How far the copy of one graph has got."""

    edges: int = Field(0, ge=0, lt=2**62)
    """How many of the workspace's edges are held. An edge is known by its place among them."""
    mark: Opaque = ""
    """Says to the vault which history and which key they came from."""


class GraphsReply(Reply):
    """The cursor of each graph that is held."""

    cursors: dict[str, Cursor]


class StoredGraphRequest(Request):
    """A request about one of the graphs that `graphd` holds."""

    graph: Opaque


class AppendRequest(StoredGraphRequest):
    """A batch of edges for a stored graph."""

    after: Cursor
    """Nothing is added unless the graph stands here, so a batch that is sent twice is added once."""
    ends: tuple[tuple[Number, Number], ...] = Field(min_length=1, max_length=BATCH_EDGES_MAX)
    """The subject and the object of each edge."""
    mark: Opaque


class DropReply(Reply):
    """Whether a graph is gone."""

    is_gone: bool
    """One call removes a bounded part."""


class HopRequest(StoredGraphRequest):
    """A request for the edges at some entities."""

    entities: tuple[Number, ...] = Field(max_length=HOP_EDGES_MAX)


class HopReply(Reply):
    """The edges at some entities, by their places."""

    cursor: Cursor
    edges: tuple[Annotated[int, Field(ge=0, lt=2**62)], ...] | None
    """Absent when there are more than `HOP_EDGES_MAX`: a cut before the gate could hide what it allows."""
