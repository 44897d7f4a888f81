"""The commands. A command's module is imported only when that command is called."""

import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from memvault.cli.output import show_error
from memvault.domain.errors import InvalidInput, MemvaultError, whereabouts

PANELS = {
    "Start": {
        "tour": "serving",
        "serve": "serving",
        "open": "serving",
        "status": "upkeep",
        "doctor": "upkeep",
        "fetch-models": "serving",
    },
    "Bring in": {
        "import": "importing",
        "import-history": "histories",
        "remember": "remember",
        "inject": "journal",
        "discover": "journal",
        "source": "sources",
    },
    "Find": {
        "recall": "recall",
        "ask": "asking",
        "reflect": "asking",
        "query": "querying",
        "replay": "querying",
        "history": "history",
        "inspect": "history",
        "graph": "graph",
        "journal": "journal",
        "eval": "evaluating",
    },
    "Correct and curate": {
        "correct": "remember",
        "retract": "remember",
        "derive": "querying",
        "review": "review",
        "audit": "names",
        "names": "names",
        "replacement": "names",
        "type": "governing",
        "episode": "outcomes",
        "consolidate": "outcomes",
        "summarize": "outcomes",
        "dream": "outcomes",
    },
    "Agents": {
        "setup": "setup",
        "mcp": "mcp",
        "project": "project",
        "session": "sessions",
        "working": "sessions",
        "workspace": "sessions",
        "spool": "spool",
        "app-server": "histories",
        "conversation": "conversations",
    },
    "Files and pages": {
        "file": "files",
        "grep": "grep",
        "mount": "mounting",
        "unmount": "mounting",
        "mounts": "mounting",
        "pages": "pages",
    },
    "Permit and forget": {
        "token": "tokens",
        "policy": "policy",
        "classify": "governing",
        "readers": "governing",
        "action": "governing",
        "forget": "forgetting",
        "certificate": "forgetting",
        "revoke": "forgetting",
        "hold": "forgetting",
        "expire": "forgetting",
    },
    "Prove and keep": {
        "verify": "upkeep",
        "mend": "upkeep",
        "checkpoint": "checkpoints",
        "prove": "proofs",
        "check-proof": "proofs",
        "backup": "backups",
        "key": "backups",
        "export": "exporting",
        "load-export": "exporting",
    },
    "Run": {
        "connect": "connecting",
        "tunnel": "connecting",
        "unlock": "connecting",
        "service": "setup",
        "provider": "provider",
        "clock": "policy",
        "jobs": "upkeep",
        "worker": "workers",
        "projection": "projections",
        "rebuild": "upkeep",
        "hindsight": "hindsight",
        "readiness": "readiness",
    },
}
"""The panels of `--help`, each with its commands and their modules."""
MODULE_BY_COMMAND = {command: module for panel in PANELS.values() for command, module in panel.items()}
PANEL_BY_COMMAND = {command: title for title, panel in PANELS.items() for command in panel}
FAILED, WRONG_CALL = 1, 2


class LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(MODULE_BY_COMMAND)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For an unknown name everything is loaded, so that the nearest one can be suggested.
        modules = (
            [MODULE_BY_COMMAND[cmd_name]] if cmd_name in MODULE_BY_COMMAND else MODULE_BY_COMMAND.values()
        )
        for module in modules:
            self.commands.update(
                typer.main.get_group(import_module(f"memvault.cli.{module}").commands).commands
            )
        command: Any = self.commands.get(cmd_name)
        if command:
            command.rich_help_panel = PANEL_BY_COMMAND[cmd_name]
        return command


app = typer.Typer(name="memvault", cls=LazyCommands, no_args_is_help=True, pretty_exceptions_enable=False)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"memvault {version('memvault')}")
        raise typer.Exit


@app.callback()
def memvault(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Long-term memory for AI agents that can prove every answer."""


def run(prepared: object = None) -> None:
    """`prepared` is what the entry point has already opened for the command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A console may not be able to show every script.
    try:
        app(prog_name="memvault", obj=prepared)
    except MemvaultError as error:
        show_error(error)
        sys.exit(WRONG_CALL if isinstance(error, InvalidInput) else FAILED)
    except Exception as error:
        if isinstance(error.__context__, KeyboardInterrupt):  # An extension that is loading wraps it.
            raise KeyboardInterrupt from None
        if os.environ.get("MEMVAULT_DEBUG"):
            raise
        show_error(MemvaultError(f"Unexpected {whereabouts(error)}. MEMVAULT_DEBUG=1 shows the details."))
        sys.exit(FAILED)
