"""Passes: short-lived stand-ins for an owner's token, for a browser."""

from pydantic import AwareDatetime

from memvault.domain.contract import Right
from memvault.domain.fields import Name
from memvault.protocol.base import Operation, Reply, Request

SIGN_IN_PATH = "/sign-in"


class PassRequest(Request):
    once: bool = False
    """For a link: it lasts minutes, and ends at its first use."""


class Pass(Reply):
    secret: str
    """Sent as a bearer token."""
    expires_at: AwareDatetime


class EndPassRequest(Request):
    secret: Name


CREATE_PASS = Operation(
    "passes", "POST", "/v1/passes/create", Right.MANAGE, PassRequest, Pass, "Sign a browser in"
)
END_PASS = Operation("passes", "POST", "/v1/passes/end", Right.MANAGE, EndPassRequest, Reply, "Sign it out")
