from pathlib import Path
from typing import Annotated

import typer

from memvault.cli.options import Workspace
from memvault.core.vault.settings import load_settings

commands = typer.Typer()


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
