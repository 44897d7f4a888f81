"""The commands for tokens, workspaces, readers and actions."""

from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import (
    Json,
    MemoryId,
    UseOption,
    Workspace,
)
from memvault.cli.output import emit, say, show_table, warn, when
from memvault.domain.classification import Domain, Sensitivity
from memvault.domain.contract import ActionState, Right, TokenRole
from memvault.domain.freshness import Use
from memvault.errors import InvalidInput
from memvault.features.access.api import (
    ActionsReply,
    ActionView,
    ReadersReply,
    TokensReply,
    WorkspacesReply,
    WorkspaceView,
)

commands = typer.Typer()
tokens = typer.Typer(name="token", help="Create, list and revoke bearer tokens.", no_args_is_help=True)
actions = typer.Typer(
    name="action", help="Ask to act outside, and confirm or decline what agents ask.", no_args_is_help=True
)
workspaces = typer.Typer(
    name="workspace", help="List workspaces, and share one with every session.", no_args_is_help=True
)
commands.add_typer(tokens)
commands.add_typer(workspaces)
commands.add_typer(actions)

Name = Annotated[str, typer.Argument(help="A workspace's name.")]
ActionId = Annotated[str, typer.Argument(metavar="ID", help="From `memvault action list`.")]
Content = Annotated[str, typer.Argument(help="Exactly what would be sent or done, with its recipient.")]


@tokens.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="Who or what will use it.")],
    owner: Annotated[bool, typer.Option("--owner", help="Every right, in every workspace.")] = False,
    workspaces: Annotated[
        list[str] | None,
        typer.Option("--workspace", "-w", help="A workspace it may recall from. Repeatable."),
    ] = None,
    max_sensitivity: Annotated[Sensitivity | None, typer.Option(help="The most it may read.")] = None,
    role: Annotated[TokenRole, typer.Option(help="The shipped contract to start from.")] = TokenRole.READER,
    domains: Annotated[
        list[Domain] | None, typer.Option("--domain", help="A domain it may read. Repeatable.")
    ] = None,
    uses: Annotated[list[Use] | None, typer.Option("--use", help="A use it may name. Repeatable.")] = None,
    write: Annotated[bool, typer.Option("--write", help="It may also propose claims.")] = False,
    agent: Annotated[bool, typer.Option("--agent", help="For hooks and MCP, in every project.")] = False,
    curate: Annotated[bool, typer.Option("--curate", help="It may also use the curation tools.")] = False,
    worker: Annotated[bool, typer.Option("--worker", help="It leases jobs, and nothing else.")] = False,
    as_json: Json = False,
) -> None:
    """Create a token and print it, this once."""
    role_given_by = context.get_parameter_source("role")
    has_role = role_given_by is not None and role_given_by.name != "DEFAULT"
    limited = workspaces or max_sensitivity or agent or domains or uses or has_role
    if owner and limited:
        raise InvalidInput("An owner's token has no limits: leave out --owner, or the limits.")
    if worker and (owner or limited or write or curate):
        raise InvalidInput("A worker's token takes no other right or limit: leave out --worker, or the rest.")
    with Vault() as vault:
        created = (
            vault.create_worker_token(name)
            if worker
            else vault.create_token(
                name,
                owner=owner,
                workspaces=workspaces or (),
                max_sensitivity=max_sensitivity,
                role=role,
                domains=domains or (),
                uses=uses or (),
                write=write,
                agent=agent,
                curate=curate,
            )
        )
    emit(created, as_json, lambda token: print(token.token))


@tokens.command("list")
def list_tokens(as_json: Json = False) -> None:
    """List tokens, without their secrets."""
    with Vault() as vault:
        emit(vault.list_tokens(), as_json, _show_tokens)


@tokens.command()
def revoke(name: Annotated[str, typer.Argument(help="Its name or id.")], as_json: Json = False) -> None:
    """Refuse a token from now on."""
    with Vault() as vault:
        emit(vault.revoke_token(name), as_json, lambda token: say(f"Revoked {token.name}."))


def _show_tokens(reply: TokensReply) -> None:
    if not reply.tokens:
        return say("No tokens. Make one with `memvault token create NAME`.")
    rows = (
        (
            token.name,
            "revoked" if token.revoked else ", ".join(token.contract.rights),
            "all" if token.contract.is_owner else ", ".join(token.contract.workspaces),
            token.contract.max_sensitivity if Right.READ in token.contract.rights else "",
            ", ".join(token.contract.domains),
            "all" if token.contract.is_owner else ", ".join(token.contract.uses),
            token.id,
        )
        for token in reply.tokens
    )
    return show_table(("Name", "Rights", "Workspaces", "Up to", "Domains", "Uses", "Id"), rows)


@workspaces.command("list")
def list_workspaces(as_json: Json = False) -> None:
    """List workspaces."""
    with Vault() as vault:
        emit(vault.list_workspaces(), as_json, _show_workspaces)


@workspaces.command()
def share(
    name: Name,
    undo: Annotated[bool, typer.Option("--undo", help="Stop sharing it.")] = False,
    as_json: Json = False,
) -> None:
    """Let every session recall from a workspace."""
    with Vault(workspace=name) as vault:
        emit(vault.share(not undo), as_json, _show_sharing)


@commands.command()
def readers(memory_id: MemoryId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Show who was served a memory."""
    with Vault(workspace=workspace) as vault:
        emit(vault.readers(memory_id), as_json, _show_readers)


@actions.command()
def request(
    content: Content,
    use: UseOption = None,
    memories: Annotated[
        list[str] | None,
        typer.Option("--memory", metavar="ID", help="A memory that it rests on. Repeatable."),
    ] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Ask the owner's leave to act outside."""
    with Vault(workspace=workspace) as vault:
        emit(vault.request_action(content, use=use, memories=memories or ()), as_json, _show_action)


@actions.command()
def redeem(action_id: ActionId, content: Content, workspace: Workspace = None, as_json: Json = False) -> None:
    """Use a confirmation, just before acting. It fails unless you may go ahead."""
    with Vault(workspace=workspace) as vault:
        emit(vault.redeem_action(action_id, content), as_json, _show_action)


@actions.command("list")
def list_actions(workspace: Workspace = None, as_json: Json = False) -> None:
    """Show the actions that wait, or that are confirmed and not yet used."""
    with Vault(workspace=workspace) as vault:
        emit(vault.list_actions(), as_json, _show_actions)


@actions.command()
def confirm(
    action_id: ActionId,
    sha256: Annotated[str, typer.Argument(help="The digest shown with it.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Allow this exact content, once."""
    with Vault(workspace=workspace) as vault:
        emit(vault.confirm_action(action_id, sha256), as_json, _show_action)


@actions.command()
def decline(action_id: ActionId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Refuse an action, or take a confirmation back."""
    with Vault(workspace=workspace) as vault:
        emit(vault.decline_action(action_id), as_json, _show_action)


def _show_workspaces(reply: WorkspacesReply) -> None:
    show_table(
        ("Workspace", "Memories", "Shared"),
        ((w.name, w.memories, "yes" if w.shared else "") for w in reply.workspaces),
    )


def _show_sharing(workspace: WorkspaceView) -> None:
    say(f"{workspace.name} is {'' if workspace.shared else 'not '}shared with every session.")


def _show_readers(reply: ReadersReply) -> None:
    if not reply.readers:
        return say("Nobody has been served it.")
    return show_table(
        ("Reader", "Times", "First", "Last"),
        ((r.name, r.times, when(r.first), when(r.last)) for r in reply.readers),
    )


def _show_actions(reply: ActionsReply) -> None:
    still_open = [
        each for each in reply.actions if each.state in (ActionState.WAITING, ActionState.CONFIRMED)
    ]
    for action in still_open:
        _show_action(action)
    if not still_open:
        say("No action waits in this workspace.")
    warn(
        f"An action waits in the workspace {name!r}. See it with --workspace."
        for name in reply.waiting_elsewhere
    )


def _show_action(action: ActionView) -> None:
    say(
        (f"{action.state}: {action.use} for {action.requested_by}", "bold"),
        (f"  {action.id} {action.sha256}", "dim"),
    )
    if action.memories:
        say((f"resting on {', '.join(action.memories)}", "dim"))
    say(action.content, indent=4)
