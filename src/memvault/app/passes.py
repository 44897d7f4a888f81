"""Signing a browser in and out. A pass is worth what its token is, and ends when that is revoked."""

from datetime import timedelta

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.domain.contract import LOCAL_OWNER, Caller, Token
from memvault.domain.errors import Unauthenticated
from memvault.protocol.base import Reply
from memvault.protocol.passes import CREATE_PASS, END_PASS, EndPassRequest, Pass, PassRequest
from memvault.store.passes import Issued, Passes

LINK_LIFE = timedelta(minutes=15)
BROWSER_LIFE = timedelta(days=30)


@handles(CREATE_PASS)
def create_pass(vault: OpenVault, caller: Caller, request: PassRequest) -> Pass:
    now = vault.clock()
    expires_at = now + (LINK_LIFE if request.once else BROWSER_LIFE)
    issued = Issued(caller=caller.id, once=request.once, expires_at=expires_at)
    return Pass(secret=Passes(vault.home).issue(issued, now), expires_at=expires_at)


@handles(END_PASS)
def end_pass(vault: OpenVault, caller: Caller, request: EndPassRequest) -> Reply:
    Passes(vault.home).end(request.secret)
    return Reply()


def bearer_of(vault: OpenVault, secret: str) -> Caller:
    issued = Passes(vault.home).use(secret, vault.clock())
    if issued and issued.caller == LOCAL_OWNER.id:
        return LOCAL_OWNER
    token = vault.ledger.latest(Token, issued.caller) if issued else None
    if token is None or token.record.revoked:
        raise Unauthenticated("This sign-in has ended, or its link was used. Run `memvault open` again.")
    return Caller(token.record.name, token.record.contract, token.subject)
