"""The commands `memvault graph`."""

from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.display import MARGIN, show_memory
from memvault.cli.options import AsOf, Json, KnownAt, Workspace
from memvault.cli.output import counted, emit, one_line, say, show_table, when
from memvault.core.memory.api import RulingView
from memvault.core.memory.links import WITNESSES_NEEDED, TermKind, TermStage
from memvault.domain.freshness import Freshness
from memvault.domain.names import RulingState
from memvault.features.graph.api import (
    HOPS,
    HOPS_MAX,
    Edge,
    EdgesReply,
    EntitiesReply,
    OntologyReply,
    Path,
    PathsReply,
    Term,
)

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
        reply = vault.entities(as_of=as_of, known_at=known_at, offset=offset, limit=limit)
    emit(reply, as_json, _show_entities)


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
    emit(reply, as_json, _show_neighbours)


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
    emit(reply, as_json, _show_paths)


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
    emit(reply, as_json, _show_timeline)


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
        emit(vault.explain_path(*edges, as_of=as_of, known_at=known_at), as_json, _show_explanation)


@group.command()
def ontology(
    known_at: KnownAt = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many terms in shadow to show.")] = 100,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List the types and relations: the core, the active ones, and those in shadow."""
    with Vault(workspace=workspace) as vault:
        emit(vault.ontology(known_at=known_at, limit=limit), as_json, _show_ontology)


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
        emit(vault.rename_term(name, target, kind=kind), as_json, _show_proposal)


def _show_entities(reply: EntitiesReply) -> None:
    if not reply.total:
        return say("The graph is empty. It grows from claims, and from the wikilinks and tags of your notes.")
    show_table(("Entity", "Type", "Edges"), ((each.name, each.type, each.edges) for each in reply.entities))
    return _say_what_is_left(len(reply.entities), reply.total)


def _show_neighbours(reply: EdgesReply) -> None:
    _show_edges(reply, ("Hop",), [(edge.hop,) for edge in reply.edges])


def _show_timeline(reply: EdgesReply) -> None:
    times = ((edge.memory.valid_from, edge.memory.valid_to, edge.memory.recorded_at) for edge in reply.edges)
    _show_edges(reply, ("From", "Until", "Recorded"), [tuple(t and when(t) for t in each) for each in times])


def _show_paths(reply: PathsReply) -> None:
    if not reply.paths:
        say("No path joins them within that many hops. `memvault graph entities` lists the names.")
    for path in reply.paths:
        say(
            (one_line(path.drawn), "bold"),
            ("" if path.status is Freshness.FRESH else f"  {path.status}", "yellow"),
        )
        say((f"memvault graph explain {' '.join(edge.id for edge in path.edges)}", "dim"), indent=MARGIN)


def _show_explanation(path: Path) -> None:
    say((one_line(path.drawn), "bold"))
    until = f" until {when(path.valid_to)}" if path.valid_to else ""
    span = f"is true from {when(path.valid_from)}{until}" if path.valid_from else "was never true at one time"
    belief = "" if path.confidence is None else f" Its weakest claim has confidence {path.confidence:.2f}."
    verdict = ("It holds. ", "green") if path.holds else ("It does not hold at this time. ", "yellow")
    say(verdict, f"The whole of it {span}.{belief}")
    for edge in path.edges:
        say()
        show_memory(edge.memory, f"{edge.hop}.")
        for citation in edge.memory.citations:
            if citation.quote != edge.memory.text:
                say(("quote: ", "dim"), one_line(citation.quote), indent=MARGIN)
        attested = edge.attestation and f", attested by {edge.attestation.decided_by}"
        say((one_line(f"recorded {when(edge.memory.recorded_at)}{attested or ''}"), "dim"), indent=MARGIN)


def _show_ontology(reply: OntologyReply) -> None:
    say((f"Version {reply.version}", "bold"))
    for kind in TermKind:
        core = (term.name for term in reply.terms if term.kind is kind and term.stage is TermStage.CORE)
        say((f"Core {kind}s: ", "bold"), ", ".join(core))
    if grown := [term for term in reply.terms if term.stage is not TermStage.CORE]:
        say()
        rows = ((term.name, term.kind, _standing(term), term.version) for term in grown)
        show_table(("Term", "Kind", "Stage", "Version"), rows)
    if left := reply.in_shadow - sum(term.stage is TermStage.SHADOW for term in grown):
        say((f"and {left:,} more in shadow; see --limit", "dim"))


def _show_proposal(ruling: RulingView) -> None:
    if ruling.state is RulingState.PROPOSED:
        say(f"It waits for review. The owner puts it into effect with `memvault review approve {ruling.id}`.")
    else:
        say(f"The owner has ruled on that already: it is {ruling.state}.")


def _standing(term: Term) -> str:
    if term.stage is TermStage.SHADOW:
        return f"shadow, {term.witnesses} of {WITNESSES_NEEDED} claims"
    return f"merged into {term.merged_into}" if term.merged_into else term.stage


def _show_edges(reply: EdgesReply, headings: tuple[str, ...], leads: list[tuple[object, ...]]) -> None:
    if not reply.total:
        return say("It has no edges. `memvault graph entities` lists those that have.")
    rows = ((*lead, *_cells(edge)) for lead, edge in zip(leads, reply.edges, strict=True))
    show_table((*headings, "Subject", "Relation", "Object", "Source", "Edge"), rows)
    return _say_what_is_left(len(reply.edges), reply.total)


def _cells(edge: Edge) -> tuple[str, ...]:
    status = edge.memory.status
    flag = "" if status in (Freshness.FRESH, Freshness.HISTORICAL_ONLY) else f" ({status})"
    return edge.subject.name, edge.label + flag, edge.object.name, edge.memory.citations[0].source, edge.id


def _say_what_is_left(shown: int, total: int) -> None:
    if shown < total:
        say((f"{shown:,} of {counted(total, 'row')}; see --limit and --offset", "dim"))
