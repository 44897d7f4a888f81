from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.display import show_memory
from memvault.cli.options import ClaimType, ClaimValue, Json, Key, Subject, Workspace
from memvault.cli.output import counted, emit, one_line, say
from memvault.core.memory.api import Queue, ReviewReply

commands = typer.Typer()
group = typer.Typer(name="review", help="See and decide what waits for you.", no_args_is_help=True)
commands.add_typer(group)

Ids = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Ids of items or groups, or the name of a queue.")
]


@group.command("list")
def list_items(
    queue: Annotated[Queue | None, typer.Option(help="Only this queue.")] = None,
    group_id: Annotated[str | None, typer.Option("--group", help="Only this group.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="Items to show of each group.")] = 5,
    offset: Annotated[int, typer.Option(help="Items to pass over in each group.")] = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List what waits, grouped by cause."""
    with Vault(workspace=workspace) as vault:
        emit(vault.review(queue, group=group_id, offset=offset, limit=limit), as_json, _show_groups)


@group.command()
def approve(ids: Ids, workspace: Workspace = None, as_json: Json = False) -> None:
    """Admit candidates, confirm doubted claims, or let the new side of a conflict win."""
    with Vault(workspace=workspace) as vault:
        emit(
            vault.approve(*ids),
            as_json,
            lambda reply: say(f"Approved {counted(len(reply.decided), 'item')}."),
        )


@group.command()
def reject(ids: Ids, workspace: Workspace = None, as_json: Json = False) -> None:
    """Turn candidates down, end doubted claims, or keep the old side of a conflict."""
    with Vault(workspace=workspace) as vault:
        emit(
            vault.reject(*ids), as_json, lambda reply: say(f"Rejected {counted(len(reply.decided), 'item')}.")
        )


@group.command()
def edit(
    ids: Ids,
    text: Annotated[str | None, typer.Option(help="A new statement.")] = None,
    subject: Subject = None,
    key: Key = None,
    value: ClaimValue = None,
    claim_type: ClaimType = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Admit items with your changes, as your own word."""
    with Vault(workspace=workspace) as vault:
        reply = vault.edit(*ids, text=text, subject=subject, key=key, value=value, type=claim_type)
    emit(reply, as_json, lambda shown: say(f"Edited {counted(len(shown.decided), 'item')}."))


def _show_groups(reply: ReviewReply) -> None:
    for each in reply.groups:
        say((f"{each.queue}: {counted(each.count, 'item')}", "bold"), (f"  {each.id}", "dim"))
        say(f"{each.blocked_by} {each.question}")
        for item in each.items:
            show_memory(item)
            say(
                ("quote: ", "dim"),
                one_line(" … ".join(citation.quote for citation in item.citations)),
                indent=4,
            )
        if each.count > len(each.items) and each.queue is not Queue.ONTOLOGY:
            more = f"and {each.count - len(each.items):,} more, which this id does not decide"
            say((f"{more}; see --limit and --offset", "dim"), indent=4)
        say()
    if not reply.groups:
        say("Nothing waits for you.")
    if reply.pending_verification:
        say(f"Waiting for the verifier: {reply.pending_verification:,}. See `memvault status`.")
