"""All the Cypher. Each statement is a constant, and every value reaches it as a parameter."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, LiteralString

from neo4j import GraphDatabase, Query, Record
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from memvault.errors import InvalidInput, Unavailable
from memvault.features.graph.graphd_api import HOP_EDGES_MAX, AppendRequest, Cursor, HopReply, HopRequest

CONNECT_SECONDS = 3
STATEMENT_SECONDS = 60
DROPPED_AT_ONCE = 5_000

_SCHEMA = (
    "CREATE CONSTRAINT cursor_of_graph IF NOT EXISTS FOR (c:Cursor) REQUIRE c.graph IS UNIQUE",
    "CREATE CONSTRAINT entity_in_graph IF NOT EXISTS FOR (e:Entity) REQUIRE (e.graph, e.key) IS UNIQUE",
)
_CURSORS = "MATCH (c:Cursor) RETURN c.graph AS graph, c.edges AS edges, c.mark AS mark"
# The first SET takes the cursor's lock, so that it is compared and moved in one step with the edges.
_APPEND = """
MERGE (c:Cursor {graph: $graph}) ON CREATE SET c.edges = 0, c.mark = ''
SET c.graph = $graph
WITH c
CALL (c) {
  WITH c WHERE c.edges = $after_edges AND c.mark = $after_mark
  SET c.edges = $after_edges + size($ends), c.mark = $mark
  WITH c
  UNWIND range(0, size($ends) - 1) AS place
  MERGE (subject:Entity {graph: $graph, key: $ends[place][0]})
  MERGE (object:Entity {graph: $graph, key: $ends[place][1]})
  CREATE (subject)-[:EDGE {number: $after_edges + place}]->(object)
}
RETURN c.edges AS edges, c.mark AS mark
"""
# The cursor is spoilt first and deleted last, so that a drop which is cut short is seen, and taken up again.
_SPOIL_CURSOR = "MERGE (c:Cursor {graph: $graph}) SET c.edges = 0, c.mark = 'dropping'"
_DELETE_ENTITIES = """
MATCH (e:Entity {graph: $graph}) WHERE e.key IS NOT NULL
WITH e LIMIT $most
DETACH DELETE e
RETURN count(*) AS deleted
"""
_DELETE_CURSOR = "MATCH (c:Cursor {graph: $graph}) DELETE c"
_NEIGHBOURS = """
OPTIONAL MATCH (c:Cursor {graph: $graph})
WITH coalesce(c.edges, 0) AS edges, coalesce(c.mark, '') AS mark
CALL () {
  UNWIND $entities AS key
  MATCH (:Entity {graph: $graph, key: key})-[edge:EDGE]-()
  WITH DISTINCT edge LIMIT $most
  RETURN collect(edge.number) AS numbers
}
RETURN edges, mark, numbers
"""


class GraphStore:
    """The graphs in one Neo4j."""

    def __init__(self, url: str, user: str, password: str) -> None:
        try:
            self._driver = GraphDatabase.driver(
                url,
                auth=(user, password),
                connection_timeout=CONNECT_SECONDS,
                connection_acquisition_timeout=CONNECT_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        except (DriverError, ValueError):
            raise InvalidInput("GRAPHD_NEO4J_URL: give an address such as bolt://neo4j:7687.") from None

    def close(self) -> None:
        self._driver.close()

    def cursors(self) -> dict[str, Cursor]:
        return {record["graph"]: _cursor(record) for record in self._run(_CURSORS)}

    def append(self, request: AppendRequest) -> Cursor:
        if not request.after.edges:  # Not at start-up: Neo4j can be wiped while this service runs.
            for statement in _SCHEMA:
                self._run(statement)
        after = {"after_edges": request.after.edges, "after_mark": request.after.mark}
        return _cursor(
            self._run(_APPEND, graph=request.graph, ends=request.ends, mark=request.mark, **after)[0]
        )

    def drop(self, graph: str) -> bool:
        """Whether it is all gone."""
        self._run(_SPOIL_CURSOR, graph=graph)
        if self._run(_DELETE_ENTITIES, graph=graph, most=DROPPED_AT_ONCE)[0]["deleted"] == DROPPED_AT_ONCE:
            return False
        self._run(_DELETE_CURSOR, graph=graph)
        return True

    def neighbours(self, request: HopRequest) -> HopReply:
        found = self._run(
            _NEIGHBOURS, graph=request.graph, entities=request.entities, most=HOP_EDGES_MAX + 1
        )[0]
        numbers = found["numbers"]
        return HopReply(cursor=_cursor(found), edges=None if len(numbers) > HOP_EDGES_MAX else numbers)

    def _run(self, statement: LiteralString, **parameters: Any) -> list[Record]:
        with _explained_errors(), self._driver.session(database="neo4j") as session:
            return list(session.run(Query(statement, timeout=STATEMENT_SECONDS), parameters))


def _cursor(record: Record) -> Cursor:
    return Cursor(edges=record["edges"], mark=record["mark"])


@contextmanager
def _explained_errors() -> Iterator[None]:
    try:
        yield
    except AuthError:
        raise Unavailable("Neo4j refuses the password in GRAPHD_NEO4J_PASSWORD_FILE.") from None
    except Neo4jError as error:
        raise Unavailable(f"Neo4j answered {error.code}.") from None
    except DriverError as error:
        raise Unavailable(f"Neo4j cannot be reached ({type(error).__name__}).") from None
