from pydantic import AwareDatetime, Field

from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import Contract, Right, Role
from memvault.domain.fields import Name
from memvault.domain.uses import Use
from memvault.protocol.base import Operation, Reply, Request


class CreateTokenRequest(Request):
    name: Name
    owner: bool = False
    """Every right, in every workspace."""
    agent: bool = False
    """For hooks and MCP: it captures, proposes and recalls in every project, and reads shared workspaces."""
    worker: bool = False
    """It leases jobs, and reaches nothing else."""
    workspaces: tuple[Name, ...] = Field((), max_length=1_000)
    """Defaults to `default`, or for an agent to every project."""
    role: Role = Role.READER
    """The shipped contract to start from. What follows replaces parts of it."""
    max_sensitivity: Sensitivity | None = None
    domains: tuple[Domain, ...] = Field((), max_length=len(Domain))
    uses: tuple[Use, ...] = Field((), max_length=len(Use))
    write: bool = False
    """It may also propose claims, which go through admission."""
    curate: bool = False


class TokenInfo(Reply):
    id: str
    name: str
    contract: Contract
    revoked: bool
    recorded_at: AwareDatetime


class NewToken(TokenInfo):
    token: str
    """Shown this once. The vault keeps only a hash."""


class TokensReply(Reply):
    tokens: tuple[TokenInfo, ...]


class RevokeTokenRequest(Request):
    name: Name
    """A token's name or id."""


CREATE_TOKEN = Operation(
    "tokens", "POST", "/v1/tokens/create", Right.MANAGE, CreateTokenRequest, NewToken, "Create a token"
)
LIST_TOKENS = Operation("tokens", "GET", "/v1/tokens", Right.MANAGE, Request, TokensReply, "List tokens")
REVOKE_TOKEN = Operation(
    "tokens", "POST", "/v1/tokens/revoke", Right.MANAGE, RevokeTokenRequest, TokenInfo, "Revoke a token"
)
