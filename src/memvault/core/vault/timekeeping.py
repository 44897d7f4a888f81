"""Doubts about the clock, and the owner's word that it is right."""

from collections.abc import Iterator
from datetime import timedelta

from memvault.core.vault.api import SHOW_CLOCK, ClockReply
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import DRIFT
from memvault.domain.contract import Caller
from memvault.domain.operation import Request
from memvault.store.timekeeping import lead, recent_leap

EXPIRY_WAITS_MARKER = "expiry waits"
_WAY_OUT = "Set the clock right, or if it is, run `memvault clock --confirm`."


@handles(SHOW_CLOCK)
def show_clock(vault: OpenVault, caller: Caller, request: Request) -> ClockReply:
    return ClockReply(now=vault.clock(), doubts=tuple(clock_doubts(vault)))


def clock_doubts(vault: OpenVault) -> Iterator[str]:
    now = vault.clock()
    if (behind := lead(vault.ledger, now)) > DRIFT:
        yield f"The clock is behind the vault's last entry, of {now + behind:%F %R} UTC. {_WAY_OUT}"
    elif leap := recent_leap(vault.ledger, now):
        days = round(leap.length / timedelta(days=1))
        yield (
            f"The clock leapt {days:,} days, from {leap.start:%F} to {leap.end:%F}, or the vault lay unused. "
            f"Retention does not count that time. {_WAY_OUT}"
        )
    elif vault.store.markers.get(EXPIRY_WAITS_MARKER) is not None:
        yield f"Expiry waits: the vault did not see all the time pass that the clock shows. {_WAY_OUT}"
