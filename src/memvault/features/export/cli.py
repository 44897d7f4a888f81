"""The commands `memvault export` and `load-export`."""

from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import counted, emit, say, warn
from memvault.features.export.api import ExportReport, LoadReport

commands = typer.Typer()


@commands.command()
def export(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or an earlier export.")],
    with_secrets: Annotated[
        bool,
        typer.Option(
            "--with-secrets", help="Write the exact bytes of files that hold secrets, in the clear."
        ),
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the whole vault as Markdown, JSONL and the original files."""
    with Vault() as vault:
        emit(vault.export(directory, with_secrets=with_secrets), as_json, _show_export)


@commands.command("load-export")
def load_export(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that `memvault export` wrote.")],
    as_json: Json = False,
) -> None:
    """Fill an empty vault from an export, with the same memories, history and citations."""
    with Vault() as vault:
        emit(vault.load_export(directory), as_json, _show_load)


def _show_export(report: ExportReport) -> None:
    say(
        f"Exported {counted(report.memories, 'memory', 'memories')} from {counted(report.sources, 'source')}."
    )
    say(f"{counted(report.files, 'file')}: {report.written:,} written, {report.removed:,} removed.")
    if report.masked:
        say(f"Secrets are masked in {counted(report.masked, 'source')}. --with-secrets keeps them.")
    if report.damage:
        warn([f"What is damaged or withheld is not in this export. {report.damage}"])
    warn(["An export is not sealed, and a later purge reaches it only when you export again."])


def _show_load(report: LoadReport) -> None:
    if report.was_loaded_before:
        say("This export is in the vault already.")
        return
    say(f"Loaded and verified {counted(report.entries, 'ledger entry', 'ledger entries')}.")
    say(f"Exported by the vault with the public key {report.public_key}")
    if report.lacks_bars:
        warn(
            [
                "Only the machine that wrote this export knows which files were forgotten. "
                "Here, an import would take them in again; a restored backup would not."
            ]
        )
    warn(["Tokens and backup folders do not move. Create them again, and save this vault's recovery key."])
