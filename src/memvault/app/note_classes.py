"""Who may say how guarded a note is."""

from memvault.domain.errors import Forbidden
from memvault.domain.policy import Policy
from memvault.protocol.remembering import RememberRequest


def require_usual_guard(policy: Policy, request: RememberRequest) -> None:
    """An agent may guard its note more than usual, never less: that would pass on what it has read."""
    for name, given, usual in (
        ("sensitivity", request.sensitivity, policy.default_sensitivity),
        ("domain", request.domain, policy.default_domain),
    ):
        if given and given.rank < usual.rank:
            raise Forbidden(f"{name}: only the owner can guard a note less than the default, {usual}.")
