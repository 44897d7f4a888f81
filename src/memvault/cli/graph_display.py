"""Showing edges, paths and the ontology."""

from memvault.cli.memory_display import MARGIN, show_memory
from memvault.cli.output import counted, one_line, say, show_table, when
from memvault.domain.freshness import Freshness
from memvault.domain.names import RulingState
from memvault.domain.ontology import WITNESSES_NEEDED, TermKind, TermStage
from memvault.protocol.graph import Edge, EdgesReply, EntitiesReply, OntologyReply, Path, PathsReply, Term
from memvault.protocol.names import RulingView


def entities(reply: EntitiesReply) -> None:
    if not reply.total:
        return say("The graph is empty. It grows from claims, and from the wikilinks and tags of your notes.")
    show_table(("Entity", "Type", "Edges"), ((each.name, each.type, each.edges) for each in reply.entities))
    return _say_what_is_left(len(reply.entities), reply.total)


def neighbours(reply: EdgesReply) -> None:
    _show_edges(reply, ("Hop",), [(edge.hop,) for edge in reply.edges])


def timeline(reply: EdgesReply) -> None:
    times = ((edge.memory.valid_from, edge.memory.valid_to, edge.memory.recorded_at) for edge in reply.edges)
    _show_edges(reply, ("From", "Until", "Recorded"), [tuple(t and when(t) for t in each) for each in times])


def paths(reply: PathsReply) -> None:
    if not reply.paths:
        say("No path joins them within that many hops. `memvault graph entities` lists the names.")
    for path in reply.paths:
        say(
            (one_line(path.drawn), "bold"),
            ("" if path.status is Freshness.FRESH else f"  {path.status}", "yellow"),
        )
        say((f"memvault graph explain {' '.join(edge.id for edge in path.edges)}", "dim"), indent=MARGIN)


def explanation(path: Path) -> None:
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


def ontology(reply: OntologyReply) -> None:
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


def proposal(ruling: RulingView) -> None:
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
