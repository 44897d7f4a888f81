"""What a tool is: a function of a visit and its checked arguments, described by its docstring."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from memvault.domain.contract import Contract, Right
from memvault.domain.errors import NotFound
from memvault.domain.fields import checked_input
from memvault.domain.value import Value
from memvault.protocol.workspaces import CallerReply

if TYPE_CHECKING:
    from memvault.client.library import Vault

T = TypeVar("T")


@dataclass(frozen=True)
class Visit:
    """One call's view of the vault."""

    vault: "Vault"
    """In the bound workspace."""
    caller: CallerReply
    session: str | None = None
    """The agent's own id for its session, where it gives one."""
    catch_up: Callable[[], object] = lambda: None
    """Delivers what the hooks have spooled, so that the current turn is in the vault."""

    def in_reach(self, find: Callable[["Vault"], T]) -> T:
        """What `find` gives in the bound workspace, else in the first shared one that has it."""
        from memvault.client.library import Vault

        try:
            return find(self.vault)
        except NotFound:
            for workspace in self.caller.shared_workspaces:
                try:
                    return find(
                        Vault(self.vault.settings.home, workspace=workspace, backend=self.vault.backend)
                    )
                except NotFound:
                    continue
            raise


@dataclass(frozen=True)
class Tool:
    act: Callable[[Visit, Any], str]
    title: str
    read_only: bool = True
    idempotent: bool = True
    needs: Right | None = None
    """Without this right the tool is neither listed nor known."""
    is_external: bool = False
    """Nor is it then without an external use."""
    fails_without: Right | None = None
    """Without this right it is not listed, and a call is told why it fails."""
    asks_provider: bool = False
    """The same, without a provider."""

    def is_offered_to(self, contract: Contract) -> bool:
        return self.needs in (None, *contract.rights) and (
            bool(contract.external_uses) or not self.is_external
        )

    @property
    def name(self) -> str:
        return self.act.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.act) or "").split())

    @property
    def arguments(self) -> type[Value]:
        model: type[Value] = get_type_hints(self.act)["arguments"]
        return model

    def run(self, visit: Visit, given: Mapping[str, Any]) -> str:
        with checked_input():
            arguments = self.arguments.model_validate(given)
        return self.act(visit, arguments)


class NoArguments(Value):
    pass
