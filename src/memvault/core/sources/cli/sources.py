import hashlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json, Workspace
from memvault.cli.output import counted, emit, one_line, print_json, say, show_table, warn, when
from memvault.core.sources.api import ListSourcesReply, SourceReply
from memvault.disk import private
from memvault.domain.source import SourceState
from memvault.errors import InvalidInput

commands = typer.Typer()
group = typer.Typer(
    name="source", help="List sources, see their lineage, and get their bytes back.", no_args_is_help=True
)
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
