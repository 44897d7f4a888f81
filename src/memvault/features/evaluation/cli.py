"""The command `memvault eval`."""

from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import counted, emit, one_line, say, warn
from memvault.domain.engines import Effort
from memvault.features.evaluation.client import Score, read_trials, score

commands = typer.Typer()

MISSES_SHOWN = 20


@commands.command("eval")
def evaluate(
    file: Annotated[Path, typer.Argument(help="Your golden questions, or a LoCoMo or LongMemEval file.")],
    effort: Annotated[Effort, typer.Option(help="How hard recall tries.")] = Effort.FAST,
    limit: Annotated[int, typer.Option(help="Results for each question.")] = 10,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Score recall on questions whose evidence you know."""
    trials = read_trials(file)
    with Vault(workspace=workspace) as vault:
        emit(score(trials, vault, effort, limit), as_json, _show)


def _show(scored: Score) -> None:
    left_out = f"; {scored.left_out:,} without evidence left out" if scored.left_out else ""
    say((counted(scored.questions, "question"), "bold"), left_out)
    figures = {
        f"Recall@{scored.limit}": scored.recall,
        "First result right": scored.first,
        "Silence": scored.silence,
    }
    for name, figure in figures.items():
        if figure is not None:
            say(f"{name}: {figure:.3f}")
    for miss in scored.misses[:MISSES_SHOWN]:
        fault = f"missed {', '.join(miss.missing)}" if miss.missing else "should have found nothing"
        say(one_line(miss.question), (f"  {one_line(fault)}", "yellow"), indent=2)
    if len(scored.misses) > MISSES_SHOWN:
        say(f"--json lists all {len(scored.misses):,} misses.", indent=2)
    warn(scored.notices)
