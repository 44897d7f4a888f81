"""Bearer tokens, `mv_<id>_<secret>`, and the browser sessions that stand in for them.

The ledger keeps the secret's hash, and the contract. A browser session is worth what its token is, and ends
when that is revoked.
"""

import hashlib
import hmac
import re
import secrets
from datetime import timedelta

from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import (
    CONTRACT_BY_ROLE,
    LOCAL_OWNER,
    OWNER_CONTRACT,
    WORKER_CONTRACT,
    Caller,
    Contract,
    Right,
    Token,
    TokenRole,
)
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.freshness import CHECKS
from memvault.domain.operation import DEFAULT_WORKSPACE, Reply, Request
from memvault.errors import InvalidInput, NotFound, Unauthenticated
from memvault.features.access.api import (
    CREATE_TOKEN,
    LIST_TOKENS,
    REVOKE_TOKEN,
    SIGN_IN,
    SIGN_OUT,
    BrowserSession,
    CreateTokenRequest,
    NewToken,
    RevokeTokenRequest,
    SignInRequest,
    SignOutRequest,
    TokenInfo,
    TokensReply,
)
from memvault.store.browser_sessions import BROWSER_SESSION_PREFIX, BrowserSessions, Issued
from memvault.store.database import explained_storage_errors

LINK_LIFE = timedelta(minutes=15)
BROWSER_LIFE = timedelta(days=30)

_SHAPE = re.compile(r"mv_([0-9a-f]{16})_([\w-]{43})", re.ASCII)


@handles(CREATE_TOKEN)
def create_token(vault: OpenVault, caller: Caller, request: CreateTokenRequest) -> NewToken:
    token_id, secret = new_id(IdKind.TOKEN), secrets.token_urlsafe(32)
    token = Token(name=request.name, secret_sha256=_hash(secret), contract=_contract(request))
    with vault.ledger.writing("token", token_id) as write:
        if _find_live(vault, request.name):
            raise InvalidInput(
                f"name: a token called {request.name!r} exists. Revoke it, or choose another name."
            )
        entry = write.append(token_id, token)
    return NewToken(**dict(_info(entry)), token=f"mv_{token_id.partition('_')[2]}_{secret}")


@handles(LIST_TOKENS)
def list_tokens(vault: OpenVault, caller: Caller, request: Request) -> TokensReply:
    return TokensReply(tokens=tuple(map(_info, vault.ledger.current(Token, None))))


@handles(REVOKE_TOKEN)
def revoke_token(vault: OpenVault, caller: Caller, request: RevokeTokenRequest) -> TokenInfo:
    entry = _find_live(vault, request.name)
    if entry is None:
        raise NotFound(f"No live token is called {request.name!r}. See `memvault token list`.")
    with vault.ledger.writing("revoke", entry.subject) as write:
        return _info(entry if write.is_repeat else write.revise(entry, entry.record.but(revoked=True)))


def authenticate(vault: OpenVault, presented: str | None) -> Caller:
    if not presented:
        raise Unauthenticated("A bearer token is needed. Make one with `memvault token create NAME`.")
    if presented.startswith(BROWSER_SESSION_PREFIX):
        with explained_storage_errors():
            return _signed_in(vault, presented)
    if match := _SHAPE.fullmatch(presented.strip()):
        with explained_storage_errors():
            entry = vault.ledger.latest(Token, f"{IdKind.TOKEN}_{match[1]}")
        if (
            entry
            and not entry.record.revoked
            and hmac.compare_digest(entry.record.secret_sha256, _hash(match[2]))
        ):
            return Caller(entry.record.name, entry.record.contract, entry.subject)
    raise Unauthenticated("The token is unknown or was revoked.")


@handles(SIGN_IN)
def sign_in(vault: OpenVault, caller: Caller, request: SignInRequest) -> BrowserSession:
    now = vault.clock()
    expires_at = now + (LINK_LIFE if request.once else BROWSER_LIFE)
    issued = Issued(caller=caller.id, once=request.once, expires_at=expires_at)
    return BrowserSession(secret=BrowserSessions(vault.home).issue(issued, now), expires_at=expires_at)


@handles(SIGN_OUT)
def sign_out(vault: OpenVault, caller: Caller, request: SignOutRequest) -> Reply:
    BrowserSessions(vault.home).end(request.secret)
    return Reply()


def _signed_in(vault: OpenVault, secret: str) -> Caller:
    issued = BrowserSessions(vault.home).use(secret, vault.clock())
    if issued and issued.caller == LOCAL_OWNER.id:
        return LOCAL_OWNER
    token = vault.ledger.latest(Token, issued.caller) if issued else None
    if token is None or token.record.revoked:
        raise Unauthenticated("This sign-in has ended, or its link was used. Run `memvault open` again.")
    return Caller(token.record.name, token.record.contract, token.subject)


def _contract(request: CreateTokenRequest) -> Contract:
    if request.worker:
        if request != CreateTokenRequest(name=request.name, worker=True):
            raise InvalidInput("worker: a worker's token takes no other right or limit.")
        return WORKER_CONTRACT
    if request.owner:
        unlimited = CreateTokenRequest(
            name=request.name, owner=True, write=request.write, curate=request.curate
        )
        if limits := [field for field, value in request if value != getattr(unlimited, field)]:
            raise InvalidInput(
                f"{', '.join(limits)}: an owner's token has no limits. Leave them out, or choose a role."
            )
        return OWNER_CONTRACT
    if request.agent and request.role not in (TokenRole.READER, TokenRole.CODING):
        raise InvalidInput(
            f"role: an agent's token has the role coding, not {request.role}. Give one of the two."
        )
    base = CONTRACT_BY_ROLE[TokenRole.CODING if request.agent else request.role]
    further = {Right.WRITE: request.write, Right.CURATE: request.curate}
    uses = request.uses or base.uses
    # History, the journal and replay name no use, so the contract itself must not reach above its uses.
    reach = max((CHECKS[use].max_sensitivity for use in uses), key=lambda each: each.rank)
    if request.max_sensitivity and request.max_sensitivity.rank > reach.rank:
        raise InvalidInput(
            f"max_sensitivity: its uses ({', '.join(uses)}) go up to {reach}. Lower it, or add a use."
        )
    usual = min(base.max_sensitivity, reach, key=lambda each: each.rank)
    return base.model_copy(
        update={
            "rights": tuple(right for right in Right if right in base.rights or further.get(right)),
            "workspaces": request.workspaces or base.workspaces or (DEFAULT_WORKSPACE,),
            "max_sensitivity": request.max_sensitivity or usual,
            "domains": request.domains or base.domains,
            "uses": uses,
        }
    )


def _find_live(vault: OpenVault, name: str) -> Entry[Token] | None:
    live = (entry for entry in vault.ledger.current(Token, None) if not entry.record.revoked)
    return next((entry for entry in live if name in (entry.subject, entry.record.name)), None)


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()  # 256 random bits need no slow hash.


def _info(entry: Entry[Token]) -> TokenInfo:
    token = entry.record
    return TokenInfo(
        id=entry.subject,
        name=token.name,
        contract=token.contract,
        revoked=token.revoked,
        recorded_at=entry.recorded_at,
    )
