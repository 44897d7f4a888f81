"""`summarize` and `dream`: the provider proposes derived claims, and admission decides on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from pydantic import ValidationError

from memvault.core.memory.admission import propose
from memvault.core.memory.drafts import ClaimDraft
from memvault.core.memory.views import open_viewer
from memvault.core.memory.write_requests import reply_to
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.recall.api import Result
from memvault.core.recall.derivation import Grounds
from memvault.core.recall.usefulness import helpful
from memvault.core.vault.dispatch import handles
from memvault.core.vault.provider import MeteredProvider, may_send
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Candidate, CandidateState, Claim
from memvault.domain.classification import Sensitivity
from memvault.domain.contract import Caller, Right, reading_up_to
from memvault.domain.entry import IdKind, Written, id_from_number, new_id
from memvault.domain.fields import RESULTS_MAX
from memvault.domain.freshness import Freshness
from memvault.domain.job import Priority
from memvault.domain.names import CORE_TYPES, plain_value
from memvault.domain.operation import WriteRequest
from memvault.domain.query import Query, Select
from memvault.features.outcomes.api import DREAM, SUMMARIZE, InferredClaim, InferredReply, SummarizeRequest
from memvault.models.derivation import CitedStatement, Purpose, StatementsOf, derive
from memvault.store.ledger import Write

DERIVATIONS_MAX = 3
MEMORIES_READ = 20
SEEDS = 4
_FRESH = (Freshness.FRESH,)
PROMPT_NUMBER = 2
"""Attestations name it. Raise it whenever the instructions change."""


class DerivedClaim(CitedStatement):
    """A statement as a claim."""

    subject: str
    key: str
    value: str
    type: str


class DerivedClaims(StatementsOf[DerivedClaim]):
    """Claims that cite memories."""


def _purpose(task: str, cites_min: int) -> Purpose[DerivedClaim]:
    return Purpose(
        DerivedClaims,
        f"{task} Each is checked against the memories that it cites, so stay close to their wording. "
        "No statement at all is a good answer.",
        statements_max=5,
        cites_min=cites_min,
        more_fields=(
            "subject: who or what it is about.",
            "key: which property of the subject, in English snake_case.",
            "value: that property's value, in words of the text.",
            f"type: one of {', '.join(CORE_TYPES)}.",
        ),
    )


PURPOSES = {
    "summarize": _purpose("Sum them up in the few claims that are most worth keeping.", cites_min=1),
    "dream": _purpose(
        "Find the patterns, lessons and links that follow from two or more of them, and that none states.",
        cites_min=2,
    ),
}


@dataclass
class InputFinder:
    """Finds the memories that a provider may derive from: fresh ones, not too far from their evidence."""

    vault: OpenVault
    caller: Caller
    workspace: str
    _too_deep: set[str] = field(default_factory=set)

    @property
    def notices(self) -> tuple[str, ...]:
        left_out = f"{len(self._too_deep)} claim(s) were left out, being {DERIVATIONS_MAX} derivations deep."
        return (left_out,) if self._too_deep else ()

    def about(self, topic: str, limit: int = MEMORIES_READ) -> list[Result]:
        return self._shallow(self._select(Select(text=topic, limit=limit)).answer.results)

    def to_dream_on(self) -> list[Result]:
        """The most useful memories and the newest, each with those nearest to it."""
        turns = zip_longest(
            helpful(self.vault, self.vault.store.workspace_id(self.workspace)), self._newest()
        )
        ids = tuple(dict.fromkeys(filter(None, chain.from_iterable(turns))))[:RESULTS_MAX]
        seeds = self._shallow(self._select(Select(ids=ids)).answer.results)[:SEEDS] if ids else []
        near = (each for seed in seeds for each in self.about(seed.text, MEMORIES_READ // SEEDS))
        return list({each.id: each for each in (*seeds, *near)}.values())[:MEMORIES_READ]

    def grounds(self, ids: Sequence[str]) -> Grounds | None:
        """Just these, if all are still fit. A query by id keeps no other memory's words in its receipt."""
        grounds = self._select(Select(ids=tuple(ids)))
        return grounds if len(grounds.answer.results) == len(ids) else None

    def _select(self, select: Select) -> Grounds:
        wanted = Query(steps=(select.model_copy(update={"statuses": _FRESH}),))
        return Grounds.of(self.vault, self.caller, self.workspace, wanted)

    def _newest(self) -> list[str]:
        viewer = open_viewer(self.vault, self.caller.contract, self.workspace)
        allowed = viewer.gate.allow(viewer.position, viewer.clock)
        numbers = allowed.corpus.memories.memory[allowed.version[allowed.passed.in_order[::-1][:RESULTS_MAX]]]
        return [id_from_number(IdKind.MEMORY, int(number)) for number in numbers]

    def _shallow(self, results: Sequence[Result]) -> list[Result]:
        self._too_deep |= {each.id for each in results if self._depth(each.id) >= DERIVATIONS_MAX}
        return [each for each in results if each.id not in self._too_deep]

    def _depth(self, memory_id: str) -> int:
        """How many derivations lie between a memory and its evidence, counted no further than the limit."""
        depth, level = 0, {memory_id}
        while depth < DERIVATIONS_MAX and (
            level := {given for each in level for given in self._inputs(each)}
        ):
            depth += 1
        return depth

    def _inputs(self, memory_id: str) -> list[str]:
        entry = self.vault.ledger.latest(Claim, memory_id)
        return entry.record.grounds if entry and entry.record.derivation else []


@handles(SUMMARIZE)
def summarize(vault: OpenVault, caller: Caller, request: SummarizeRequest) -> InferredReply:
    return _infer(vault, caller, request, "summarize", lambda inputs: inputs.about(request.topic))


@handles(DREAM)
def dream(vault: OpenVault, caller: Caller, request: WriteRequest) -> InferredReply:
    return _infer(vault, caller, request, "dream", InputFinder.to_dream_on)


def _infer(
    vault: OpenVault,
    caller: Caller,
    request: WriteRequest,
    name: str,
    choose: Callable[[InputFinder], list[Result]],
) -> InferredReply:
    caller.contract.require(Right.READ)
    key = (name, caller.id, request.workspace, request.idempotency_key)
    with vault.ledger.writing(*key) as write:
        delivered = vault.ledger.written_with(Written, write)
    if delivered:  # The provider is not paid twice.
        return _reply(vault, caller, request.workspace, delivered[0].record, ())
    provider, purpose = MeteredProvider(vault, name), PURPOSES[name]
    inputs = InputFinder(vault, _for_the_provider(vault, caller), request.workspace)
    read = choose(inputs)
    if len(read) < purpose.cites_min:
        return InferredReply(notices=(*inputs.notices, "There is too little memory to derive from."))
    shown = [each.model_dump(mode="json", include={"text", "context", "speaker"}) for each in read]
    derived = derive(provider, purpose, shown)
    drafts = [(draft, each.cites) for each in derived.statements if (draft := _draft(each))]
    grounded = [
        (draft, grounds)
        for draft, cites in drafts
        if (grounds := inputs.grounds([read[index].id for index in sorted(cites)]))
    ]
    with vault.ledger.writing(*key) as write:
        if not write.is_repeat:
            _propose(vault, write, request.workspace, f"{provider.version} {name}/{PROMPT_NUMBER}", grounded)
        written = vault.ledger.written_with(Written, write)[0].record
    malformed = derived.malformed + len(derived.statements) - len(drafts)
    dropped = {
        "were malformed, held a secret, or cited too little of what was sent": malformed,
        f"were beyond the {purpose.statements_max} that were asked for": derived.surplus,
        "cited memory that changed meanwhile": len(drafts) - len(grounded),
        "had been proposed before": len(grounded) - len(written.memories),
    }
    notices = [f"{count} proposal(s) {why}." for why, count in dropped.items() if count > 0]
    return _reply(vault, caller, request.workspace, written, (*inputs.notices, *notices))


def _draft(claim: DerivedClaim) -> ClaimDraft | None:
    fields = claim.model_dump(include={"subject", "key", "value", "type"})
    try:
        return ClaimDraft.model_validate(fields | {"statement": claim.text})
    except ValidationError:
        return None


def _for_the_provider(vault: OpenVault, caller: Caller) -> Caller:
    if may_send(vault, Sensitivity.RESTRICTED):
        return caller
    return replace(caller, contract=caller.contract.within(reading_up_to(Sensitivity.HIGH)))


def _propose(
    vault: OpenVault,
    write: Write,
    workspace: str,
    proposer: str,
    drafts: Sequence[tuple[ClaimDraft, Grounds]],
) -> None:
    """Even for the owner: these are a model's words."""
    with memory_writer(vault, write, vault.store.workspace_id(workspace), Priority.AWAITED) as writer:
        claims = (grounds.claim(writer, draft) for draft, grounds in drafts)
        ids = propose(
            writer, [Candidate(claim=each, proposer=proposer) for each in claims if _is_new(writer, each)]
        )
    write.append(new_id(IdKind.WRITE), Written(memories=tuple(dict.fromkeys(ids))))


def _is_new(writer: MemoryWriter, claim: Claim) -> bool:
    """What was decided on the same inputs stays decided, so that the owner's rejection holds."""
    earlier = (entry.record for entry in writer.vault.ledger.children(Candidate, writer.slot_of("", claim)))
    return not any(
        each.state is not CandidateState.DISCARDED
        and plain_value(each.claim.value) == plain_value(claim.value)
        and set(each.claim.grounds) == set(claim.grounds)
        for each in earlier
    )


def _reply(
    vault: OpenVault, caller: Caller, workspace: str, written: Written, notices: Sequence[str]
) -> InferredReply:
    claims = []
    for claim_id in written.memories:
        if candidate := vault.ledger.latest(Candidate, claim_id):
            claim = candidate.record.claim
            standing = reply_to(vault, caller, workspace, Written(memories=(claim_id,)))
            claims.append(InferredClaim(**dict(standing), text=claim.text, derived_from=tuple(claim.grounds)))
    stuck = dict.fromkeys(notice for claim in claims for notice in claim.notices)
    return InferredReply(claims=tuple(claims), notices=(*notices, *stuck))
