"""What a derived claim rests on: the memories that a query gave, and their own quotes."""

from dataclasses import dataclass
from typing import Self

from memvault.core.memory.admission import submit
from memvault.core.memory.api import WriteReply
from memvault.core.memory.drafts import ClaimDraft
from memvault.core.memory.write_requests import write_memories
from memvault.core.memory.writer import MemoryWriter
from memvault.core.recall.api import DERIVE, DeriveRequest, QueryRequest, RecallReply, Result
from memvault.core.recall.recall import query
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Candidate, Claim, Derivation, Input
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.entry import Written
from memvault.domain.fields import checked_input
from memvault.domain.memory import Evidence
from memvault.domain.query import Query
from memvault.domain.source import Source
from memvault.errors import InvalidInput, NotFound

INPUTS_MAX = 20


@dataclass(frozen=True)
class Grounds:
    """The results of a query, as what a derived claim rests on."""

    answer: RecallReply

    @classmethod
    def of(cls, vault: OpenVault, caller: Caller, workspace: str, wanted: Query) -> Self:
        """Call outside a write."""
        return cls(query(vault, caller, QueryRequest(workspace=workspace, query=wanted.masked())))

    def claim(self, writer: MemoryWriter, draft: ClaimDraft) -> Claim:
        results, receipt, now = self.answer.results, self.answer.receipt, writer.write.now
        evidence = tuple(dict.fromkeys(each for result in results for each in self._evidence(writer, result)))
        source = writer.vault.ledger.latest(Source, evidence[0].source)
        assert source is not None  # A source is purged with its memories.
        inputs = tuple(
            Input(memory=result.id, accepted_trouble=writer.trouble_with(result.id, receipt.position))
            for result in results
        )
        return draft.as_claim(evidence, source.record, now, now).but(
            reliability=Reliability.INFERENCE, derivation=Derivation(receipt=receipt, inputs=inputs)
        )

    def _evidence(self, writer: MemoryWriter, result: Result) -> list[Evidence]:
        """A result also cites its supporters and duplicates. They are no inputs, so nothing follows them."""
        versions = (
            entry
            for kind in MEMORY_KINDS
            for entry in writer.vault.ledger.history(kind, result.id, self.answer.receipt.position)
        )
        own = {quote for entry in versions for quote in entry.record.sourced_quotes}
        if not own:
            raise NotFound(f"The memory {result.id} was purged meanwhile. Ask again.")
        return [
            Evidence(source=c.source_id, snapshot=c.snapshot, locator=c.locator, excerpt=c.quote)
            for c in result.citations
            if (c.source_id, c.quote) in own
        ]


@handles(DERIVE)
def derive(vault: OpenVault, caller: Caller, request: DeriveRequest) -> WriteReply:
    with checked_input():
        draft = ClaimDraft.model_validate(
            request.model_dump(include={"subject", "key", "value", "type"}) | {"statement": request.text}
        )
    grounds = Grounds.of(vault, caller, request.workspace, request.query)
    if not 0 < (count := len(grounds.answer.results)) <= INPUTS_MAX:
        raise InvalidInput(f"query: it gives {count} memories, and a claim rests on 1 to {INPUTS_MAX}.")

    def act(writer: MemoryWriter) -> Written:
        claim = grounds.claim(writer, draft)
        return Written(memories=(submit(writer, caller, Candidate(claim=claim, proposer=caller.name)),))

    return write_memories(vault, caller, request, act)
