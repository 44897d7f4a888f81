"""Draining the hook's spool through the library's back end, local or remote."""

from pathlib import Path
from typing import Any

from memvault.client.backend import Backend
from memvault.client.hook.spool import Spool
from memvault.protocol.sessions import CAPTURE, CaptureRequest


def drain_spool(home: Path, backend: Backend) -> int:
    """Deliver every waiting event, and count those that the vault now holds."""

    def send(events: list[dict[str, Any]]) -> list[dict[str, Any]]:
        reply = backend.call(CAPTURE, CaptureRequest(events=tuple(events)))
        return [captured.model_dump(mode="json") for captured in reply.events]

    return Spool(str(home)).drain(send)
