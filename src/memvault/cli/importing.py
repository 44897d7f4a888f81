import signal
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from memvault import ImportPlan, ImportReport, Vault
from memvault.cli.import_display import confirms, progress_display, show_plan, show_report, show_round
from memvault.cli.options import DomainOption, Json, ReliabilityOption, SensitivityOption, Workspace
from memvault.cli.output import emit, print_json, say, warn
from memvault.client.importing.locations import label_of, path_of
from memvault.client.library.importing import ImportOptions
from memvault.domain.errors import InvalidInput, MemvaultError
from memvault.domain.source import SourceKind

commands = typer.Typer()


@commands.command("import")
def import_paths(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Files and folders.")] = None,
    workspace: Workspace = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Commit without asking.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, and stop.")] = False,
    save_plan: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the plan, and stop.")] = None,
    plan_file: Annotated[
        Path | None, typer.Option("--plan", metavar="FILE", help="Commit a saved plan.")
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Keep importing as the files change.")] = False,
    allow_missing: Annotated[
        bool, typer.Option("--allow-missing", help="Confirm that many files are gone.")
    ] = False,
    origin: Annotated[
        str | None, typer.Option(metavar="URI", help="Where the one file was saved from.")
    ] = None,
    kind: Annotated[SourceKind | None, typer.Option(help="What the file is a copy of.")] = None,
    owner: Annotated[str | None, typer.Option(help="Whose documents these are.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why they are imported.")] = None,
    sensitivity: SensitivityOption = None,
    domain: DomainOption = None,
    reliability: ReliabilityOption = None,
    extract: Annotated[
        bool | None,
        typer.Option(
            "--extract/--no-extract", help="Have the provider propose claims, now and as these files change."
        ),
    ] = None,
    reread: Annotated[bool, typer.Option("--reread", help="Read and seal unchanged files again.")] = False,
    let_in: Annotated[bool, typer.Option("--let-in", help="Import files that were forgotten.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every file.")] = False,
    as_json: Json = False,
) -> None:
    """Import Markdown, text, PDF, DOCX and conversation files."""
    options: ImportOptions = {
        "reliability": reliability,
        "domain": domain,
        "extract": extract,
        "reread": reread,
        "let_in": let_in,
        "origin": origin,
        "kind": kind,
        "owner": owner,
        "reason": reason,
        "sensitivity": sensitivity,
    }
    plan_only = dry_run or save_plan is not None
    if plan_file and (paths or workspace or watch or any(options.values())):
        raise InvalidInput(
            "A saved plan holds its own paths, workspace and options: give --plan without them."
        )
    if watch and plan_only:
        raise InvalidInput("--watch commits as it goes, so it cannot be used with --dry-run or --save-plan.")
    if not (yes or plan_only or (sys.stdin.isatty() and not as_json)):
        raise InvalidInput("An import needs confirmation. Add --yes, or see the plan with --dry-run.")
    with Vault(workspace=workspace) as vault:
        with progress_display() as progress:
            plan = (
                ImportPlan.load(plan_file)
                if plan_file
                else vault.plan_import(*paths or (), progress=progress, **options)
            )
        if plan_only:
            _keep_plan(vault, plan, save_plan, as_json, verbose)
            return
        if not as_json:
            show_plan(plan, verbose)
        confirmed_missing = allow_missing if yes else _confirm(vault, plan, allow_missing)
        with progress_display() as progress:
            report = vault.commit_import(plan, allow_missing=confirmed_missing, progress=progress)
        _finish(plan, report, as_json, watching=watch)
        if watch:
            _watch(
                vault,
                paths or [],
                report,
                as_json,
                allow_missing,
                options | {"reread": False, "let_in": False},
            )


def _keep_plan(vault: Vault, plan: ImportPlan, path: Path | None, as_json: bool, verbose: bool) -> None:
    if path:
        plan.save(path)
    else:
        vault.discard_import(plan)
    emit(plan, as_json, lambda shown: show_plan(shown, verbose))
    later = f" To commit it: memvault import --plan {path} --yes" if path else ""
    say(f"Nothing was imported.{later}", to_stderr=as_json)


def _confirm(vault: Vault, plan: ImportPlan, allow_missing: bool) -> bool:
    """Returns whether a mass disappearance is confirmed too."""
    if plan.writes and not confirms("Import these?"):
        vault.discard_import(plan)
        raise MemvaultError("Nothing was imported.")
    if plan.mass_disappearance and not allow_missing:
        for folder in plan.mass_disappearance:
            warn([f"{label_of(path_of(folder))} may only be unmounted."])
        return confirms("Were the missing files really deleted?")
    return allow_missing


def _finish(plan: ImportPlan, report: ImportReport, as_json: bool, *, watching: bool) -> None:
    if as_json:
        print_json(report.model_dump(mode="json"), indent=None if watching else 2)
    else:
        show_report(plan, report)
    if report.refused and not watching:
        raise typer.Exit(1)


def _watch(
    vault: Vault,
    paths: list[str],
    previous: ImportReport,
    as_json: bool,
    allow_missing: bool,
    options: ImportOptions,
) -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    say("Watching for changes. Ctrl-C stops.", to_stderr=True)
    last_outage = None
    for outcome in vault.watch(*paths, stop=stop, allow_missing=allow_missing, **options):
        if isinstance(outcome, MemvaultError):
            if str(outcome) != last_outage:
                warn([f"{outcome} The changes will be imported when it is back."])
            last_outage = str(outcome)
            continue
        if not as_json:
            show_round(previous, outcome)
        elif outcome.news_since(previous):
            print_json(outcome.model_dump(mode="json"), indent=None)
        previous, last_outage = outcome, None
