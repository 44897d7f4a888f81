"""Showing a plan, asking, and applying it."""

import sys
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from memvault.cli.output import print_json, say
from memvault.client.setup.plan import Step, apply
from memvault.errors import InvalidInput, MemvaultError

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Apply the plan without asking.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the plan, and stop.")]


def require_consent(yes: bool, dry_run: bool, as_json: bool) -> None:
    if not (yes or dry_run or (sys.stdin.isatty() and not as_json)):
        raise InvalidInput("This needs confirmation. Add --yes, or see the plan with --dry-run.")


def carry_out(
    steps: list[Step], yes: bool, dry_run: bool, as_json: bool, left_to_do: Callable[[], list[str]] = list
) -> None:
    take_steps(steps, yes, dry_run, as_json)
    show_outcome(steps, dry_run, as_json, [] if dry_run else left_to_do())


def take_steps(steps: list[Step], yes: bool, dry_run: bool, as_json: bool) -> None:
    if not as_json:
        _show_plan(steps)
    if not dry_run:
        if steps and not (yes or agrees("Go ahead?")):
            raise MemvaultError("Nothing was changed.")
        apply(steps)


def show_outcome(
    steps: list[Step],
    dry_run: bool,
    as_json: bool,
    advice: list[str],
    more: Mapping[str, object] | None = None,
) -> None:
    """`more` goes into the JSON document."""
    if as_json:
        shown = [{"summary": step.summary, "path": step.path and str(step.path)} for step in steps]
        print_json({"steps": shown, "applied": not dry_run, "next": advice, **(more or {})})
        return
    if steps:
        say("Nothing was changed." if dry_run else "Done.")
    for line in advice:
        say(("Next: ", "yellow"), line)


def agrees(question: str, *, default: bool = True) -> bool:
    try:
        return typer.confirm(question, default=default)
    except typer.Abort:
        raise MemvaultError("Nothing was changed.") from None


def _show_plan(steps: list[Step]) -> None:
    say(("Plan", "bold") if steps else "Nothing to change.")
    for number, step in enumerate(steps, start=1):
        say(f"{number}. {step.summary}", indent=2)
        if step.path:
            say((str(step.path), "dim"), indent=5)
