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

MODULE_BY_COMMAND = {
    "import": "importing",
    "recall": "recall",
    "ask": "asking",
    "reflect": "asking",
    "remember": "remember",
    "correct": "remember",
    "retract": "remember",
    "history": "history",
    "inspect": "history",
    "query": "querying",
    "derive": "querying",
    "replay": "querying",
    "episode": "outcomes",
    "consolidate": "outcomes",
    "summarize": "outcomes",
    "dream": "outcomes",
    "eval": "evaluating",
    "review": "review",
    "audit": "names",
    "names": "names",
    "provider": "provider",
    "inject": "journal",
    "journal": "journal",
    "discover": "journal",
    "setup": "setup",
    "service": "setup",
    "connect": "connecting",
    "tunnel": "connecting",
    "unlock": "connecting",
    "project": "project",
    "session": "sessions",
    "workspace": "sessions",
    "conversation": "conversations",
    "spool": "spool",
    "import-history": "histories",
    "app-server": "histories",
    "mcp": "mcp",
    "source": "sources",
    "file": "files",
    "mount": "mounting",
    "unmount": "mounting",
    "mounts": "mounting",
    "grep": "grep",
    "classify": "governing",
    "readers": "governing",
    "type": "governing",
    "action": "governing",
    "forget": "forgetting",
    "certificate": "forgetting",
    "revoke": "forgetting",
    "hold": "forgetting",
    "expire": "forgetting",
    "backup": "backups",
    "key": "backups",
    "pages": "pages",
    "export": "exporting",
    "load-export": "exporting",
    "graph": "graph",
    "hindsight": "hindsight",
    "worker": "workers",
    "serve": "serving",
    "open": "serving",
    "tour": "serving",
    "fetch-models": "serving",
    "token": "tokens",
    "status": "upkeep",
    "doctor": "upkeep",
    "readiness": "readiness",
    "verify": "upkeep",
    "checkpoint": "checkpoints",
    "prove": "proofs",
    "check-proof": "proofs",
    "jobs": "upkeep",
    "rebuild": "upkeep",
    "projection": "projections",
}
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
        return self.commands.get(cmd_name)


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


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A console may not be able to show every script.
    try:
        app(prog_name="memvault")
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
