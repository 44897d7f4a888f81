"""The commands `forget`, `certificate`, `revoke`, `hold` and `expire`."""

import sys
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import counted, emit, one_line, say, warn
from memvault.core.forgetting.api import Copy, ExpireReply, PurgePlan, Standing
from memvault.domain.forgetting import Certificate
from memvault.errors import InvalidInput

commands = typer.Typer()

Target = Annotated[str, typer.Argument(metavar="SOURCE", help="A source's id or label, or a memory's id.")]


@commands.command()
def forget(
    target: Target,
    confirm: Annotated[str | None, typer.Option(metavar="SOURCE", help="The same name again.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and stop.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Purge a source or a memory for good, with its copies, from backups too."""
    with Vault(workspace=workspace) as vault:
        plan = vault.plan_forget(target)
        if dry_run or not as_json:
            emit(plan, as_json, _show_plan)
        if dry_run:
            return
        if confirm is None and (as_json or not sys.stdin.isatty()):
            raise InvalidInput("A purge cannot be undone. Give the same name again with --confirm.")
        typed = typer.prompt("Type the name again to purge it") if confirm is None else confirm
        agreed = plan.digest if confirm is None else None
        emit(vault.forget(target, confirm=typed, plan=agreed), as_json, _show_certificate)


@commands.command()
def certificate(
    purge: Annotated[str, typer.Argument(help="A purge's id.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Try a purge's outstanding copies again, and show its certificate."""
    with Vault(workspace=workspace) as vault:
        emit(vault.certificate(purge), as_json, _show_certificate)


@commands.command()
def revoke(
    target: Target,
    undo: Annotated[bool, typer.Option("--undo", help="Reinstate it.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Take a source or a memory out of recall, and keep it as proof."""
    with Vault(workspace=workspace) as vault:
        emit(vault.revoke(target, not undo), as_json, _show_standing)


@commands.command()
def hold(
    source: Annotated[str, typer.Argument(help="A source's id or label.")],
    release: Annotated[bool, typer.Option("--release", help="Lift the hold.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Put a source on legal hold, which blocks purge and expiry."""
    with Vault(workspace=workspace) as vault:
        emit(vault.hold(source, not release), as_json, _show_standing)


@commands.command()
def expire(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would go, and stop.")] = False,
    as_json: Json = False,
) -> None:
    """Remove the raw session archives and rejected candidates whose time is up."""
    with Vault() as vault:
        emit(vault.expire(dry_run=dry_run), as_json, _show_expiry)


def _show_expiry(reply: ExpireReply) -> None:
    if not reply.workspaces:
        say("Nothing is due to expire.")
    for each in reply.workspaces:
        say(
            (f"{one_line(each.workspace)}: ", "bold"),
            f"{counted(each.events, 'session event')} and {counted(each.rejected, 'rejected candidate')} ",
            "would expire." if reply.dry_run else "expired.",
        )
        if each.certificate:
            _show_certificate(each.certificate)


def _show_plan(plan: PurgePlan) -> None:
    parts = (
        (plan.sources, "source"),
        (plan.memories, "memory", "memories"),
        (plan.snapshots, "snapshot"),
        (plan.events, "event"),
        (plan.episodes, "episode"),
    )
    say(
        ("Purging ", "bold"),
        one_line(plan.name[:100]),
        " removes ",
        ", ".join(counted(*part) for part in parts if part[0]),
        ".",
    )
    _show_copies("The same words also go from:", plan.copies)
    if plan.reissued:
        say(f"{counted(plan.reissued, 'derived claim')} will lose these quotes, and go to review.")
    warn(f"{one_line(label)} has the same bytes, and stays." for label in plan.same_bytes)
    others = (label for label in plan.remaining if label not in plan.same_bytes)
    warn(f"{one_line(label)} has some of these words, and keeps them." for label in others)
    warn(f"{one_line(label)} is on legal hold." for label in plan.on_hold)


def _show_copies(heading: str, copies: tuple[Copy, ...]) -> None:
    if copies:
        say(heading)
    for copy in copies:
        say((f"  {one_line(copy.source)}, {copy.kind}: ", "dim"), one_line(copy.text))


def _show_certificate(issued: Certificate) -> None:
    say(
        ("Purged. ", "green"),
        f"{counted(issued.keys_destroyed, 'key')} destroyed; signed certificate {issued.purge}.",
    )
    for copy in issued.outstanding:
        say(("Outstanding: ", "yellow"), one_line(copy))


def _show_standing(standing: Standing) -> None:
    hold = ", and on legal hold" if standing.on_hold else ""
    say(f"{standing.id} is {'revoked' if standing.revoked else 'in use'}{hold}.")
    _show_copies("So are its copies:", standing.copies)
