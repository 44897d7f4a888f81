"""`memvault episode`, `consolidate`, `summarize` and `dream`."""

from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.display import MARGIN, show_memory, show_places, show_written
from memvault.cli.options import Json, Workspace
from memvault.cli.output import counted, emit, one_line, say, show_table, warn, when
from memvault.domain.outcomes import EpisodeOutcome
from memvault.features.outcomes.api import ConsolidateReply, EpisodeReply, EpisodesReply, InferredReply

commands = typer.Typer()
episodes = typer.Typer(
    name="episode",
    help="Report how tasks went, so that the memories that help rank higher.",
    no_args_is_help=True,
)
commands.add_typer(episodes)

EpisodeId = Annotated[str, typer.Argument(metavar="EPISODE", help="From `memvault episode open`.")]


@episodes.command("open")
def open_episode(
    task: Annotated[str, typer.Argument(help="What is being attempted.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Start an attempt at a task, and print only its id, for `recall --episode`."""
    with Vault(workspace=workspace) as vault:
        emit(vault.open_episode(task), as_json, lambda opened: say(opened.id))


@episodes.command()
def report(
    episode: EpisodeId,
    outcome: Annotated[EpisodeOutcome, typer.Argument(help="How it went.")],
    used: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID", help="A memory that was relied on; repeat it. Otherwise all that were served."
        ),
    ] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """End an episode. The memories served in it gain or lose usefulness."""
    with Vault(workspace=workspace) as vault:
        emit(vault.report_outcome(episode, outcome, used=used or None), as_json, _show_episode)


@episodes.command()
def show(episode: EpisodeId, workspace: Workspace = None, as_json: Json = False) -> None:
    """Show an episode, and the memories served in it."""
    with Vault(workspace=workspace) as vault:
        emit(vault.show_episode(episode), as_json, _show_episode)


@episodes.command("list")
def list_episodes(
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most to show.")] = 20,
    offset: Annotated[int, typer.Option(help="How many to skip.")] = 0,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List episodes, the newest first."""
    with Vault(workspace=workspace) as vault:
        emit(vault.list_episodes(limit=limit, offset=offset), as_json, _show_episodes)


@commands.command()
def consolidate(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Fold duplicate passages, and promote the memories that keep helping."""
    with Vault(workspace=workspace) as vault:
        emit(vault.consolidate(dry_run=dry_run), as_json, lambda reply: _show_consolidated(reply, dry_run))


@commands.command()
def summarize(
    topic: Annotated[str, typer.Argument(help="What to sum up.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Have the provider propose cited claims that sum up a topic."""
    with Vault(workspace=workspace) as vault:
        emit(vault.summarize(topic), as_json, _show_inferred)


@commands.command()
def dream(workspace: Workspace = None, as_json: Json = False) -> None:
    """Have the provider propose cited claims that link useful and recent memories."""
    with Vault(workspace=workspace) as vault:
        emit(vault.dream(), as_json, _show_inferred)


def _show_episode(reply: EpisodeReply) -> None:
    say((f"{reply.outcome or 'open'}: ", "bold"), one_line(reply.task), (f"  {reply.id}", "dim"))
    change = "gained" if reply.outcome is EpisodeOutcome.SUCCESS else "lost"
    for memory in reply.served:
        show_memory(memory)
        standing = memory.usefulness or "no outcome yet"
        say(
            f"{change if memory.credited else 'unchanged'}: " if reply.outcome else "",
            (str(standing), "dim"),
            indent=MARGIN,
        )
    warn(reply.notices)


def _show_episodes(reply: EpisodesReply) -> None:
    if not reply.episodes:
        say("No episodes. `memvault episode open TASK` starts one.")
        return
    show_table(
        ("Episode", "Opened", "By", "Outcome", "Task"),
        ((e.id, when(e.opened_at), e.opened_by, e.outcome or "open", e.task) for e in reply.episodes),
    )


def _show_consolidated(reply: ConsolidateReply, dry_run: bool) -> None:
    fold, promote = ("Would fold", "Would promote") if dry_run else ("Folded", "Promoted")
    say((f"{fold} {counted(len(reply.folded), 'group')} of duplicates.", "bold"))
    for first, *others in reply.folded:
        show_memory(first)
        for other in others:
            show_places(other.citations, MARGIN, other.id)
    say((f"{promote} {counted(len(reply.promoted), 'memory', 'memories')}.", "bold"))
    for memory in reply.promoted:
        show_memory(memory)


def _show_inferred(reply: InferredReply) -> None:
    if not reply.claims:
        say("Nothing new was proposed.")
    for claim in reply.claims:
        show_written(claim.model_copy(update={"notices": ()}), "Admitted.")
        if not claim.memories:
            say(("-".ljust(MARGIN), "bold"), one_line(claim.text), (f"  {claim.id}", "dim"))
        say((f"derived from {', '.join(claim.derived_from)}", "dim"), indent=MARGIN)
    warn(reply.notices)
