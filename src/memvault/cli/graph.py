from typing import Annotated

import typer

from memvault import Vault
from memvault.cli import graph_display as show
from memvault.cli.options import AsOf, Json, KnownAt, Workspace
from memvault.cli.output import emit
from memvault.domain.ontology import TermKind
from memvault.protocol.graph import HOPS, HOPS_MAX

commands = typer.Typer()
group = typer.Typer(name="graph", help="See how people, projects and notes connect.", no_args_is_help=True)
commands.add_typer(group)

Entity = Annotated[str, typer.Argument(help="A subject, a note's name, or a #tag.")]
Hops = Annotated[int, typer.Option(help=f"How far to go, {HOPS_MAX} at most.")]
Relations = Annotated[list[str] | None, typer.Option("--relation", help="Follow only this one. Repeatable.")]
Limit = Annotated[int, typer.Option("--limit", "-n", help="How many to show.")]
Offset = Annotated[int, typer.Option(help="How many to pass over.")]


@group.command()
def entities(
    as_of: AsOf = None,
    known_at: KnownAt = None,
    limit: Limit = 50,
    offset: Offset = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List the entities, the most connected first."""
    with Vault(workspace=workspace) as vault:
        emit(
            vault.entities(as_of=as_of, known_at=known_at, offset=offset, limit=limit), as_json, show.entities
        )


@group.command()
def neighbours(
    entity: Entity,
    hops: Hops = HOPS,
    relations: Relations = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    limit: Limit = 50,
    offset: Offset = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Show the edges around an entity, the nearest first."""
    with Vault(workspace=workspace) as vault:
        reply = vault.neighbours(
            entity,
            hops=hops,
            relations=relations or (),
            as_of=as_of,
            known_at=known_at,
            offset=offset,
            limit=limit,
        )
    emit(reply, as_json, show.neighbours)


@group.command()
def paths(
    start: Entity,
    goal: Entity,
    hops: Hops = HOPS,
    relations: Relations = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    limit: Limit = 5,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Show how two entities are connected, the shortest way first."""
    with Vault(workspace=workspace) as vault:
        reply = vault.paths(
            start, goal, hops=hops, relations=relations or (), as_of=as_of, known_at=known_at, limit=limit
        )
    emit(reply, as_json, show.paths)


@group.command()
def timeline(
    entity: Entity,
    relations: Relations = None,
    known_at: KnownAt = None,
    limit: Limit = 50,
    offset: Offset = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Show every edge that an entity has had, the oldest first."""
    with Vault(workspace=workspace) as vault:
        reply = vault.timeline(
            entity, relations=relations or (), known_at=known_at, offset=offset, limit=limit
        )
    emit(reply, as_json, show.timeline)


@group.command()
def explain(
    edges: Annotated[
        list[str], typer.Argument(metavar="EDGE...", help="The ids of a path's edges, in order.")
    ],
    as_of: AsOf = None,
    known_at: KnownAt = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Show the evidence for each edge of a path, and when the whole of it held."""
    with Vault(workspace=workspace) as vault:
        emit(vault.explain_path(*edges, as_of=as_of, known_at=known_at), as_json, show.explanation)


@group.command()
def ontology(
    known_at: KnownAt = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many terms in shadow to show.")] = 100,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List the types and relations: the core, the active ones, and those in shadow."""
    with Vault(workspace=workspace) as vault:
        emit(vault.ontology(known_at=known_at, limit=limit), as_json, show.ontology)


@group.command()
def rename(
    name: Annotated[str, typer.Argument(help="A relation.")],
    target: Annotated[str, typer.Argument(help="Its new name, or the one to merge it into.")],
    of_type: Annotated[bool, typer.Option("--type", help="They are types, not relations.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Propose to rename or merge a term of the ontology. That waits for review."""
    with Vault(workspace=workspace) as vault:
        kind = TermKind.TYPE if of_type else TermKind.RELATION
        emit(vault.rename_term(name, target, kind=kind), as_json, show.proposal)
