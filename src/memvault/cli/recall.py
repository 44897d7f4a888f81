from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import AsOf, Json, KnownAt, Workspace
from memvault.cli.output import emit, one_line, say, warn, when
from memvault.domain.memory import Freshness
from memvault.protocol.recall import Effort, MemoryView, RecallReply, RecallState, ScoreBreakdown

commands = typer.Typer()


@commands.command()
def recall(
    query: Annotated[str, typer.Argument(help="A question, words, a path or an identifier.")],
    workspace: Workspace = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most results to show.")] = 10,
    effort: Annotated[Effort, typer.Option(help="How hard to search.")] = Effort.FAST,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    budget: Annotated[int | None, typer.Option(metavar="TOKENS", help="Show only what fits in this.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show how each score was made.")] = False,
    as_json: Json = False,
) -> None:
    """Find what the vault knows, with citations."""
    with Vault(workspace=workspace) as vault:
        reply = vault.recall(
            query,
            limit=limit,
            effort=effort,
            as_of=as_of,
            known_at=known_at,
            budget_tokens=budget,
            explain=explain,
        )
    emit(reply, as_json, show_recall)


def show_recall(reply: RecallReply) -> None:
    if reply.state is RecallState.NO_EVIDENCE:
        say("No evidence: nothing in memory bears on this.")
    for number, result in enumerate(reply.results, start=1):
        show_memory(result, f"{number}.")
        if result.explanation:
            _show_breakdown(result.score, result.explanation)
        say()
    if reply.unmentioned:
        say(("Nothing mentions: ", "dim"), ", ".join(reply.unmentioned))
    warn(reply.notices)


def show_memory(memory: MemoryView, marker: str = "-") -> None:
    speaker = f"{one_line(memory.speaker)}: " if memory.speaker else ""
    say((f"{marker:<4}", "bold"), (speaker, "bold"), memory.text.replace("\n", "\n    "))
    places = dict.fromkeys((c.source, str(c.locator), c.snapshot) for c in memory.citations)
    for source, locator, snapshot in places:
        say(
            (one_line(source), "cyan"),
            f", {one_line(locator)}" if locator else "",
            (f"  snapshot {snapshot[:12]}", "dim"),
            indent=4,
        )
    if memory.status is not Freshness.FRESH:
        until = f" until {when(memory.valid_to)}" if memory.valid_to else ""
        say((memory.status, "yellow"), (f"  valid from {when(memory.valid_from)}{until}", "dim"), indent=4)


def _show_breakdown(score: float, breakdown: ScoreBreakdown) -> None:
    parts = " + ".join(f"{name} {value:.3f}" for name, value in breakdown.parts.items() if value)
    signals = ", ".join(f"{name} {value:.2f}" for name, value in breakdown.signals.items())
    matched = ", ".join(breakdown.matched) or "no word"
    say((f"score {score:.3f} = {parts}  ({signals}; matched {matched})", "dim"), indent=4)
