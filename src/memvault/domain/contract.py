"""What one token may read, write and do, and the actions that wait for the owner."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

from memvault.domain.agents import OUTSIDE_WORKSPACE, PROJECT_WORKSPACE_PREFIX
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.entry import Record
from memvault.domain.freshness import CHECKS, EXTERNAL_USES, Checks, Use
from memvault.domain.value import Value
from memvault.errors import Forbidden


class Right(StrEnum):
    """A kind of operation that a contract can allow."""

    READ = "read"
    WRITE = "write"
    """Propose claims, which go through admission."""
    CAPTURE = "capture"
    CURATE = "curate"
    """See workspaces and proposals, and declare cardinalities."""
    WORK = "work"
    """Lease jobs and hand in their results."""
    MANAGE = "manage"
    """Everything that only the owner does. It reaches every workspace."""


class Contract(Value):
    """What one token may read, write and do. Whatever it does not name is refused."""

    rights: tuple[Right, ...] = ()
    workspaces: tuple[str, ...] = ()
    """Names. One that ends in `*` stands for every name that starts so."""
    reads_shared: bool = False
    max_sensitivity: Sensitivity = Sensitivity.LOW
    domains: tuple[Domain, ...] = ()
    uses: tuple[Use, ...] = ()
    """The first is taken where a request names none."""
    names_withheld: bool = False
    """It is told the keys, never the values, of claims that it may not read."""

    @property
    def is_owner(self) -> bool:
        return Right.MANAGE in self.rights

    @property
    def external_uses(self) -> tuple[Use, ...]:
        return tuple(use for use in self.uses if use in EXTERNAL_USES)

    def require(self, right: Right) -> None:
        if right not in self.rights:
            raise Forbidden(f"This token lacks the right to {right}. The owner can create one that has it.")

    def names(self, workspace: str) -> bool:
        starts = tuple(name[:-1] for name in self.workspaces if name.endswith("*"))
        return self.is_owner or workspace in self.workspaces or workspace.startswith(starts)

    def require_workspace(self, workspace: str) -> None:
        if not self.names(workspace):
            raise Forbidden(f"This token's contract does not name the workspace {workspace!r}.")

    def within(self, other: "Contract") -> "Contract":
        """This contract, reading no more than `other` does."""
        limit = min(self.max_sensitivity, other.max_sensitivity, key=lambda sensitivity: sensitivity.rank)
        domains = tuple(domain for domain in self.domains if domain in other.domains)
        return self.model_copy(update={"max_sensitivity": limit, "domains": domains})

    def checks_of(self, use: Use | None) -> Checks:
        if not self.uses or (use and use not in self.uses):
            raise Forbidden(f"This token's contract does not allow the use {use or 'of memory'}.")
        return CHECKS[use or self.uses[0]]

    def for_use(self, use: Use | None) -> "Contract":
        return self.within(self.model_copy(update={"max_sensitivity": self.checks_of(use).max_sensitivity}))


class Token(Record):
    """A name and a contract, for whoever holds the secret."""

    entry_kind = "token"

    name: str
    secret_sha256: str
    contract: Contract
    revoked: bool = False


@dataclass(frozen=True)
class Caller:
    """Whoever asks for an operation."""

    name: str
    contract: Contract
    id: str = "local"
    """Its token's id. Unlike a name, it may stand in a plain column."""

    def as_agent(self, workspace: str) -> "Caller":
        """An agent that holds the owner's token still does not speak for the owner."""
        limited = AGENT_CONTRACT.model_copy(update={"workspaces": (workspace,)})
        return Caller(f"agent of {self.name}", limited, self.id) if self.contract.is_owner else self


WORK_DOMAINS = (Domain.SHARED, Domain.PROFESSIONAL)
OWNER_CONTRACT = Contract(
    rights=tuple(Right),
    max_sensitivity=Sensitivity.RESTRICTED,
    domains=tuple(Domain),
    uses=tuple(dict.fromkeys((Use.DECISION_SUPPORT, *Use))),
)
LOCAL_OWNER = Caller("owner", OWNER_CONTRACT)
AGENT_CONTRACT = Contract(
    rights=(Right.READ, Right.WRITE, Right.CAPTURE),
    workspaces=(f"{PROJECT_WORKSPACE_PREFIX}*", OUTSIDE_WORKSPACE),
    reads_shared=True,
    max_sensitivity=Sensitivity.MEDIUM,
    domains=WORK_DOMAINS,
    uses=(Use.DECISION_SUPPORT, Use.INTERNAL_DRAFT),
)
"""For the coding agents on one of the owner's machines."""
WORKER_CONTRACT = Contract(rights=(Right.WORK,))


class TokenRole(StrEnum):
    """A ready-made contract for a kind of agent."""

    READER = "reader"
    CODING = "coding"
    EMAIL = "email"
    CALENDAR = "calendar"


CONTRACT_BY_ROLE = {
    TokenRole.READER: Contract(
        rights=(Right.READ,),
        max_sensitivity=Sensitivity.MEDIUM,
        domains=WORK_DOMAINS,
        uses=(Use.DECISION_SUPPORT,),
    ),
    TokenRole.CODING: AGENT_CONTRACT,
    TokenRole.EMAIL: Contract(
        rights=(Right.READ, Right.WRITE),
        max_sensitivity=Sensitivity.MEDIUM,
        domains=WORK_DOMAINS,
        uses=(Use.EXTERNAL_DRAFT, Use.INTERACTION_BRIEF, Use.INTERNAL_DRAFT),
    ),
    TokenRole.CALENDAR: Contract(
        rights=(Right.READ, Right.WRITE),
        max_sensitivity=Sensitivity.LOW,
        domains=(*WORK_DOMAINS, Domain.PERSONAL),
        uses=(Use.INTERACTION_BRIEF, Use.EXTERNAL_SYSTEM_UPDATE),
        names_withheld=True,
    ),
}


def reading_up_to(sensitivity: Sensitivity) -> Contract:
    """For the vault's own jobs, which choose what the provider may be sent."""
    return Contract(max_sensitivity=sensitivity, domains=tuple(Domain))


class ActionState(StrEnum):
    """What the owner has said of an action, and whether it was used."""

    WAITING = "waiting"
    CONFIRMED = "confirmed"
    DECLINED = "declined"
    USED = "used"


class Action(Record):
    """Something that an agent wants to do outside, which waits for the owner."""

    entry_kind = "action"

    use: Use
    content: str
    """With secrets masked. The digest is of the content as it was given."""
    sha256: str
    memories: tuple[str, ...]
    requested_by: str
    state: ActionState = ActionState.WAITING

    @property
    def is_closed(self) -> bool:
        return self.state in (ActionState.DECLINED, ActionState.USED)


def content_digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()
