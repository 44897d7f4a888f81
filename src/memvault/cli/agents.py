"""The commands for an agent's side: `mcp`, which it starts, and `project`, which says where it works."""

import os
from pathlib import Path
from typing import Annotated

import typer

from memvault.cli.options import Json, Workspace
from memvault.cli.output import one_line, print_json, say, warn
from memvault.client.setup import projects
from memvault.core.vault.settings import load_settings
from memvault.hook.project import Project, find_project

commands = typer.Typer()
group = typer.Typer(name="project", help="The identity of this Git checkout.", no_args_is_help=True)
commands.add_typer(group)


@group.command()
def show(as_json: Json = False) -> None:
    """Show this project's ids, and the command by which a clone joins it."""
    _show(projects.current(os.curdir), as_json)


@group.command()
def init(as_json: Json = False) -> None:
    """Make this checkout a project. Its first session does the same."""
    _show(projects.initialise(os.curdir), as_json)


@group.command()
def join(
    project_id: Annotated[str, typer.Argument(metavar="ID", help="From `memvault project show`.")],
    as_json: Json = False,
) -> None:
    """Give this clone the memory of another checkout."""
    before = find_project(os.curdir)
    _show(projects.join(os.curdir, project_id), as_json)
    if before and before.project_id not in ("", project_id):
        warn([f"Earlier memories stay in {before.workspace}. To go back: {_joining(before)}"])


@group.command()
def exclude(as_json: Json = False) -> None:
    """Capture and inject nothing in this checkout. What is stored stays."""
    _show(projects.set_excluded(os.curdir, True, load_settings().home), as_json)


@group.command()
def include(as_json: Json = False) -> None:
    """Capture this checkout's sessions again."""
    _show(projects.set_excluded(os.curdir, False, load_settings().home), as_json)


def _joining(project: Project) -> str:
    return f"memvault project join {project.project_id}"


def _show(project: Project, as_json: bool) -> None:
    if as_json:
        return print_json(project._asdict() | {"join": _joining(project)})
    for label, value in (
        ("Project", f"{project.name} ({project.project_id})"),
        ("Folder", project.root),
        ("Workspace", project.workspace),
        ("Checkout", project.checkout_id),
        ("Sessions", "excluded" if project.excluded else "captured"),
    ):
        say((f"{label:<11}", "dim"), one_line(value))
    return say("In a clone elsewhere, run: ", (one_line(_joining(project)), "bold"))


@commands.command()
def mcp(
    context: typer.Context,
    home: Annotated[
        Path | None, typer.Option("--home", help="The memvault home.", show_default="MEMVAULT_HOME")
    ] = None,
    workspace: Workspace = None,
) -> None:
    """Serve an agent over MCP, on standard input and output."""
    from memvault.client.mcp.stdio import serve_stdio  # The SDK takes a second, which `--help` should not.

    serve_stdio(load_settings(home), workspace, context.obj)
