from enum import StrEnum

from pydantic import Field

from memvault.domain.contract import Right
from memvault.domain.fields import Name
from memvault.domain.names import Cardinality, RulingKind, RulingState
from memvault.protocol.base import Operation, Reply, WorkspaceRequest, WriteRequest


class Match(StrEnum):
    REUSE = "reuse"
    UNCERTAIN = "uncertain"
    NEW = "new"


class ReconcileRequest(WorkspaceRequest):
    subject: Name
    key: Name | None = None


class Reconciled(Reply):
    match: Match
    name: str
    """The name that a write would use."""
    similar: tuple[str, ...] = ()


class ReconcileReply(Reply):
    subject: Reconciled
    key: Reconciled | None = None


class NearDuplicate(Reply):
    name: str
    other: str
    likeness: float


class CensusReply(Reply):
    subjects: dict[str, int]
    """How many claims each has."""
    keys: dict[str, int]
    similar_subjects: tuple[NearDuplicate, ...]
    similar_keys: tuple[NearDuplicate, ...]


class RulingView(Reply):
    id: str
    kind: RulingKind
    name: str
    target: str
    claims: tuple[str, ...] = ()
    state: RulingState
    score: float = 0
    why: str = ""


class AuditReply(Reply):
    proposals: tuple[RulingView, ...]
    """The likeliest first. Only a link between two memories has any effect before it is ratified."""
    ratified: tuple[RulingView, ...]


class RuleRequest(WriteRequest):
    id: Name
    state: RulingState = Field(RulingState.RATIFIED)
    name: Name | None = None
    """For a split, the new subject's name."""


class ReplacementRequest(WriteRequest):
    id: Name
    """The earlier memory."""
    confirmed: bool
    """True ends it. False lets both stand, for good."""
    by: Name | None = None
    """The later one, where no link names it."""


class AliasRequest(WriteRequest):
    name: Name
    target: Name
    of_key: bool = False


class CardinalityRequest(WriteRequest):
    key: Name
    cardinality: Cardinality


RECONCILE = Operation(
    "names",
    "POST",
    "/v1/names/reconcile",
    Right.READ,
    ReconcileRequest,
    ReconcileReply,
    "Match names with live ones",
)
CENSUS = Operation(
    "names",
    "GET",
    "/v1/names/census",
    Right.READ,
    WorkspaceRequest,
    CensusReply,
    "Live names and near-duplicates",
)
AUDIT = Operation("audit", "GET", "/v1/audit", Right.CURATE, WorkspaceRequest, AuditReply, "Ranked proposals")
RULE = Operation(
    "rulings", "POST", "/v1/names/decide", Right.MANAGE, RuleRequest, RulingView, "Ratify, dismiss or revert"
)
RULE_ON_REPLACEMENT = Operation(
    "rulings",
    "POST",
    "/v1/replacements",
    Right.MANAGE,
    ReplacementRequest,
    RulingView,
    "Confirm or undo a replacement",
)
ALIAS = Operation(
    "rulings", "POST", "/v1/names/alias", Right.MANAGE, AliasRequest, RulingView, "Declare an alias"
)
DECLARE_CARDINALITY = Operation(
    "rulings",
    "POST",
    "/v1/names/cardinality",
    Right.CURATE,
    CardinalityRequest,
    RulingView,
    "Declare a key single or multi",
)
