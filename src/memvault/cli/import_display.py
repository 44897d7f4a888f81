"""Showing an import's plan, progress and report."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from memvault.cli.output import console, counted, one_line, say, warn
from memvault.client.importing.plan import Action, ImportPlan, ImportReport, PlannedFile
from memvault.client.importing.progress import OnProgress, Phase

ROUTINE_FILES_SHOWN = 12
PLAIN_PROGRESS_SECONDS = 10
_ROUTINE = {Action.NEW: "green", Action.CHANGED: "green", Action.MOVED: "green", Action.RETURNED: "green"}


def show_plan(plan: ImportPlan, verbose: bool) -> None:
    """Every file with a problem, a warning or a secret is named. The routine ones are cut short."""
    say(("Plan for workspace ", "bold"), (plan.workspace, "bold cyan"), f": {_counts(plan)}")
    for action, count in plan.counts.items():
        if action is Action.UNCHANGED and not verbose:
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
        if file.action not in (planned.action, Action.UNCHANGED):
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
    style = _ROUTINE.get(file.action, "dim" if file.action is Action.UNCHANGED else "yellow")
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


def confirms(question: str) -> bool:
    """No answer, and Ctrl-C, mean no."""
    try:
        return typer.confirm(question)
    except typer.Abort:
        return False
