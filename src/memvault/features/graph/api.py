"""The graph's typed queries, and the operation that renames a term."""

from enum import StrEnum
from typing import Annotated

from pydantic import AwareDatetime, Field

from memvault.core.memory.api import RulingView
from memvault.core.memory.links import RELATED_TO, VALUE, TermKind, TermStage
from memvault.domain.claim import Attestation
from memvault.domain.contract import Right
from memvault.domain.fields import Moment, Name
from memvault.domain.freshness import Freshness
from memvault.domain.memory_view import MemoryView
from memvault.domain.operation import Operation, Reply, WorkspaceRequest, WriteRequest

HOPS = 3
HOPS_MAX = 5

Hops = Annotated[int, Field(ge=1, le=HOPS_MAX)]
Limit = Annotated[int, Field(ge=1, le=500)]
Offset = Annotated[int, Field(ge=0, le=10**9)]
Relations = Annotated[tuple[Name, ...], Field(max_length=50)]


class GraphEngine(StrEnum):
    """What walked the graph."""

    EMBEDDED = "embedded"
    GRAPHD = "graphd"


class Entity(Reply):
    """Something that memories name."""

    name: str
    type: str

    @property
    def is_value(self) -> bool:
        """Such as `5 minutes`. It leads nowhere."""
        return self.type == VALUE


class Edge(Reply):
    """One link between two entities, and the memory that it rests on."""

    id: str
    subject: Entity
    predicate: str
    """In the memory's own words."""
    relation: str
    """The ontology's name for it: `related_to`, while the predicate is in shadow."""
    object: Entity
    hop: int
    memory: MemoryView
    """What it rests on. Its citations, status and two clocks are the edge's."""
    attestation: Attestation | None = None
    """For the owner, of an edge that was admitted by a decision."""

    @property
    def label(self) -> str:
        return self.predicate if self.relation == RELATED_TO else self.relation


class GraphRequest(WorkspaceRequest):
    """A request about a workspace's graph at one time."""

    as_of: Moment | None = None
    known_at: Moment | None = None


class NeighboursRequest(GraphRequest):
    """A request for the edges around an entity."""

    entity: Name
    hops: Hops = HOPS
    relations: Relations = ()
    """With any, only these are followed."""
    offset: Offset = 0
    limit: Limit = 50


class TimelineRequest(WorkspaceRequest):
    """A request for every edge that an entity has had."""

    entity: Name
    known_at: Moment | None = None
    relations: Relations = ()
    offset: Offset = 0
    limit: Limit = 50


class EdgesReply(Reply):
    """A page of an entity's edges."""

    entity: Entity | None
    """Absent when it has no edge to show."""
    edges: tuple[Edge, ...]
    total: int
    engine: GraphEngine


class PathsRequest(GraphRequest):
    """A request for the ways between two entities."""

    start: Name
    goal: Name
    hops: Hops = HOPS
    relations: Relations = ()
    limit: int = Field(5, ge=1, le=50)


class Path(Reply):
    """A chain of edges, and when all of it was true."""

    entities: tuple[Entity, ...]
    edges: tuple[Edge, ...]
    holds: bool
    """Whether all of its edges are true at the time asked about."""
    valid_from: AwareDatetime | None
    """Since when they have all been true together; absent if they never were."""
    valid_to: AwareDatetime | None
    status: Freshness
    """The gravest of its edges'."""
    confidence: float | None
    """That of its least certain claim."""

    @property
    def drawn(self) -> str:
        """Such as `Dana -reports_to-> Omar <-knows- Li`."""
        steps = (
            f"-{edge.label}-> {entity.name}" if edge.object == entity else f"<-{edge.label}- {entity.name}"
            for edge, entity in zip(self.edges, self.entities[1:], strict=True)
        )
        return " ".join((self.entities[0].name, *steps))


class PathsReply(Reply):
    """The paths between two entities."""

    paths: tuple[Path, ...]
    """The shortest first."""
    engine: GraphEngine


class ExplainPathRequest(GraphRequest):
    """A request for the evidence of a path's edges."""

    edges: tuple[Name, ...] = Field(min_length=1, max_length=HOPS_MAX)


class EntitiesRequest(GraphRequest):
    """A request for the entities, the most connected first."""

    offset: Offset = 0
    limit: Limit = 50


class Connected(Entity):
    """An entity, and how many edges it has."""

    edges: int


class EntitiesReply(Reply):
    """A page of entities."""

    entities: tuple[Connected, ...]
    total: int


class OntologyRequest(WorkspaceRequest):
    """A request for the types and relations."""

    known_at: Moment | None = None
    limit: Limit = 100
    """Of terms in shadow, the most used."""


class Term(Reply):
    """A relation or a type of the ontology."""

    kind: TermKind
    name: str
    stage: TermStage
    witnesses: int | None = None
    """Independent claims, counted up to the three that activate it. The core needs none."""
    version: int | None = None
    """The version that it became active in."""
    activated_at: AwareDatetime | None = None
    merged_into: str | None = None


class OntologyReply(Reply):
    """The ontology as the caller knows it."""

    version: int
    """The core is version 1, and each activation adds one."""
    terms: tuple[Term, ...]
    in_shadow: int


class RenameRequest(WriteRequest):
    """A proposal to rename a term, or to merge it into another."""

    kind: TermKind = TermKind.RELATION
    name: Name
    target: Name
    """A new name; or another term, to merge it into."""


_QUERIES, _PATH = "features.graph.queries", "/v1/graph"
NEIGHBOURS = Operation(
    _QUERIES, "POST", f"{_PATH}/neighbours", Right.READ, NeighboursRequest, EdgesReply, "Edges near an entity"
)
PATHS = Operation(_QUERIES, "POST", f"{_PATH}/paths", Right.READ, PathsRequest, PathsReply, "How two connect")
TIMELINE = Operation(
    _QUERIES,
    "POST",
    f"{_PATH}/timeline",
    Right.READ,
    TimelineRequest,
    EdgesReply,
    "An entity's edges over time",
)
EXPLAIN = Operation(
    _QUERIES, "POST", f"{_PATH}/explain", Right.READ, ExplainPathRequest, Path, "What a path rests on"
)
ENTITIES = Operation(
    _QUERIES,
    "GET",
    f"{_PATH}/entities",
    Right.READ,
    EntitiesRequest,
    EntitiesReply,
    "The most connected first",
)
ONTOLOGY = Operation(
    _QUERIES, "GET", f"{_PATH}/ontology", Right.READ, OntologyRequest, OntologyReply, "Types and relations"
)
RENAME_TERM = Operation(
    _QUERIES, "POST", f"{_PATH}/rename", Right.CURATE, RenameRequest, RulingView, "Propose a rename or merge"
)
