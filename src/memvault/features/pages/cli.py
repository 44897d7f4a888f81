"""The commands `memvault pages`."""

import signal
import threading
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import counted, emit, one_line, print_json, say, warn, when
from memvault.errors import MemvaultError
from memvault.features.pages.api import Effect, PagesStatus, SyncReport
from memvault.features.pages.client.library import ADOPTED_FOLDER, Adoption
from memvault.features.pages.client.migration import Migration, MigrationStep

commands = typer.Typer()
group = typer.Typer(name="pages", help="Keep a Markdown vault for Obsidian and Git.", no_args_is_help=True)
commands.add_typer(group)

Directory = Annotated[
    Path | None, typer.Argument(metavar="[DIR]", help="A folder for pages.", show_default="the home's")
]
Original = Annotated[Path, typer.Argument(metavar="VAULT", help="An Obsidian vault.")]

TAKEN_SHOWN = 20
_WORDS_BY_EFFECT = {
    Effect.CORRECTED: "Corrected",
    Effect.NOTED: "Noted",
    Effect.TO_REVIEW: "Changed on both sides, and sent to review",
    Effect.IMPORTED: "Imported",
}


@group.command()
def sync(
    directory: Directory = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep syncing.")] = False,
    restricted: Annotated[
        bool | None,
        typer.Option("--restricted/--no-restricted", help="Include restricted memory, now and from now on."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Take the edits in a folder of pages, and bring it up to date."""
    with Vault() as vault:
        if watch:
            _watch(vault, directory, restricted, as_json)
            return
        report = vault.sync_pages(directory, restricted=restricted)
    emit(report, as_json, _show_sync)
    if report.remaining:
        raise typer.Exit(1)


@group.command()
def status(as_json: Json = False) -> None:
    """Show how far the home's pages are behind."""
    with Vault() as vault:
        emit(vault.pages_status(), as_json, _show_status)


@group.command()
def migrate(
    original: Original,
    directory: Directory = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show where each file would go.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Copy an Obsidian vault in among the pages, sorted by kind. The original is not touched."""
    with Vault(workspace=workspace) as vault:
        emit(vault.migrate_pages(original, directory, dry_run=dry_run), as_json, _show_migration)


@group.command()
def adopt(
    original: Original,
    folder: Annotated[str, typer.Option(help="The one folder in it that is written to.")] = ADOPTED_FOLDER,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Import an Obsidian vault where it is, and keep the pages in one folder inside it."""
    with Vault(workspace=workspace) as vault:
        emit(vault.adopt_pages(original, folder=folder), as_json, _show_adoption)


def _watch(vault: Vault, directory: Path | None, restricted: bool | None, as_json: bool) -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    say("Watching for changes. Ctrl-C stops.", to_stderr=True)
    said: tuple[str, ...] = ()
    for outcome in vault.watch_pages(directory, stop, restricted=restricted):
        notices = (str(outcome),) if isinstance(outcome, MemvaultError) else outcome.notices
        if isinstance(outcome, MemvaultError) or not (outcome.written or outcome.removed or outcome.taken):
            warn(notice for notice in notices if notice not in said)
        elif as_json:
            print_json(outcome.model_dump(mode="json"), indent=None)
        else:
            _show_sync(outcome)
        said = notices


def _show_sync(report: SyncReport) -> None:
    for each in report.taken[:TAKEN_SHOWN]:
        say(f"{_WORDS_BY_EFFECT[each.effect]}: {one_line(each.path)}", (f"  {each.id}", "dim"))
    if report.taken[TAKEN_SHOWN:]:
        say(f"And {len(report.taken) - TAKEN_SHOWN:,} more.")
    changes = f"{report.written:,} written, {report.removed:,} removed"
    say(f"{counted(report.pages, 'page')} in {report.folder}: {changes}.")
    warn(report.notices)
    if report.remaining:
        warn([f"Not yet up to date: {counted(report.remaining, 'page')}."])


def _show_status(reply: PagesStatus) -> None:
    if not reply.enabled:
        say("Pages are switched off by the setting `pages.enabled`.")
    elif reply.synced_at is None:
        say(f"No pages in {reply.folder} yet. `memvault pages sync` writes them, and so does a server.")
    else:
        lag = f"{counted(reply.lag, 'ledger entry', 'ledger entries')} behind" if reply.lag else "up to date"
        say(f"{counted(reply.pages, 'page')} in {reply.folder}: {lag}, last synced {when(reply.synced_at)}.")
    warn(reply.notices)


def _show_migration(migration: Migration) -> None:
    for file in migration.files:
        if file.outcome is MigrationStep.SKIP:
            say(f"Skipped {one_line(file.path)}: {file.reason}")
        elif file.outcome is MigrationStep.COPY and migration.sync is None:
            say(one_line(f"{file.path} -> {file.to}"))
    counts = Counter(file.outcome for file in migration.files)
    copied = f"{'Copied' if migration.sync else 'Would copy'} {counted(counts[MigrationStep.COPY], 'file')}"
    say(f"{copied}; {counts[MigrationStep.PRESENT]:,} already there, {counts[MigrationStep.SKIP]:,} skipped.")
    if migration.sync:
        _show_sync(migration.sync.model_copy(update={"taken": ()}))


def _show_adoption(adoption: Adoption) -> None:
    report = adoption.imported
    own_folder = f"/{Path(adoption.sync.folder).name}/"
    for file in report.files:
        if file.reason and own_folder not in file.label:
            say(f"{file.action.capitalize()} {one_line(file.label)}: {file.reason}")
    say(f"Imported {counted(sum(file.writes for file in report.files), 'file')}.")
    warn(report.notices)
    _show_sync(adoption.sync)
