"""Draining the hook's spool through the library's back end, local or remote."""

from pathlib import Path
from typing import Any

from memvault.client.backend import Backend
from memvault.client.contact import keep_up
from memvault.client.hook.spool import Spool
from memvault.client.hook.witness import Witness
from memvault.protocol.sessions import CAPTURE, CaptureRequest


def drain_spool(home: Path, backend: Backend, *, thorough: bool = False) -> int:
    """Deliver every waiting event, and count those that the vault now holds.

    Kept events that the vault has lost go too. With nothing waiting, a server is asked about those
    once a minute, unless `thorough`.
    """

    def send(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        reply = backend.call(CAPTURE, CaptureRequest(events=tuple(events)))
        return [captured.model_dump(mode="json") for captured in reply.events]

    spool = Spool(str(home))
    delivered = spool.drain(send)
    is_due = thorough or delivered or not backend.url or Witness(str(home), backend.url).is_due()
    if is_due and keep_up(home, backend):
        delivered += spool.drain(send)
    return delivered
