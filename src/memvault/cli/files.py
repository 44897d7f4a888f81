import sys
from posixpath import dirname
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import emit, print_json, printable, say, show_table, warn, when
from memvault.domain.files import FILE_BYTES_MAX, listed_paths
from memvault.domain.paths import ROOT
from memvault.protocol.files import FileContent, FileListing, WrittenFile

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
