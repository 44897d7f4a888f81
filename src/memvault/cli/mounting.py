import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from memvault.app.settings import load_settings
from memvault.cli.options import Json
from memvault.cli.output import counted, emit, print_json, say, warn
from memvault.client.mount import mounting
from memvault.client.mount.places import resolved
from memvault.client.mount.status import MountStatus
from memvault.domain.files import listed_paths

commands = typer.Typer()


@commands.command()
def mount(
    workspace: Annotated[str, typer.Argument(help="The workspace whose files to show.")],
    path: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new or empty folder.", show_default="./WORKSPACE")
    ] = None,
    memory_paths: Annotated[
        str | None,
        typer.Option(
            metavar="PATHS",
            help='What becomes memory, such as "/notes/,/journal.md". Empty: files are only stored.',
            show_default="the workspace's saved setting",
        ),
    ] = None,
    agent: Annotated[
        bool, typer.Option("--agent", help="Read and write as this machine's agents do, not as the owner.")
    ] = False,
    foreground: Annotated[bool, typer.Option("--foreground", help="Stay until it is unmounted.")] = False,
    as_json: Json = False,
) -> None:
    """Show a workspace's files as a folder."""
    path = resolved(path or Path(workspace.replace("/", "-")))

    def announce() -> None:
        if not as_json:
            say(f"Mounted {workspace} at {path}.")
        elif not foreground:  # There, the one document is the last status.
            print_json({"workspace": workspace, "path": str(path)})

    if foreground:
        chosen = None if memory_paths is None else listed_paths(memory_paths)
        settings = load_settings()
        os.chdir("/")  # It must not keep a folder busy.
        status = mounting.serve_mount(
            settings, workspace, path, for_agent=agent, memory_paths=chosen, on_ready=announce
        )
        _conclude(status, as_json)
    else:
        choice = [] if memory_paths is None else [f"--memory-paths={memory_paths}"]
        mounting.start_mount([*choice, *["--agent"] * agent, "--", workspace], path)
        announce()


@commands.command()
def unmount(
    name: Annotated[
        str | None, typer.Argument(metavar="[WORKSPACE|DIR]", show_default="the only mount")
    ] = None,
    as_json: Json = False,
) -> None:
    """Deliver what waits, and take a mount away."""
    _conclude(mounting.unmount(load_settings(), name), as_json)


@commands.command()
def mounts(
    drain: Annotated[
        bool, typer.Option("--drain", help="First deliver what waits, and look for changes.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the mounts, with what waits and what was refused."""
    found = list(mounting.mounts(load_settings().home, drain=drain))
    if as_json:
        print_json({"mounts": [status.model_dump(mode="json") for status in found]})
    else:
        _show_mounts(found)
    if drain and not all(status.is_delivered for status in found):
        raise typer.Exit(1)


def _conclude(status: MountStatus, as_json: bool) -> None:
    emit(status, as_json, _show_unmounted)
    if not status.is_delivered:
        raise typer.Exit(1)


def _show_unmounted(status: MountStatus) -> None:
    say(f"Unmounted {status.path}.")
    _show_backlog(status)
    if not status.is_delivered:
        warn(["Nothing is lost: mount it again, or repeat `memvault unmount`, to deliver the rest."])


def _show_mounts(found: Sequence[MountStatus]) -> None:
    if not found:
        say("Nothing is mounted.")
    for status in found:
        say((status.workspace, "bold"), f" at {status.path}", "" if status.pid else " (not running)")
        _show_backlog(status)


def _show_backlog(status: MountStatus) -> None:
    if status.is_delivered:
        say("Every change is in the vault.", indent=2)
    if status.waiting:
        say(f"Waiting: {counted(status.waiting, 'change')}.", indent=2)
    if status.editor_files:
        say(f"Kept on this machine alone: {counted(status.editor_files, 'swap or backup file')}.", indent=2)
    for line in filter(None, (status.outage, *status.troubles())):
        say((line, "yellow"), indent=2)
