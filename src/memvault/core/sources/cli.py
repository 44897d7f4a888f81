"""The commands `import` and `source`."""

import hashlib
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import DomainOption, Json, ReliabilityOption, SensitivityOption, Workspace, confirms
from memvault.cli.output import console, counted, emit, one_line, print_json, say, show_table, warn, when
from memvault.core.sources.api import ListSourcesReply, SourceReply
from memvault.core.sources.client.library import ImportOptions
from memvault.core.sources.client.plan import (
    ImportAction,
    ImportPlan,
    ImportReport,
    OnProgress,
    Phase,
    PlannedFile,
    label_of,
    path_of,
)
from memvault.disk import private
from memvault.domain.source import SourceKind, SourceState
from memvault.errors import InvalidInput, MemvaultError

ROUTINE_FILES_SHOWN = 12
PLAIN_PROGRESS_SECONDS = 10
_ROUTINE = {
    ImportAction.NEW: "green",
    ImportAction.CHANGED: "green",
    ImportAction.MOVED: "green",
    ImportAction.RETURNED: "green",
}

commands = typer.Typer()
group = typer.Typer(
    name="source", help="List sources, see their lineage, and get their bytes back.", no_args_is_help=True
)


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


commands.add_typer(group)

SourceName = Annotated[
    str, typer.Argument(metavar="SOURCE", help="An id, or a label that only one source has.")
]


@group.command("list")
def list_sources(
    state: Annotated[SourceState | None, typer.Option(help="Only those in this state.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """List a workspace's sources."""
    with Vault(workspace=workspace) as vault:
        sources = sorted((s for s in vault.list_sources() if state in (None, s.state)), key=lambda s: s.label)
    emit(ListSourcesReply(sources=tuple(sources), next=None), as_json, _show_list)


@group.command()
def show(source: SourceName, workspace: Workspace = None, as_json: Json = False) -> None:
    """Show a source and each of its snapshots."""
    with Vault(workspace=workspace) as vault:
        emit(vault.show_source(source), as_json, _show_source)


@group.command()
def original(
    source: SourceName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="A new file to write.")
    ] = None,
    snapshot: Annotated[str | None, typer.Option(help="The start of an earlier snapshot's SHA-256.")] = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Get back the exact bytes that were imported."""
    if output is None and (as_json or sys.stdout.isatty()):
        raise InvalidInput("These are raw bytes. Give --output FILE, or redirect them to a file.")
    with Vault(workspace=workspace) as vault:
        content = vault.original(source, snapshot)
    if output is None:
        sys.stdout.buffer.write(content)
        return
    try:
        with open(output, "xb", opener=private) as stream:
            stream.write(content)
    except OSError as error:
        raise InvalidInput(f"{output} cannot be written: {error.strerror}.") from None
    if as_json:
        print_json(
            {"path": str(output), "size_bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        )
    else:
        say(f"Wrote {counted(len(content), 'byte')} to {output}.")


def _show_list(reply: ListSourcesReply) -> None:
    if not reply.sources:
        return say("No sources. Add some with `memvault import PATH`.")
    rows = ((s.label, s.state, s.sensitivity, s.domain, s.snapshot[:12], s.id) for s in reply.sources)
    return show_table(("Source", "State", "Sensitivity", "Domain", "Snapshot", "Id"), rows)


def _show_source(reply: SourceReply) -> None:
    source = reply.source
    say((one_line(source.label), "bold cyan"), (f"  {source.id}", "dim"))
    say(f"{source.kind} at {source.location}")
    say(
        source.state,
        f" ({source.state_reason})" if source.state_reason else "",
        f", {counted(reply.passages, 'passage')}",
    )
    say(f"sensitivity {source.sensitivity}, domain {source.domain}, reliability {source.reliability}\n")
    rows = (
        (s.sha256[:12], when(s.recorded_at), s.size_bytes, s.reader, s.owner, s.reason)
        for s in reply.snapshots
    )
    show_table(("Snapshot", "Recorded", "Bytes", "Reader", "Owner", "Reason"), rows)
    warn(reply.snapshots[-1].warnings if reply.snapshots else ())


def show_plan(plan: ImportPlan, verbose: bool) -> None:
    """Every file with a problem, a warning or a secret is named. The routine ones are cut short."""
    say(("Plan for workspace ", "bold"), (plan.workspace, "bold cyan"), f": {_counts(plan)}")
    for action, count in plan.counts.items():
        if action is ImportAction.UNCHANGED and not verbose:
            continue
        files = (file for file in plan.files if file.action is action)
        shown = [
            file
            for index, file in enumerate(files)
            if verbose or action not in _ROUTINE or index < ROUTINE_FILES_SHOWN or _has_remarks(file)
        ]
        for file in shown:
            _show_file(file)
        if len(shown) < count:
            say((f"{action:<12}and {count - len(shown):,} more; --verbose lists them", "dim"), indent=2)
    if estimate := plan.extraction:
        cost = f"{counted(estimate.calls, 'call')}, about {estimate.tokens:,} tokens"
        kept = (
            f" {counted(estimate.restricted_files, 'restricted file')} will not be sent."
            if estimate.restricted_files
            else ""
        )
        say(
            ("Extraction: ", "bold"),
            f"{counted(estimate.passages, 'passage')} to {estimate.provider} in {cost}.{kept}",
        )


def show_report(plan: ImportPlan, report: ImportReport) -> None:
    for planned, file in zip(plan.files, report.files, strict=True):
        if file.action not in (planned.action, ImportAction.UNCHANGED):
            _show_file(file)
    if any(file.writes for file in report.files):
        ended = f", {report.passages_ended:,} moved to history" if report.passages_ended else ""
        say(
            ("Imported: ", "bold green"),
            f"{_counts(report)}. {counted(report.passages_added, 'passage')} added{ended}.",
        )
    else:
        say("Nothing to import.")
    warn(report.notices)


def show_round(previous: ImportReport, report: ImportReport) -> None:
    for file in report.news_since(previous):
        _show_file(file)
    warn(notice for notice in report.notices if notice not in previous.notices)


@contextmanager
def progress_display() -> Iterator[OnProgress]:
    if not sys.stderr.isatty():
        yield _plain_progress()
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console(True), transient=True, refresh_per_second=4) as bars:
        tasks = {phase: bars.add_task(phase, total=None, visible=False) for phase in Phase}

        def update(phase: Phase, done: int, total: int | None) -> None:
            bars.update(tasks[Phase.SCANNING], visible=False)
            bars.update(tasks[phase], completed=done, total=total, visible=True)

        yield update


def _plain_progress() -> OnProgress:
    last_shown = time.monotonic()

    def update(phase: Phase, done: int, total: int | None) -> None:
        nonlocal last_shown
        if time.monotonic() - last_shown >= PLAIN_PROGRESS_SECONDS:
            say(f"{phase}: {done / total:.0%}" if total else f"{phase}: {done:,} files", to_stderr=True)
            last_shown = time.monotonic()

    return update


def _show_file(file: PlannedFile) -> None:
    detail = "; ".join(
        filter(
            None,
            (
                file.reason,
                counted(file.preview.passages, "passage") if file.preview else None,
                _classes(file),
            ),
        )
    )
    style = _ROUTINE.get(file.action, "dim" if file.action is ImportAction.UNCHANGED else "yellow")
    say(
        (f"{file.action:<12}", style),
        one_line(file.label),
        (f"  ({one_line(detail)})" if detail else "", "dim"),
        indent=2,
    )
    if file.preview is None:
        return
    if file.preview.flags:
        say((f"likely {' and '.join(file.preview.flags)}: check its sensitivity", "yellow"), indent=16)
    for warning in file.preview.warnings:
        say(("warning: ", "yellow"), one_line(warning), indent=16)
    if file.preview.secret_count:
        say((f"{counted(file.preview.secret_count, 'secret')} will be masked", "yellow"), indent=16)
    for secret in file.preview.secrets:
        say((one_line(f"{secret.kind}, {secret.where}: {secret.masked}"), "dim"), indent=18)


def _classes(file: PlannedFile) -> str:
    if file.classes is None:
        return ""
    return ", ".join(
        (*file.classes.given.values(), *(["to the provider"] if file.classes.to_provider else []))
    )


def _has_remarks(file: PlannedFile) -> bool:
    return bool(file.preview and (file.preview.warnings or file.preview.flags or file.preview.secret_count))


def _counts(listing: ImportPlan | ImportReport) -> str:
    return ", ".join(f"{count:,} {action}" for action, count in listing.counts.items()) or "no files"


@commands.command()
def classify(
    pattern: Annotated[str, typer.Argument(help="A source's id, or a folder or pattern of labels.")],
    sensitivity: SensitivityOption = None,
    domain: DomainOption = None,
    reliability: ReliabilityOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Set the sensitivity, domain or reliability of many sources."""
    with Vault(workspace=workspace) as vault:
        reply = vault.classify(pattern, sensitivity=sensitivity, domain=domain, reliability=reliability)
    emit(reply, as_json, lambda shown: say(f"Classified {counted(len(shown.sources), 'source')}."))
