"""Who may say how guarded a note is."""

from memvault.app.settings import Settings
from memvault.domain.errors import Forbidden
from memvault.protocol.remembering import RememberRequest


def require_usual_guard(settings: Settings, request: RememberRequest) -> None:
    """An agent may guard its note more than usual, never less: that would pass on what it has read."""
    for name, given, usual in (
        ("sensitivity", request.sensitivity, settings.default_sensitivity),
        ("domain", request.domain, settings.default_domain),
    ):
        if given and given.rank < usual.rank:
            raise Forbidden(f"{name}: only the owner can guard a note less than the default, {usual}.")
