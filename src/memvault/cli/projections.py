from collections.abc import Iterable
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, show_table
from memvault.protocol.projections import ProjectionStatus

commands = typer.Typer()
group = typer.Typer(name="projection", help="What is derived from the ledger.", no_args_is_help=True)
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
