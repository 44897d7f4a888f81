"""Claims, the candidates that may become claims, and the signed record of each decision on one."""

import hashlib
from abc import abstractmethod
from datetime import datetime
from enum import StrEnum

from pydantic import AwareDatetime

from memvault.domain.admission import Outcome, Reason, Signals, Verification
from memvault.domain.classification import Reliability
from memvault.domain.entry import Record
from memvault.domain.memory import Evidence, Memory
from memvault.domain.names import CORE_TYPES
from memvault.domain.query import Receipt
from memvault.domain.source import Source, SourceKind
from memvault.domain.statements import canonical_json
from memvault.domain.value import Value


class Relation(Value):
    """How a claim connects two things."""

    subject: str
    predicate: str
    object: str


class Dispute(Value):
    """A time in which a claim and another contradict each other."""

    other: str
    starts_at: AwareDatetime
    ends_at: AwareDatetime | None = None
    is_challenger: bool
    """This side came later, and was not strong enough to supersede the other."""

    def covers(self, moment: datetime) -> bool:
        return self.starts_at <= moment and (self.ends_at is None or moment < self.ends_at)


class Input(Value):
    """A memory that a claim was derived from."""

    memory: str
    accepted_trouble: str | None = None
    """What was already wrong with it when the claim was derived or last approved."""


class Derivation(Value):
    """The recall that a derived claim came of."""

    receipt: Receipt
    inputs: tuple[Input, ...]


class Claim(Memory):
    """A memory of the form (subject, key, value), each as it was written. `text` is its statement."""

    entry_kind = "claim"

    subject: str
    key: str
    value: str
    type: str = CORE_TYPES[0]
    entities: tuple[str, ...] = ()
    relations: tuple[Relation, ...] = ()
    uncertainty: str | None = None
    derivation: Derivation | None = None

    reliability: Reliability
    by_owner: bool = False
    may_coexist: bool = False
    """The extractor takes the key to have many values. That supersedes nothing, and declares nothing."""
    learned_at: AwareDatetime
    stated_end: AwareDatetime | None = None
    evidence_changed_at: AwareDatetime | None = None
    evidence_ended_at: AwareDatetime | None = None
    suspended_at: AwareDatetime | None = None
    expires_at: AwareDatetime | None = None
    quotes_revoked: bool = False
    """Its passage or one of its inputs is revoked, whatever the owner says of the claim itself."""

    # What follows from the other claims of its subject and key, as `valid_to` does. See `timeline`.
    served_from: AwareDatetime | None = None
    superseded_by: str | None = None
    merged_into: str | None = None
    supporters: tuple[str, ...] = ()
    disputes: tuple[Dispute, ...] = ()

    @property
    def is_a_sentence(self) -> bool:
        """Kept whole, with no model to find its value. It behaves as a passage does in ranking."""
        return self.value == self.text

    @property
    def is_verbatim(self) -> bool:
        """It is nothing but its own quotes."""
        return self.is_a_sentence and all((each.excerpt or "") in self.text for each in self.evidence)

    @property
    def indexed_text(self) -> str:
        if self.is_a_sentence:
            return self.text
        return f"{self.subject} {self.key.replace('_', ' ')}: {self.value}\n{self.text}"

    @property
    def recallable_from(self) -> datetime | None:
        return None if self.withdrawal else self.served_from

    @property
    def is_revoked(self) -> bool:
        return self.quotes_revoked or super().is_revoked

    @property
    def grounds(self) -> list[str]:
        """The memories that it quotes."""
        if self.derivation:
            return [given.memory for given in self.derivation.inputs]
        return [evidence.passage for evidence in self.evidence if evidence.passage]

    @property
    def successor(self) -> str | None:
        return self.superseded_by or super().successor

    @property
    def own_end(self) -> datetime | None:
        return min(filter(None, (self.stated_end, self.evidence_ended_at, self.suspended_at)), default=None)


class CandidateState(StrEnum):
    """How far a candidate has come."""

    PENDING_VERIFICATION = "pending_verification"
    QUARANTINED = "quarantined"
    ADMITTED = "admitted"
    DISCARDED = "discarded"
    REJECTED = "rejected"
    SETTLED = "settled"
    """Its evidence went, or the same value was admitted from elsewhere."""


class Unadmitted(Record):
    """What may become a memory. It is never indexed, and on admission the memory takes its id."""

    state: CandidateState = CandidateState.PENDING_VERIFICATION
    reasons: tuple[Reason, ...] = ()
    rival: str | None = None
    """For a page's edit, the memory that the vault had put in the edited one's place."""

    @property
    @abstractmethod
    def memory(self) -> Memory: ...

    @property
    def is_open(self) -> bool:
        return self.state in (CandidateState.PENDING_VERIFICATION, CandidateState.QUARANTINED)


class HeldPassage(Unadmitted):
    """Something said in a session, which the policy did not let in."""

    entry_kind = "held"

    passage: Memory
    state: CandidateState = CandidateState.QUARANTINED

    @property
    def memory(self) -> Memory:
        return self.passage


class Candidate(Unadmitted):
    """A proposed claim."""

    entry_kind = "candidate"

    claim: Claim
    proposer: str
    """A model's version, or a token's name."""
    temporary: bool = False
    self_attested: bool = False
    from_dialogue: bool = False
    """An agent's wording of what the owner told it, which is judged against the turns around its quote."""
    verification: Verification | None = None

    @property
    def memory(self) -> Claim:
        return self.claim


class RestsOn(Record):
    """A link from its subject to its parent, which that rests on: a source, a passage or an input claim.

    The subject is a claim, or an agent's note, which rests on the session that it was written in.
    """

    entry_kind = "rests_on"


class Extracted(Record):
    """A note that a passage has been to the extractor, and is not sent again."""

    entry_kind = "extracted"

    extractor: str
    proposed: int
    discarded: int
    """Proposals that were malformed, held a secret, or whose quote is not in the passage."""


MEMORY_KINDS = (Memory, Claim)
UNADMITTED_KINDS: tuple[type[Unadmitted], ...] = (Candidate, HeldPassage)


def cited_snapshot(memory: Memory, evidence: Evidence, source: Source) -> str:
    """A standing passage of a file is in its current snapshot: had it moved, it would have a new version."""
    follows = memory.in_source and not isinstance(memory, Claim) and source.kind is not SourceKind.SESSION
    return source.snapshot if follows else evidence.snapshot


class Attestation(Record):
    """The signed record of one decision to admit a memory, or not to."""

    entry_kind = "attestation"

    memory: str
    claim_sha256: str
    evidence_sha256: str
    signals: Signals | None = None
    """Absent where the owner decided."""
    policy: str | None = None
    models: tuple[str, ...] = ()
    outcome: Outcome
    reasons: tuple[Reason, ...] = ()
    decided_by: str
    decided_at: AwareDatetime
    signature: str = ""
    """Ed25519, in hex, over `signed_bytes`."""

    def signed_bytes(self) -> bytes:
        # Without defaults, a field that a later version adds leaves old signatures valid.
        return canonical_json(self.model_dump(mode="json", exclude={"signature"}, exclude_defaults=True))


def claim_digest(memory: Memory) -> str:
    about = [memory.subject, memory.key, memory.value] if isinstance(memory, Claim) else [memory.speaker]
    return _digest([*about, memory.text, memory.valid_from.isoformat()])


def evidence_digest(claim: Memory) -> str:
    return _digest([[e.source, e.snapshot, e.locator.model_dump(), claim.quotes(e)] for e in claim.evidence])


def _digest(document: object) -> str:
    return hashlib.sha256(canonical_json(document)).hexdigest()


class Confidence(Value):
    """How far a claim is believed, as a Beta distribution. Only independent evidence moves it."""

    alpha: float
    beta: float
    mean: float
    deviation: float
    witnesses: int
