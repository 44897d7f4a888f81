from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, say
from memvault.core.vault.cli.upkeep import show_checks
from memvault.errors import InvalidInput
from memvault.features.health.client.levels import Level, Readiness, Verdict

commands = typer.Typer()


@commands.command()
def readiness(
    level: Annotated[Level, typer.Argument(help="Each includes those before it.")] = Level.CONTRACT,
    compose: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The Compose file.", show_default="the saved server's")
    ] = None,
    backup_dir: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For runtime: a backup folder on the vault's machine.")
    ] = None,
    scope: Annotated[str | None, typer.Option(help="To approve production: what you approve.")] = None,
    reference: Annotated[str | None, typer.Option(help="To approve: where the decision is noted.")] = None,
    acknowledge_rollback: Annotated[
        bool, typer.Option("--acknowledge-rollback", help="To approve: you know how to roll back.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Say whether the vault is fit to rely on. Exits with 1 if it is not."""
    approving = (scope, reference, acknowledge_rollback)
    if any(approving) and not (all(approving) and level is Level.PRODUCTION):
        raise InvalidInput("To approve, give production, --scope, --reference and --acknowledge-rollback.")
    with Vault() as vault:
        judge = Readiness(vault, compose)
        if level is Level.CONTRACT:
            verdict = judge.contract()
        elif level is Level.RUNTIME:
            verdict = judge.runtime(backup_dir)
        else:
            verdict = judge.approve(scope, reference) if scope and reference else judge.production()
    emit(verdict, as_json, _show)
    raise typer.Exit(0 if verdict.ok else 1)


def _show(verdict: Verdict) -> None:
    for level, checks in verdict.checks.items():
        say((level.capitalize(), "bold"))
        show_checks(checks)
        say()
    say(
        ("Ready", "bold green") if verdict.ok else ("Not ready", "bold red"),
        f" at the level {verdict.level}.",
    )
