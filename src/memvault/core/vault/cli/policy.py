"""The commands for the vault's policy and its clock."""

from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import emit, one_line, say, show_table, warn
from memvault.core.vault.api import ClockReply, PolicyReply
from memvault.domain.classification import Domain, Reliability, Sensitivity
from memvault.domain.policy import NAMES

commands = typer.Typer()
group = typer.Typer(name="policy")
commands.add_typer(group)

RulePath = Annotated[str, typer.Argument(help="A label's folder or a shell pattern, such as notes/health.")]


@group.callback(invoke_without_command=True)
def policy(context: typer.Context, as_json: Json = False) -> None:
    """Show or change retention, classification and the pages' switches."""
    if context.invoked_subcommand is None:
        with Vault() as vault:
            emit(vault.policy(), as_json, _show_policy)


@group.command("set")
def set_value(
    name: Annotated[str, typer.Argument(help="As `memvault policy` shows it.")],
    value: Annotated[str, typer.Argument(help="For days, `inf` keeps for good.")],
    as_json: Json = False,
) -> None:
    """Set one part of the policy."""
    with Vault() as vault:
        emit(vault.set_policy({name: value}), as_json, _show_policy)


@group.command()
def rule(
    path: RulePath,
    sensitivity: Annotated[Sensitivity | None, typer.Option(help="How guarded its files are.")] = None,
    domain: Annotated[Domain | None, typer.Option(help="Which part of life they belong to.")] = None,
    reliability: Annotated[Reliability | None, typer.Option(help="How far they are believed.")] = None,
    as_json: Json = False,
) -> None:
    """Add a folder rule, or replace the one for this path."""
    classes = {"sensitivity": sensitivity, "domain": domain, "reliability": reliability}
    given = {name: value for name, value in classes.items() if value}
    with Vault() as vault:
        emit(vault.set_policy(rules=[{"path": path, **given}]), as_json, _show_policy)


@group.command()
def lift(path: RulePath, as_json: Json = False) -> None:
    """Remove a folder rule. Its sources stay as guarded as they are, until you classify them."""
    with Vault() as vault:
        emit(vault.set_policy(lift=[path]), as_json, _show_policy)


@commands.command()
def clock(
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Say that it is right, so that retention counts all the time.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Show the vault's clock, and any doubt about it."""
    with Vault() as vault:
        emit(vault.clock(confirm=confirm), as_json, _show_clock)


def _show_policy(reply: PolicyReply) -> None:
    held = reply.policy
    show_table(("Name", "Value"), ((name, _spelt(held.value(name))) for name in NAMES if name != "rules"))
    for each in held.rules:
        say(("Rule ", "bold"), f"{one_line(each.path)}: {', '.join(each.given.values())}")
    warn(f"The setting {name} says otherwise, and is not in force." for name in reply.overruled)


def _spelt(value: object) -> str:
    if isinstance(value, float):
        return f"{value:g}"
    return "inf" if value is None else str(value).lower()


def _show_clock(reply: ClockReply) -> None:
    say(f"It is {reply.now:%F %R} UTC.")
    warn(reply.doubts)
