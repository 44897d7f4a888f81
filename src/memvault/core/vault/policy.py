"""Showing and changing the policy that the ledger holds."""

from typing import Any

from memvault.core.vault.api import SET_POLICY, SHOW_POLICY, PolicyReply, PolicyRequest
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.domain.fields import checked_input
from memvault.domain.operation import Request
from memvault.domain.policy import NAMES, Policy
from memvault.errors import InvalidInput, NotFound
from memvault.features.pages.home import home_folder, sync_home


@handles(SHOW_POLICY)
def show_policy(vault: OpenVault, caller: Caller, request: Request) -> PolicyReply:
    return PolicyReply(policy=vault.policy, overruled=vault.overruled_settings())


@handles(SET_POLICY)
def set_policy(vault: OpenVault, caller: Caller, request: PolicyRequest) -> PolicyReply:
    pages = vault.policy.pages
    with checked_input():
        vault.revise_policy(lambda held: held.commanded(_values(held.policy, request)))
    if vault.policy.pages != pages and home_folder(vault).is_in_use:
        sync_home(vault)
    return show_policy(vault, caller, request)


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
