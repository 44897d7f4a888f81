"""Showing and changing the policy that the ledger holds."""

from collections.abc import Callable, Sequence
from typing import Any

from memvault.core.vault.api import SET_POLICY, SHOW_POLICY, PolicyReply, PolicyRequest
from memvault.core.vault.dispatch import handles
from memvault.core.vault.projections import after_withholding, projections
from memvault.core.vault.registry import features
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.fields import checked_input
from memvault.domain.operation import Request
from memvault.domain.policy import NAMES, FolderRule, HeldPolicy, Policy
from memvault.errors import InvalidInput, MemvaultError, NotFound
from memvault.store.database import explained_storage_errors
from memvault.store.ledger import Write


@handles(SHOW_POLICY)
def show_policy(vault: OpenVault, caller: Caller, request: Request) -> PolicyReply:
    return PolicyReply(policy=vault.policy, overruled=vault.overruled_settings())


@handles(SET_POLICY)
def set_policy(vault: OpenVault, caller: Caller, request: PolicyRequest) -> PolicyReply:
    pages = vault.policy.pages
    with checked_input():
        revise_policy(vault, lambda held: held.commanded(_values(held.policy, request)))
    if vault.policy.pages != pages:
        for projection in projections():
            projection.refresh_copies(vault)
    return show_policy(vault, caller, request)


def revise_policy(vault: OpenVault, change: Callable[[HeldPolicy], HeldPolicy]) -> None:
    """New rules guard the files that are already here, from the same write on."""

    def apply_rules(write: Write, rules: Sequence[FolderRule]) -> None:
        for feature in features():
            feature.apply_rules(vault, write, rules)

    rules = vault.policies.held().policy.rules
    vault.policies.revise(change, apply_rules)
    if vault.policies.held().policy.rules != rules:
        after_withholding(vault)


def take_settings(vault: OpenVault) -> None:
    """Has the ledger follow the settings. If it cannot, the vault must open all the same."""
    written = vault.settings.written_policy()
    if written is None:
        return
    try:
        with explained_storage_errors():
            home = vault.policies.home_mark()
            revise_policy(vault, lambda held: held.following(written, home))
    except MemvaultError:
        vault.untaken_policy = written


def _values(policy: Policy, request: PolicyRequest) -> dict[str, Any]:
    names = [name for name in NAMES if name != "rules"]
    for name in request.values.keys() - set(names):
        raise InvalidInput(f"The policy has no {name!r} to set. It has {', '.join(names)}.")
    for path in set(request.lift) - {rule.path for rule in policy.rules}:
        raise NotFound(f"lift: there is no rule for {path!r}. `memvault policy` lists them.")
    for rule in request.rules:
        if not rule.given:
            raise InvalidInput(f"rules: give {rule.path!r} a sensitivity, a domain or a reliability.")
    gone = {*request.lift, *(rule.path for rule in request.rules)}
    rules = (*(rule for rule in policy.rules if rule.path not in gone), *request.rules)
    return {**request.values, "rules": rules} if gone else dict(request.values)
