"""How guarded an agent's writing is. It may repeat whatever the agent has read."""

from collections.abc import Iterable, Iterator
from typing import Any

from memvault.app.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.classifying import GUARDS, Restriction, tightened
from memvault.domain.contract import Contract
from memvault.domain.errors import Forbidden
from memvault.domain.policy import Policy
from memvault.domain.source import Source
from memvault.protocol.remembering import RememberRequest


def guards_of_reach(contract: Contract) -> list[Restriction]:
    """Those of the most guarded source that a token may read. The owner chooses for themselves."""
    domains = (Restriction("domain", each) for each in contract.domains)
    return [] if contract.is_owner else [Restriction("sensitivity", contract.max_sensitivity), *domains]


def guards_of_memories(vault: OpenVault, memory_ids: Iterable[str]) -> Iterator[Restriction]:
    memories = filter(None, (vault.ledger.latest_any(MEMORY_KINDS, each) for each in set(memory_ids)))
    cited = {each.source for memory in memories for each in memory.record.evidence}
    for source in filter(None, (vault.ledger.latest(Source, each) for each in cited)):
        yield from (Restriction(name, getattr(source.record, name)) for name in GUARDS)


def usual_guards(policy: Policy, contract: Contract) -> dict[str, Any]:
    defaults = {"sensitivity": policy.default_sensitivity, "domain": policy.default_domain}
    return tightened(defaults, guards_of_reach(contract))


def guarded(policy: Policy, contract: Contract, request: RememberRequest) -> RememberRequest:
    """An agent may guard its note more than it must, never less."""
    least = usual_guards(policy, contract)
    for name, level in least.items():
        if (given := getattr(request, name)) and given.rank < level.rank:
            raise Forbidden(
                f"{name}: only the owner can guard a note less than the default, or than what its writer "
                f"may read. Give at least {level}, or leave it out."
            )
    return request.model_copy(update={name: getattr(request, name) or least[name] for name in least})
