"""What one token may read, write and do."""

from dataclasses import dataclass
from enum import StrEnum

from memvault.domain.classification import Sensitivity
from memvault.domain.entry import Record
from memvault.domain.errors import Forbidden
from memvault.domain.value import Value


class Right(StrEnum):
    READ = "read"
    WRITE = "write"
    MANAGE = "manage"
    """Everything that only the owner does. It reaches every workspace."""


class Contract(Value):
    """Whatever it does not name is refused."""

    rights: tuple[Right, ...] = ()
    workspaces: tuple[str, ...] = ()
    max_sensitivity: Sensitivity = Sensitivity.LOW

    @property
    def is_owner(self) -> bool:
        return Right.MANAGE in self.rights

    def require(self, right: Right) -> None:
        if right not in self.rights:
            raise Forbidden(f"This token lacks the right to {right}. The owner can create one that has it.")

    def require_workspace(self, workspace: str) -> None:
        if not self.is_owner and workspace not in self.workspaces:
            raise Forbidden(f"This token's contract does not name the workspace {workspace!r}.")

    def within(self, other: "Contract") -> "Contract":
        """This contract, reading no more than `other` does."""
        limit = min(self.max_sensitivity, other.max_sensitivity, key=lambda sensitivity: sensitivity.rank)
        return self.model_copy(update={"max_sensitivity": limit})


class Token(Record):
    entry_kind = "token"

    name: str
    secret_sha256: str
    contract: Contract
    revoked: bool = False


@dataclass(frozen=True)
class Caller:
    name: str
    contract: Contract


OWNER_CONTRACT = Contract(rights=tuple(Right), max_sensitivity=Sensitivity.RESTRICTED)
LOCAL_OWNER = Caller("owner", OWNER_CONTRACT)
