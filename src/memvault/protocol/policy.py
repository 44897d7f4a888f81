from pydantic import AwareDatetime, Field

from memvault.domain.classifying import FolderRule
from memvault.domain.contract import Right
from memvault.domain.fields import Line, Name
from memvault.domain.policy import Policy
from memvault.protocol.base import Operation, Reply, Request


class PolicyRequest(Request):
    values: dict[Name, bool | float | Name] = Field(default_factory=dict)
    """By the setting's name, such as `retention.session_days`."""
    rules: tuple[FolderRule, ...] = ()
    """Each goes last, in place of any rule for its path."""
    lift: tuple[Line, ...] = ()
    """The paths of rules to remove."""


class PolicyReply(Reply):
    policy: Policy
    overruled: tuple[str, ...]
    """Settings that say otherwise, and are not in force."""


class ClockReply(Reply):
    now: AwareDatetime
    doubts: tuple[str, ...]


SHOW_POLICY = Operation(
    "policy",
    "GET",
    "/v1/policy",
    Right.MANAGE,
    Request,
    PolicyReply,
    "Retention, classification and the pages' switches",
)
SET_POLICY = Operation(
    "policy", "POST", "/v1/policy/set", Right.MANAGE, PolicyRequest, PolicyReply, "Change parts of the policy"
)
SHOW_CLOCK = Operation(
    "timekeeping", "GET", "/v1/clock", Right.MANAGE, Request, ClockReply, "The clock, and any doubt about it"
)
CONFIRM_CLOCK = Operation(
    "timekeeping",
    "POST",
    "/v1/clock/confirm",
    Right.MANAGE,
    Request,
    ClockReply,
    "Say that the clock is right",
)
