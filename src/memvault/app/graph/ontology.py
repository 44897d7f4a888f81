"""The ontology as one caller knows it, at one ledger position."""

from memvault.app.views import Viewer
from memvault.domain.names import Ruling, RulingKind, RulingState, plain_name
from memvault.domain.ontology import CORE_TERMS, TermKind, relation_of
from memvault.projections.graph.edges import Graph
from memvault.projections.graph.terms import Growth, Merge

RULING_KIND = {TermKind.RELATION: RulingKind.KEY_ALIAS, TermKind.TYPE: RulingKind.SUBJECT_ALIAS}
"""A relation is a key, and a type is a subject: to rename one is to give it an alias."""


class Ontology:
    def __init__(self, viewer: Viewer, workspace: str, graph: Graph) -> None:
        self._vocabulary = viewer.vocabulary
        self._numbering = graph.numbering
        self._active: dict[int, bool] = {}
        self.spellings: dict[int, str] = {}
        """Of the terms that the owner has merged, and of those that took their place."""
        merges = []
        for entry in viewer.ledger.current(Ruling, workspace, viewer.position):
            ruling = entry.record
            kind = next((kind for kind, ruled in RULING_KIND.items() if ruled is ruling.kind), None)
            if kind and ruling.state is RulingState.RATIFIED:
                names = ruling.name, self.canonical(kind, ruling.name)
                term, into = (self.number(kind, name) for name in names)
                self.spellings |= zip((term, into), names, strict=True)
                merges += [Merge(term, into, entry.position)] if term != into else []
        self.growth = Growth(graph, viewer.gate, viewer.position, merges)

    def number(self, kind: TermKind, name: str) -> int:
        return self._numbering.of(kind, relation_of(name) if kind is TermKind.RELATION else name)

    def canonical(self, kind: TermKind, name: str) -> str:
        """The core is never renamed."""
        if kind is TermKind.RELATION:
            name, alias = relation_of(name), relation_of(self._vocabulary.key(name))
        else:
            alias = self._vocabulary.subject(name)
        core = CORE_TERMS[kind]
        return core.get(plain_name(name)) or core.get(plain_name(alias), alias)

    def active_name(self, kind: TermKind, name: str) -> str | None:
        """`None` while it is in shadow."""
        name = self.canonical(kind, name)
        if plain_name(name) in CORE_TERMS[kind]:
            return name
        term = self.number(kind, name)
        if term not in self._active:
            self._active[term] = self.growth.activated_at(kind, term) is not None
        return name if self._active[term] else None
