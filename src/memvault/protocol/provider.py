from memvault.domain.contract import Right
from memvault.protocol.base import Operation, Reply, Request


class DayUsage(Reply):
    day: str
    purpose: str
    calls: int
    input_tokens: int
    output_tokens: int


class ProviderReply(Reply):
    provider: str | None
    paused: bool
    outage: str | None
    tokens_today: int
    daily_tokens: int
    usage: tuple[DayUsage, ...]
    """The last 30 days, in UTC."""


class PauseRequest(Request):
    paused: bool


PROVIDER = Operation(
    "usage", "GET", "/v1/provider", Right.MANAGE, Request, ProviderReply, "The provider and its usage"
)
PAUSE = Operation(
    "usage", "POST", "/v1/provider/pause", Right.MANAGE, PauseRequest, ProviderReply, "Pause or resume it"
)
