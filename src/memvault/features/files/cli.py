"""The commands `memvault file`, `grep`, `mount`, `unmount` and `mounts`."""

import os
import sys
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from posixpath import dirname
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import counted, emit, print_json, printable, say, show_table, warn, when
from memvault.client.mount import mounting
from memvault.client.mount.control import MountQuestion, MountStatus, ask
from memvault.client.mount.places import MountRecord, mount_around, resolved
from memvault.core.vault.settings import load_settings
from memvault.domain.fields import checked_input
from memvault.domain.files import FILE_BYTES_MAX, ROOT, listed_paths
from memvault.features.files.api import FileContent, FileListing, Matches, SearchFilesRequest, WrittenFile

commands = typer.Typer()
group = typer.Typer(name="file", help="A workspace's own files, without a mount.", no_args_is_help=True)
commands.add_typer(group)

FilePath = Annotated[str, typer.Argument(metavar="PATH", help="From the workspace's root.")]
Recursive = Annotated[bool, typer.Option("--recursive", "-r", help="With all that is in a folder.")]


@group.command("list")
def list_files(
    path: FilePath = ROOT, recursive: Recursive = False, workspace: Workspace = None, as_json: Json = False
) -> None:
    """List a folder, or describe a file."""
    with Vault(workspace=workspace) as vault:
        info = vault.stat_file(path)
        if info.is_folder:
            listing = vault.list_files(path, recursive=recursive)
        else:
            listing = vault.list_files(dirname(info.path)).model_copy(update={"entries": (info,)})
    emit(listing, as_json, _show_listing)


@group.command()
def read(path: FilePath, workspace: Workspace = None, as_json: Json = False) -> None:
    """Print a file."""
    with Vault(workspace=workspace) as vault:
        emit(vault.read_file(path), as_json, _show_content)


@group.command()
def write(
    path: FilePath,
    let_in: Annotated[bool, typer.Option("--let-in", help="Although these bytes were forgotten.")] = False,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Write standard input to a file."""
    with Vault(workspace=workspace) as vault:
        content = sys.stdin.buffer.read(FILE_BYTES_MAX + 1)
        emit(vault.write_file(path, content, let_in=let_in), as_json, _show_written)


@group.command()
def move(
    path: FilePath,
    to: Annotated[str, typer.Argument(help="Its new path.")],
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Rename a file or a folder."""
    with Vault(workspace=workspace) as vault:
        vault.move_file(path, to)
    if as_json:
        print_json({"moved": path, "to": to})


@group.command()
def remove(
    path: FilePath, recursive: Recursive = False, workspace: Workspace = None, as_json: Json = False
) -> None:
    """Remove a file or a folder. Its history stays: `memvault forget` purges."""
    with Vault(workspace=workspace) as vault:
        vault.remove_file(path, recursive=recursive)
    if as_json:
        print_json({"removed": path})


@group.command()
def make_folder(path: FilePath, workspace: Workspace = None, as_json: Json = False) -> None:
    """Make a folder, with those above it."""
    with Vault(workspace=workspace) as vault:
        vault.make_folder(path)
    if as_json:
        print_json({"made": path})


@group.command()
def memory_paths(
    paths: Annotated[
        str | None, typer.Argument(help='Such as "/notes/,/journal.md", or "" for none.')
    ] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Show or choose which files become memory."""
    with Vault(workspace=workspace) as vault:
        chosen = vault.memory_paths() if paths is None else vault.set_memory_paths(listed_paths(paths))
    if as_json:
        print_json({"paths": chosen})
    else:
        say(",".join(chosen) or "None: files are only stored.")


def _show_listing(listing: FileListing) -> None:
    rows = (
        (f"{each.path}/",)
        if each.is_folder
        else (each.path, each.size_bytes, each.modified_at and when(each.modified_at), "yes" * each.is_memory)
        for each in listing.entries
    )
    show_table(("Path", "Bytes", "Modified", "Memory"), rows)


def _show_content(found: FileContent) -> None:
    if sys.stdout.isatty():
        print(printable(found.content.decode(errors="replace")), end="")
    else:
        sys.stdout.buffer.write(found.content)
    warn(["What this token may not read is masked."] * found.is_masked)


def _show_written(written: WrittenFile) -> None:
    say(f"Wrote {written.file.path}{'' if written.file.is_memory else ', which is stored and not memory'}.")
    warn(written.notices)


def _print_function(wanted: bool) -> None:
    if wanted:
        typer.echo(files("memvault.client.mount").joinpath("grep.sh").read_text(), nl=False)
        raise typer.Exit


@commands.command()
def grep(
    query: Annotated[str, typer.Argument(help="A question, or words.")],
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders: in a mount, or else in the workspace."),
    ] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="The most lines to show.")] = 10,
    workspace: Workspace = None,
    as_json: Json = False,
    shell_function: Annotated[
        bool,
        typer.Option(
            "--shell-function",
            callback=_print_function,
            is_eager=True,
            help="Print the function that makes a plain grep do this inside a mount.",
        ),
    ] = False,
) -> None:
    """Search files by meaning, and print path:line:text."""
    found = list(_search(query, paths or [], limit, workspace))
    matches = {match.memory_id: match for each in found for match in each.matches}.values()
    best = Matches(
        matches=tuple(sorted(matches, key=lambda match: -match.score)[:limit]),
        notices=tuple(dict.fromkeys(notice for each in found for notice in each.notices)),
    )
    emit(best, as_json, _show)


def _search(query: str, paths: Sequence[str], limit: int, workspace: str | None) -> Iterator[Matches]:
    home = load_settings().home
    for given in paths or [os.curdir]:
        mount = mount_around(home, resolved(Path(given)))
        if mount and workspace in (None, mount.workspace):
            yield _search_mount(mount, query, given, limit)
        else:
            with Vault(workspace=workspace) as vault:
                yield vault.search_files(query, given, limit=limit)


def _search_mount(mount: MountRecord, query: str, given: str, limit: int) -> Matches:
    """Paths are shown as grep shows them: from the one that was given."""
    place = resolved(Path(given))
    with checked_input():
        request = SearchFilesRequest(query=query, path=f"{ROOT}{place.relative_to(mount.path)}", limit=limit)
    answer = ask(mount.socket, MountQuestion(drain=True, search=request))
    assert answer.matches is not None
    assert answer.status is not None

    def shown(path: str) -> str:
        return os.path.normpath(Path(given, os.path.relpath(f"{mount.path}{path}", place)))

    matches = tuple(match.model_copy(update={"path": shown(match.path)}) for match in answer.matches.matches)
    late = () if answer.status.is_delivered else ("Changes that are not in the vault yet were not searched.",)
    return Matches(matches=matches, notices=(*answer.matches.notices, *late))


def _show(found: Matches) -> None:
    for match in found.matches:
        print(printable(str(match)))
    warn(found.notices)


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
