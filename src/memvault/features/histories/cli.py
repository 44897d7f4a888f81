"""The commands that import past sessions, and that capture a Codex App Server."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from memvault.cli.options import Json, confirms
from memvault.cli.output import counted, emit, one_line, say, show_table, warn
from memvault.domain.operation import DEFAULT_WORKSPACE
from memvault.errors import InvalidInput, MemvaultError
from memvault.features.histories.api import HistoryFindings, HistoryReport, Remark

commands = typer.Typer()

_REMARKS_SHOWN_MAX = 20


@commands.command("import-history")
def import_histories(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders and exports' zips.")],
    workspace: Annotated[
        str,
        typer.Option("--workspace", "-w", help="For chat exports. Agents' sessions go to their projects."),
    ] = DEFAULT_WORKSPACE,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Import without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and stop.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every skipped file.")] = False,
    as_json: Json = False,
) -> None:
    """Import past Codex and Claude Code sessions, and ChatGPT and Claude exports."""
    from memvault import Vault  # Not at the top, so that `app-server` starts without the library.
    from memvault.core.vault.settings import load_settings
    from memvault.features.histories.client.importing import import_history, plan_history

    if not (yes or dry_run or (sys.stdin.isatty() and not as_json)):
        raise InvalidInput("An import needs confirmation. Add --yes, or see the plan with --dry-run.")
    if dry_run or not yes:
        plan = plan_history(paths, workspace=workspace, home=load_settings().home)
        emit(plan, as_json, lambda shown: _show_findings(shown, verbose))
        if dry_run or not plan.events:
            say("Nothing was imported.", to_stderr=as_json)
            return
        if not confirms("Import these?"):
            raise MemvaultError("Nothing was imported.")
    with Vault(workspace=workspace) as vault:
        report = import_history(vault, paths)
    emit(report, as_json, (lambda done: show_report(done, verbose)) if yes else _show_outcome)
    if report.refused:
        raise typer.Exit(1)


@commands.command("app-server", context_settings={"ignore_unknown_options": True})
def app_server(
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[-- CODEX ARGUMENTS]")] = None,
    codex: Annotated[str, typer.Option("--codex", metavar="PROGRAM", help="The Codex to run.")] = "codex",
) -> None:
    """Run `codex app-server` unchanged, and capture its completed turns and file changes."""
    from memvault.features.histories.client.app_server import run_app_server
    from memvault.hook.connection import home

    run_app_server(codex, arguments or (), home())


def show_report(report: HistoryReport, verbose: bool = False) -> None:
    _show_findings(report, verbose)
    _show_outcome(report)


def _show_findings(findings: HistoryFindings, verbose: bool) -> None:
    rows = [
        (each.format, each.project, each.workspace or "(new)", f"{each.sessions:,}", f"{each.events:,}")
        for each in findings.destinations
    ]
    if rows:
        show_table(("From", "Project", "Workspace", "Sessions", "Events"), rows)
    else:
        say("No history was found.")
    _show_remarks("Skipped", findings.skipped, verbose)
    _show_remarks("Warning", findings.warnings, verbose)


def _show_outcome(report: HistoryReport) -> None:
    _show_remarks("Refused", report.refused, verbose=True)
    warn(report.notices)
    say(f"Imported {counted(report.stored, 'new event')}; the vault already held {report.duplicates:,}.")


def _show_remarks(label: str, remarks: Sequence[Remark], verbose: bool) -> None:
    shown = remarks if verbose else remarks[:_REMARKS_SHOWN_MAX]
    for remark in shown:
        say((f"{label} ", "yellow"), one_line(f"{remark.name}: {remark.reason}"))
    if unlisted := len(remarks) - len(shown):
        say(f"And {unlisted:,} more, which `import-history --verbose` lists.")
