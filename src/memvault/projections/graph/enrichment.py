"""From ledger entries to edges. No model is called: a claim carries the relations that were extracted."""

from collections.abc import Iterable, Iterator

from memvault.domain.claim import Claim
from memvault.domain.entry import Entry, Record
from memvault.domain.ids import id_number
from memvault.domain.links import Link, links_of_claim, links_of_passage, may_hold_links, note_name
from memvault.domain.memory import Memory, wording_of
from memvault.domain.names import Vocabulary, plain_name
from memvault.domain.ontology import IS_A, TermKind, relation_of
from memvault.domain.source import Source, SourceKind
from memvault.projections.graph.edges import Edges, Notes, Numbering
from memvault.store.ledger import Ledger

FOLLOWED_KINDS = (Memory, Claim, Source)


def links_in(ledger: Ledger, entry: Entry[Memory]) -> list[Link]:
    """In the words that were written. The same list every time, so an edge is known by its place in it."""
    memory = entry.record
    if isinstance(memory, Claim):
        return links_of_claim(memory)
    # As it was when the passage was worded: an edit that ends a passage also takes its links from the source.
    source = may_hold_links(memory) and ledger.latest(Source, memory.evidence[0].source, wording_of(entry))
    return links_of_passage(memory, source.record) if source else []


def under_todays_names(link: Link, entry: Entry[Memory], vocabulary: Vocabulary) -> Link:
    def canonical(name: str) -> str:
        # A split moves the claim's subject, and nothing else that the claim names.
        is_subject = isinstance(entry.record, Claim) and plain_name(name) == plain_name(entry.record.subject)
        return vocabulary.subject(name, entry.subject if is_subject else "")

    far_end = link.object if link.ends_in_value else canonical(link.object)
    return Link(canonical(link.subject), link.predicate, far_end)


def enrich(
    ledger: Ledger, entries: Iterable[Entry[Record]], numbering: Numbering, vocabulary: Vocabulary
) -> tuple[Edges, Notes]:
    edges: list[tuple[int, ...]] = []
    notes = []
    for entry in entries:
        record = entry.record
        if isinstance(record, Memory):
            edges += _edge_columns(ledger, entry.holding(record), numbering, vocabulary)
        elif isinstance(record, Source) and record.kind is SourceKind.FILE:
            entity = numbering.entity(vocabulary.subject(note_name(record.label)))
            notes.append((entry.position, id_number(entry.subject), entity))
    return Edges.of(edges), Notes.of(notes)


def _edge_columns(
    ledger: Ledger, entry: Entry[Memory], numbering: Numbering, vocabulary: Vocabulary
) -> Iterator[tuple[int, ...]]:
    memory, evidence = entry.record, entry.record.evidence[0]
    for ordinal, link in enumerate(links_in(ledger, entry)):
        subject, far_end = numbering.ends(under_todays_names(link, entry, vocabulary))
        relation = relation_of(link.predicate)
        gives_type = relation == IS_A and not link.ends_in_value
        is_witness = isinstance(memory, Claim) and not memory.derivation
        if subject != far_end:
            yield (
                entry.position,
                ordinal,
                subject,
                far_end,
                link.ends_in_value,
                numbering.of(TermKind.RELATION, relation),
                numbering.of(TermKind.TYPE, link.object) if gives_type else 0,
                numbering.claim_type(memory.type) if isinstance(memory, Claim) else 0,
                id_number(evidence.source) >> 1,
                numbering.of("words", evidence.excerpt or memory.text) if is_witness else 0,
            )
