"""The commands that verify the vault, run its jobs and rebuild its projections."""

from collections.abc import Iterable
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import counted, emit, one_line, say, show_table, warn
from memvault.core.vault.api import ProjectionStatus, RunJobsReply, VerifyReply

commands = typer.Typer()
group = typer.Typer(name="projection", help="What is derived from the ledger.", no_args_is_help=True)


@commands.command()
def verify(as_json: Json = False) -> None:
    """Check the ledger's chain, every snapshot and every citation."""
    with Vault() as vault:
        reply = vault.verify()
    emit(reply, as_json, _show_verdict)
    raise typer.Exit(0 if reply.ok else 1)


@commands.command()
def jobs(
    retry: Annotated[bool, typer.Option("--retry", help="Also run dead and postponed jobs again.")] = False,
    as_json: Json = False,
) -> None:
    """Run the waiting background jobs now."""
    with Vault() as vault:
        emit(vault.run_jobs(retry=retry), as_json, _show_jobs)


@commands.command()
def rebuild(as_json: Json = False) -> None:
    """Make the search index again from the ledger."""
    with Vault() as vault:
        emit(
            vault.rebuild(),
            as_json,
            lambda reply: say(f"Indexed {counted(reply.memories, 'memory', 'memories')}."),
        )


def _show_verdict(reply: VerifyReply) -> None:
    for damage in reply.damage:
        say(("damaged ", "bold red"), one_line(f"{damage.what}: {damage.problem}"))
    entries = counted(reply.entries, "ledger entry", "ledger entries")
    checked = f"{entries}, {counted(reply.snapshots, 'snapshot')} and {counted(reply.citations, 'citation')}"
    verdict = ("Intact", "bold green") if reply.ok else (counted(len(reply.damage), "problem"), "bold red")
    say(verdict, f": checked {checked}.")


def _show_jobs(reply: RunJobsReply) -> None:
    say("Some jobs could not run." if reply.notices else "All jobs are done.")
    warn(reply.notices)


commands.add_typer(group)


@group.command("list")
def list_projections(as_json: Json = False) -> None:
    """Show each projection, and how far it lags."""
    with Vault() as vault:
        emit(vault.list_projections(), as_json, lambda reply: _show(reply.projections))


@group.command()
def resync(
    name: Annotated[str, typer.Argument(help="From `memvault projection list`.")], as_json: Json = False
) -> None:
    """Bring a projection in line with the ledger. Asking twice does no harm."""
    with Vault() as vault:
        emit(vault.resync(name), as_json, lambda status: _show([status]))


def _show(statuses: Iterable[ProjectionStatus]) -> None:
    rows = (
        (each.name, each.state, f"{each.behind:,}" if each.behind else "", each.detail) for each in statuses
    )
    show_table(("Projection", "State", "Entries behind", "Detail"), rows)
