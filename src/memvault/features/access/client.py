"""The library's methods for tokens, workspaces and actions."""

from collections.abc import Sequence

from memvault.client.connection import Connection
from memvault.client.methods import Method
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import TokenRole
from memvault.domain.freshness import Use
from memvault.features.access import api
from memvault.features.access.api import ActionView, NewToken


class AccessMethods(Connection):
    """The part of `Vault` that says who may read and do what."""

    list_tokens = Method(api.LIST_TOKENS, note="Their secrets are not shown.")
    revoke_token = Method(api.REVOKE_TOKEN, "name", "It is refused from the next request on.")
    whoami = Method(api.WHOAMI)
    create_pass = Method(api.SIGN_IN, note="It stands in for this token; with `once`, in a sign-in link.")
    end_pass = Method(api.SIGN_OUT, "secret")
    list_workspaces = Method(api.WORKSPACES)
    show_workspace = Method(api.WORKSPACE)
    share = Method(api.SHARE, "shared")
    readers = Method(api.READERS, "id")
    request_action = Method(api.REQUEST_ACTION, "content", "The owner's leave is for exactly `content`.")
    list_actions = Method(api.LIST_ACTIONS)
    redeem_action = Method(api.REDEEM_ACTION, "id content", "Call it just before acting.")

    def create_token(
        self,
        name: str,
        *,
        owner: bool = False,
        workspaces: Sequence[str] = (),
        max_sensitivity: Sensitivity | str | None = None,
        role: TokenRole | str = TokenRole.READER,
        domains: Sequence[Domain | str] = (),
        uses: Sequence[Use | str] = (),
        write: bool = False,
        agent: bool = False,
        curate: bool = False,
    ) -> NewToken:
        """An owner's token, or one that recalls from `workspaces` and, with `write`, proposes claims."""
        return self.call(
            api.CREATE_TOKEN,
            name=name,
            owner=owner,
            workspaces=workspaces or ([] if owner or agent or role == TokenRole.CODING else [self.workspace]),
            max_sensitivity=max_sensitivity,
            role=role,
            domains=domains,
            uses=uses,
            write=write,
            agent=agent,
            curate=curate,
        )

    def create_worker_token(self, name: str) -> NewToken:
        """A token that leases jobs and reaches nothing else. Several workers may share one."""
        return self.call(api.CREATE_TOKEN, name=name, worker=True)

    def confirm_action(self, id: str, sha256: str) -> ActionView:
        """`sha256` is that of the content which the owner read."""
        return self.call(api.DECIDE_ACTION, id=id, sha256=sha256)

    def decline_action(self, id: str) -> ActionView:
        """This also takes back a confirmation that has not been used."""
        return self.call(api.DECIDE_ACTION, id=id)
