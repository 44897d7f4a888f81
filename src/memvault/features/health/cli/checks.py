"""The commands `doctor` and `readiness`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, say
from memvault.errors import InvalidInput
from memvault.features.health.api import Check, Level, ReadinessReport

commands = typer.Typer()


@commands.command()
def doctor(as_json: Json = False) -> None:
    """Check the set-up, and fetch the embedder if it is absent."""
    with Vault() as vault:
        reply = vault.doctor()
    emit(reply, as_json, lambda _: show_checks(reply.checks))
    raise typer.Exit(0 if reply.ok else 1)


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
    from memvault.features.health.client.readiness import Readiness  # So that `doctor` starts sooner.

    approving = (scope, reference, acknowledge_rollback)
    if any(approving) and not (all(approving) and level is Level.PRODUCTION):
        raise InvalidInput("To approve, give production, --scope, --reference and --acknowledge-rollback.")
    with Vault() as vault:
        judge = Readiness(vault, compose)
        if level is Level.CONTRACT:
            report = judge.contract()
        elif level is Level.RUNTIME:
            report = judge.runtime(backup_dir)
        else:
            report = judge.approve(scope, reference) if scope and reference else judge.production()
    emit(report, as_json, _show_readiness)
    raise typer.Exit(0 if report.ok else 1)


def show_checks(checks: Iterable[Check]) -> None:
    for check in checks:
        say(
            ("ok      ", "green") if check.ok else ("problem ", "bold red"),
            (f"{check.name:<19}", "bold"),
            check.detail,
        )


def _show_readiness(report: ReadinessReport) -> None:
    for level, checks in report.checks.items():
        say((level.capitalize(), "bold"))
        show_checks(checks)
        say()
    say(
        ("Ready", "bold green") if report.ok else ("Not ready", "bold red"),
        f" at the level {report.level}.",
    )
