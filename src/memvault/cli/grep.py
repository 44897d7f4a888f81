import os
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from memvault.app.settings import load_settings
from memvault.cli.options import Json, Workspace
from memvault.cli.output import emit, printable, warn
from memvault.client.mount.control import Question, ask
from memvault.client.mount.places import MountRecord, mount_around, resolved
from memvault.domain.fields import checked_input
from memvault.domain.paths import ROOT
from memvault.protocol.files import Matches, SearchFilesRequest

commands = typer.Typer()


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
            from memvault import Vault  # Through a mount, no vault is opened here.

            with Vault(workspace=workspace) as vault:
                yield vault.search_files(query, given, limit=limit)


def _search_mount(mount: MountRecord, query: str, given: str, limit: int) -> Matches:
    """Paths are shown as grep shows them: from the one that was given."""
    place = resolved(Path(given))
    with checked_input():
        request = SearchFilesRequest(query=query, path=f"{ROOT}{place.relative_to(mount.path)}", limit=limit)
    answer = ask(mount.socket, Question(drain=True, search=request))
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
