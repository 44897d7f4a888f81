"""Listing the ontology, and proposing to rename or merge a term."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from memvault.app.claims.vocabulary import ruling_id
from memvault.app.dispatch import handles
from memvault.app.graph.ontology import RULING_KIND
from memvault.app.graph.sight import Sight
from memvault.app.vault import OpenVault
from memvault.domain.clock import from_micros
from memvault.domain.contract import Caller
from memvault.domain.errors import InvalidInput, NotFound
from memvault.domain.names import Ruling, RulingState, plain_name
from memvault.domain.ontology import CORE_TERMS, TermKind, TermStage
from memvault.domain.secrets import mask_secrets
from memvault.protocol.graph import ONTOLOGY, RENAME_TERM, OntologyReply, OntologyRequest, RenameRequest, Term
from memvault.protocol.names import RulingView

CORE_VERSION = 1


class _Grown(NamedTuple):
    kind: TermKind
    term: int
    first_row: int
    activated_at: int | None
    stage: TermStage


@handles(ONTOLOGY)
def ontology(vault: OpenVault, caller: Caller, request: OntologyRequest) -> OntologyReply:
    sight = Sight(vault, caller.contract, request.workspace, known_at=request.known_at)
    grown = [each for kind in TermKind for each in _grown(sight, kind)]
    activated = sorted(
        (each for each in grown if each.activated_at), key=lambda each: (each.activated_at, each.first_row)
    )
    merged = [each for each in grown if each.stage is TermStage.MERGED and not each.activated_at]
    in_shadow = [each for each in grown if each.stage is TermStage.SHADOW]
    core = (
        Term(kind=kind, name=name, stage=TermStage.CORE, version=CORE_VERSION)
        for kind, names in CORE_TERMS.items()
        for name in names.values()
    )
    terms = (
        *core,
        *(_described(sight, each, version) for version, each in enumerate(activated, CORE_VERSION + 1)),
        *(_described(sight, each, None) for each in (*merged, *in_shadow[: request.limit])),
    )
    return OntologyReply(
        version=CORE_VERSION + len(activated), terms=tuple(filter(None, terms)), in_shadow=len(in_shadow)
    )


@handles(RENAME_TERM)
def rename_term(vault: OpenVault, caller: Caller, request: RenameRequest) -> RulingView:
    sight, kind = Sight(vault, caller.contract, request.workspace), request.kind
    known, target = sight.ontology, mask_secrets(request.target)
    name = known.canonical(kind, request.name)
    if plain_name(name) in CORE_TERMS[kind]:
        raise InvalidInput(f"name: {name!r} is in the core, which keeps its names. Merge others into it.")
    if not len(known.growth.rows_using(kind, known.growth.with_merged(known.number(kind, name)))):
        raise NotFound(f"name: no claim uses the {kind} {request.name!r}. See `memvault graph ontology`.")
    if plain_name(known.canonical(kind, target)) == plain_name(name):
        raise InvalidInput(f"target: {target!r} and {request.name!r} are already one.")
    ruling = Ruling(kind=RULING_KIND[kind], name=name, target=target, state=RulingState.PROPOSED)
    subject = ruling_id(vault, sight.workspace, ruling)
    with vault.ledger.writing_once("rename", request.workspace, request.idempotency_key) as write:
        earlier = vault.ledger.latest(Ruling, subject)
        # What the owner has turned down comes back only if the owner asks.
        is_new = earlier is None or (caller.contract.is_owner and earlier.record != ruling)
        if is_new and not write.is_repeat:
            write.append(subject, ruling, workspace=sight.workspace)
        elif earlier:
            ruling = earlier.record
    return RulingView(id=subject, **dict(ruling))


def _grown(sight: Sight, kind: TermKind) -> Iterator[_Grown]:
    """The most used first."""
    growth = sight.ontology.growth
    core = {sight.ontology.number(kind, name) for name in CORE_TERMS[kind].values()}
    rows = growth.rows_using(kind)
    terms, firsts, counts = np.unique(growth.column(kind)[rows], return_index=True, return_counts=True)
    first_rows = {int(terms[place]): int(rows[firsts[place]]) for place in np.lexsort((firsts, -counts))}
    merged = {merge.term: merge.into for merge in growth.merges if merge.term in first_rows}
    for term, into in merged.items():
        first_rows.setdefault(into, first_rows[term])
    for term, first_row in first_rows.items():
        if term not in core:
            activated_at = growth.activated_at(kind, term)
            stage = TermStage.ACTIVE if activated_at else TermStage.SHADOW
            yield _Grown(kind, term, first_row, activated_at, TermStage.MERGED if term in merged else stage)


def _described(sight: Sight, grown: _Grown, version: int | None) -> Term | None:
    known, kind = sight.ontology, grown.kind
    name = known.spellings.get(grown.term) or sight.term_at(grown.first_row, kind)
    if name is None:
        return None
    head = sight.vault.ledger.head(grown.activated_at) if grown.activated_at else None
    return Term(
        kind=kind,
        name=name,
        stage=grown.stage,
        witnesses=len(known.growth.witnesses(kind, known.growth.with_merged(grown.term))),
        version=version,
        activated_at=from_micros(head.recorded_at) if head else None,
        merged_into=known.canonical(kind, name) if grown.stage is TermStage.MERGED else None,
    )
