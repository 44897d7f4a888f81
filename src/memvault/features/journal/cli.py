"""`memvault journal`, `inject` and `discover`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.display import show_memory
from memvault.cli.options import Json, SensitivityOption, Workspace
from memvault.cli.output import counted, emit, one_line, say, warn
from memvault.core.memory.api import WriteReply
from memvault.domain.fields import NOTE_CHARS_MAX
from memvault.domain.journal import Line
from memvault.errors import InvalidInput, TooLarge, Unreadable
from memvault.features.journal.api import SECTION_LINES, DiscoverReply, JournalReply
from memvault.features.journal.periods import Span
from memvault.hook.project import ensure_project, find_project
from memvault.text.decoding import decode

NOTE_BYTES_MAX = 4 * NOTE_CHARS_MAX

commands = typer.Typer()


@commands.command()
def journal(
    span: Annotated[Span, typer.Argument(help="The length of the period.")] = Span.DAY,
    date: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Any day of the period.", show_default="today")
    ] = None,
    zone: Annotated[
        str | None, typer.Option(help="Such as Europe/Paris or +02:00.", show_default="this machine's")
    ] = None,
    limit: Annotated[int, typer.Option(help="Lines in each section.")] = SECTION_LINES,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Show what happened in a day, a week or a month."""
    with Vault(workspace=workspace) as vault:
        # A local vault may have no server to run its jobs.
        reply = vault.journal(span, date=date, zone=zone, limit=limit, wait=not vault.settings.url)
    emit(reply, as_json, _show_journal)


@commands.command()
def inject(
    text: Annotated[str | None, typer.Argument(help="The note, or - for standard input.")] = None,
    file: Annotated[Path | None, typer.Option(help="Read the note from this text file.")] = None,
    meeting: Annotated[bool, typer.Option("--meeting", help="It is a meeting note.")] = False,
    sensitivity: SensitivityOption = None,
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """File a thought or a meeting note. A long one is split by topic."""
    if (text is None) == (file is None):
        raise InvalidInput("Give the note in one way: as TEXT, as - for standard input, or with --file.")
    note = _read_note(file) if text is None or text == "-" else text
    with Vault(workspace=workspace) as vault:
        emit(vault.inject(note, meeting=meeting, sensitivity=sensitivity), as_json, _show_filed)


@commands.command()
def discover(
    path: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A project's folder.")] = Path(),
    workspace: Workspace = None,
    as_json: Json = False,
) -> None:
    """Note a project's stack, layout and conventions, once."""
    project = (find_project if workspace else ensure_project)(str(path.resolve()))
    if project and project.excluded:
        raise InvalidInput(f"path: the project {project.name} is excluded. See `memvault project`.")
    if project is None and workspace is None:
        raise InvalidInput(f"path: {path} is not in a Git checkout. Name a workspace with --workspace.")
    with Vault(workspace=workspace or (project.workspace if project else None)) as vault:
        emit(vault.discover(project.root if project else path), as_json, _show_discovery)


def _read_note(file: Path | None) -> str:
    name = file or "Standard input"
    try:
        with file.open("rb") if file else sys.stdin.buffer as stream:
            content = stream.read(NOTE_BYTES_MAX + 1)
        if len(content) > NOTE_BYTES_MAX:
            raise TooLarge(f"{name} is over a note's {NOTE_CHARS_MAX:,} characters. Use `memvault import`.")
        text, warnings = decode(content)
    except OSError as error:
        raise InvalidInput(f"{name} cannot be read: {error.strerror}.") from None
    except Unreadable as cause:
        raise InvalidInput(f"{name} cannot be read as text: {cause}.") from None
    warn(warnings)
    return text


def _show_journal(reply: JournalReply) -> None:
    days = reply.first_day if reply.span is Span.DAY else f"{reply.first_day} to {reply.last_day}"
    say((str(days), "bold"), (f"  {reply.zone}{'' if reply.finished else ', so far'}", "dim"))
    if not reply.sections:
        say("Nothing was recorded.")
    if reply.summary:
        _show_lines("Summary, by the provider", reply.summary)
    for section in reply.sections:
        _show_lines(section.heading.capitalize(), section.lines)
        if section.left_out:
            say((f"and {section.left_out:,} earlier; --limit shows more", "dim"), indent=2)
    if reply.summary_pending:
        warn(["The summary is still to be written. `memvault jobs` shows how that stands."])


def _show_lines(heading: str, lines: tuple[Line, ...]) -> None:
    say()
    say((heading, "bold"))
    for line in lines:
        say("- ", one_line(line.text), (f"  {' '.join(line.cites)}", "dim"))


def _show_filed(reply: WriteReply) -> None:
    say((f"Filed as {counted(len(reply.memories), 'passage')}.", "green"))
    title: tuple[str, ...] = ()
    for memory in reply.memories:
        if memory.context and memory.context != title:
            say((one_line(memory.context[-1]), "bold"))
        title = memory.context
        show_memory(memory)
    warn(reply.notices)


def _show_discovery(reply: DiscoverReply) -> None:
    if reply.created:
        say(("Noted.", "green"))
    elif not reply.notices:
        say("This project already has its discovery note, which is left as it is.")
    for memory in reply.memories:
        show_memory(memory)
    warn(reply.notices)
