"""The commands `memvault hindsight`."""

from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import console, emit, one_line, say
from memvault.features.hindsight.api import HindsightPlan, HindsightStatus

commands = typer.Typer()
group = typer.Typer(name="hindsight", help="See and refresh the copy in Hindsight.", no_args_is_help=True)
commands.add_typer(group)


@group.command()
def status(as_json: Json = False) -> None:
    """Show what it held and lacked at the last contact."""
    with Vault() as vault:
        emit(vault.hindsight_status(), as_json, _show_status)


@group.command()
def sync(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would be sent.")] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", help="Documents to show for each workspace.")] = 20,
    as_json: Json = False,
) -> None:
    """Send what it lacks, and remove what it must not hold. A server does this by itself."""
    with Vault() as vault:
        if dry_run:
            emit(vault.plan_hindsight(limit=limit), as_json, _show_plan)
        else:
            emit(_synced(vault, rebuild=False), as_json, _show_status)


@group.command()
def rebuild(as_json: Json = False) -> None:
    """Delete this vault's banks, and send everything again."""
    with Vault() as vault:
        emit(_synced(vault, rebuild=True), as_json, _show_status)


def _synced(vault: Vault, *, rebuild: bool) -> HindsightStatus:
    with console(True).status("Comparing") as spinner:
        return vault.sync_hindsight(
            rebuild=rebuild, on_step=lambda now: spinner.update(f"{now.behind:,} to go")
        )


def _show_status(reply: HindsightStatus) -> None:
    say(
        (f"Hindsight is {reply.state}", "bold"),
        f" by {reply.behind:,}" if reply.state == "behind" else "",
        f". {reply.detail}",
    )


def _show_plan(plan: HindsightPlan) -> None:
    for bank in plan.banks:
        counts = f": {bank.to_send:,} to send, {bank.to_remove:,} to remove, {bank.pending:,} pending"
        say((one_line(bank.workspace), "bold"), counts, (f"  {bank.bank}", "dim"))
        for document in bank.documents:
            say((f"{document.document_id}  {' '.join(document.tags)}", "dim"), indent=2)
            say(document.content, indent=4)
        if unshown := bank.to_send - len(bank.documents):
            say((f"and {unshown:,} more", "dim"), indent=2)
    say("Nothing was sent.")
