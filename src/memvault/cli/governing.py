from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import (
    DomainOption,
    Json,
    MemoryId,
    ReliabilityOption,
    SensitivityOption,
    UseOption,
    Workspace,
)
from memvault.cli.output import counted, emit, say, show_table, warn, when
from memvault.domain.action import ActionState
from memvault.domain.names import TypeStage
from memvault.protocol.governing import ActionsReply, ActionView, ReadersReply, TypesReply

commands = typer.Typer()
types = typer.Typer(
    name="type", help="List types of claim, and move them between stages.", no_args_is_help=True
)
actions = typer.Typer(
    name="action", help="Ask to act outside, and confirm or decline what agents ask.", no_args_is_help=True
)
commands.add_typer(types)
commands.add_typer(actions)

ActionId = Annotated[str, typer.Argument(metavar="ID", help="From `memvault action list`.")]
Content = Annotated[str, typer.Argument(help="Exactly what would be sent or done, with its recipient.")]


@commands.command()
def classify(
    pattern: Annotated[str, typer.Argument(help="A source's id, or a folder or pattern of labels.")],
    sensitivity: SensitivityOption = None,
    domain: DomainOption = None,
    reliability: ReliabilityOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Set the sensitivity, domain or reliability of many sources."""
    with Vault(workspace=workspace) as vault:
        reply = vault.classify(pattern, sensitivity=sensitivity, domain=domain, reliability=reliability)
    emit(reply, as_json, lambda shown: say(f"Classified {counted(len(shown.sources), 'source')}."))


@commands.command()
def readers(memory_id: MemoryId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Show who was served a memory."""
    with Vault(workspace=workspace) as vault:
        emit(vault.readers(memory_id), as_json, _show_readers)


@types.command("list")
def list_types(workspace: Workspace = None, as_json: Json = False) -> None:
    """List types and their stages."""
    with Vault(workspace=workspace) as vault:
        emit(vault.list_types(), as_json, _show_types)


@types.command("stage")
def stage_type(
    name: Annotated[str, typer.Argument(help="A type.")],
    stage: Annotated[TypeStage, typer.Argument(help="Its new stage.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Move a type to a stage."""
    with Vault(workspace=workspace) as vault:
        emit(vault.stage_type(name, stage), as_json, _show_types)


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


def _show_readers(reply: ReadersReply) -> None:
    if not reply.readers:
        return say("Nobody has been served it.")
    return show_table(
        ("Reader", "Times", "First", "Last"),
        ((r.name, r.times, when(r.first), when(r.last)) for r in reply.readers),
    )


def _show_types(reply: TypesReply) -> None:
    show_table(("Type", "Stage"), reply.types.items())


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
