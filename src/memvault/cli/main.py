"""The commands. A command's module is imported only when that command is called."""

import io
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from memvault.cli.output import show_error
from memvault.errors import InvalidInput, MemvaultError, whereabouts

PANELS = {
    "Start": {
        "tour": "cli.serving",
        "serve": "cli.serving",
        "open": "cli.serving",
        "status": "features.health.cli.status",
        "doctor": "features.health.cli.checks",
        "fetch-models": "cli.serving",
    },
    "Bring in": {
        "import": "core.sources.cli",
        "import-history": "features.histories.cli",
        "remember": "core.memory.cli",
        "inject": "features.journal.cli",
        "discover": "features.journal.cli",
        "source": "core.sources.cli",
    },
    "Find": {
        "recall": "core.recall.cli.recall",
        "ask": "core.recall.cli.questions",
        "reflect": "core.recall.cli.questions",
        "query": "core.recall.cli.questions",
        "replay": "core.recall.cli.questions",
        "history": "core.memory.cli",
        "inspect": "core.memory.cli",
        "graph": "features.graph.cli",
        "journal": "features.journal.cli",
        "eval": "features.evaluation.cli",
    },
    "Correct and curate": {
        "correct": "core.memory.cli",
        "retract": "core.memory.cli",
        "derive": "core.recall.cli.questions",
        "review": "core.memory.cli",
        "audit": "core.memory.cli",
        "names": "core.memory.cli",
        "replacement": "core.memory.cli",
        "type": "core.memory.cli",
        "episode": "features.outcomes.cli",
        "consolidate": "features.outcomes.cli",
        "summarize": "features.outcomes.cli",
        "dream": "features.outcomes.cli",
    },
    "Agents": {
        "setup": "cli.setup",
        "mcp": "cli.agents",
        "project": "cli.agents",
        "session": "features.sessions.cli",
        "working": "features.sessions.cli",
        "workspace": "features.access.cli",
        "spool": "features.sessions.cli",
        "app-server": "features.histories.cli",
        "conversation": "features.conversations.cli",
    },
    "Files and pages": {
        "file": "features.files.cli",
        "grep": "features.files.cli",
        "mount": "features.files.cli",
        "unmount": "features.files.cli",
        "mounts": "features.files.cli",
        "pages": "features.pages.cli",
    },
    "Permit and forget": {
        "token": "features.access.cli",
        "policy": "core.vault.cli.policy",
        "classify": "core.sources.cli",
        "readers": "features.access.cli",
        "action": "features.access.cli",
        "forget": "core.forgetting.cli",
        "certificate": "core.forgetting.cli",
        "revoke": "core.forgetting.cli",
        "hold": "core.forgetting.cli",
        "expire": "core.forgetting.cli",
    },
    "Prove and keep": {
        "verify": "core.vault.cli.upkeep",
        "mend": "features.backups.cli",
        "checkpoint": "features.proofs.cli",
        "prove": "features.proofs.cli",
        "check-proof": "features.proofs.cli",
        "backup": "features.backups.cli",
        "key": "features.backups.cli",
        "export": "features.export.cli",
        "load-export": "features.export.cli",
    },
    "Run": {
        "connect": "cli.connecting",
        "tunnel": "cli.connecting",
        "unlock": "cli.connecting",
        "service": "cli.setup",
        "provider": "core.vault.cli.provider",
        "clock": "core.vault.cli.policy",
        "jobs": "core.vault.cli.upkeep",
        "worker": "features.workers.cli",
        "projection": "core.vault.cli.upkeep",
        "rebuild": "core.vault.cli.upkeep",
        "hindsight": "features.hindsight.cli",
        "readiness": "features.health.cli.checks",
    },
}
"""The panels of `--help`, each with its commands and their modules."""
MODULE_BY_COMMAND = {command: module for panel in PANELS.values() for command, module in panel.items()}
PANEL_BY_COMMAND = {command: title for title, panel in PANELS.items() for command in panel}
WITH_SHORTCUT = ("recall", "status")
"""Their modules also have `by_shortcut`, which needs a running server and loads next to nothing."""
FAILED, WRONG_CALL = 1, 2


class LazyCommands(TyperGroup):
    """The group of all commands, which imports one when it is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(MODULE_BY_COMMAND)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        # For an unknown name everything is loaded, so that the nearest one can be suggested.
        modules = (
            [MODULE_BY_COMMAND[cmd_name]] if cmd_name in MODULE_BY_COMMAND else MODULE_BY_COMMAND.values()
        )
        for module in modules:
            self.commands.update(typer.main.get_group(import_module(f"memvault.{module}").commands).commands)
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


def _took_shortcut(arguments: list[str]) -> bool:
    """The options are only split here, and the server checks them: Typer would load Pydantic for that."""
    if not arguments or arguments[0] not in WITH_SHORTCUT:
        return False
    from memvault.client.shortcut import NoShortcut

    name, *options = arguments
    module = import_module(f"memvault.{MODULE_BY_COMMAND[name]}")
    command = typer.main.get_group(module.commands).commands[name]
    with suppress(NoShortcut, typer.TyperException):
        given, left_over, _ = command.make_parser(typer.Context(command)).parse_args(options)
        if not (left_over or "help" in given):
            module.by_shortcut(**given)
            return True
    return False


def run(prepared: object = None) -> None:
    """`prepared` is what the entry point has already opened for the command."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A console may not be able to show every script.
    try:
        if not _took_shortcut(sys.argv[1:]):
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
