from pathlib import Path
from typing import Annotated

import typer

from memvault import Vault
from memvault.app.settings import Settings, load_settings
from memvault.cli.options import Json
from memvault.cli.output import counted, emit, print_json, say, show_table, warn, when
from memvault.domain.errors import InvalidInput
from memvault.protocol.backups import BackupsReply, Restored

commands = typer.Typer()
backups = typer.Typer(name="backup", help="Make, list and restore backups.", no_args_is_help=True)
keys = typer.Typer(
    name="key", help="Export the recovery key, and change the master key.", no_args_is_help=True
)
commands.add_typer(backups)
commands.add_typer(keys)

Directory = Annotated[Path, typer.Argument(metavar="DIR", help="The backup folder, on the vault's machine.")]
KeyFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The recovery key, where this home lacks the vault.")
]


@backups.command()
def create(directory: Directory, as_json: Json = False) -> None:
    """Make and verify a backup, and print its id."""
    with Vault() as vault:
        backup = vault.create_backup(directory)
    emit(backup, as_json, lambda made: print(made.id))
    warn(backup.notices)


@backups.command("list")
def list_backups(directory: Directory, key_file: KeyFile = None, as_json: Json = False) -> None:
    """List a folder's backups, checking every file. Exits with 1 if one is damaged."""
    if key_file:
        from memvault.app.backups import survey
        from memvault.app.restoring import open_folder

        reply = survey(open_folder(_local_settings(), directory, key_file))
    else:
        with Vault() as vault:
            reply = vault.backups(directory)
    emit(reply, as_json, _show_backups)
    raise typer.Exit(1 if any(backup.problem for backup in reply.backups) else 0)


@backups.command()
def restore(
    directory: Directory,
    backup_id: Annotated[str, typer.Argument(metavar="ID", help="From `memvault backup list`.")],
    confirm: Annotated[str, typer.Option(metavar="ID", help="The same id again.")],
    key_file: KeyFile = None,
    as_json: Json = False,
) -> None:
    """Replace the vault with a backup, after backing it up too."""
    from memvault.app.restoring import restore as restore_backup

    emit(
        restore_backup(_local_settings(), directory.resolve(), backup_id, confirm, key_file),
        as_json,
        _show_restored,
    )


@keys.command()
def export(file: Annotated[Path, typer.Argument(help="A new file.")], as_json: Json = False) -> None:
    """Write the recovery key, which no backup contains."""
    from memvault.app.keys import export_recovery_key

    export_recovery_key(_local_settings(), file)
    _report(
        as_json,
        {"path": str(file)},
        f"Wrote the recovery key to {file}. Keep it away from this machine and its backups.",
    )


@keys.command()
def rotate(
    passphrase: Annotated[
        bool | None,
        typer.Option("--passphrase/--no-passphrase", help="Ask for a new passphrase, or drop it."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Replace the master key. The recovery key stays valid."""
    from memvault.app.keys import rotate_master_key

    settings = _local_settings()
    words = settings.passphrase_text if passphrase is None else None
    if passphrase:
        words = typer.prompt("New passphrase", hide_input=True, confirmation_prompt=True, err=True)
    rotate_master_key(settings, words)
    kept = "under a passphrase, which goes in MEMVAULT_PASSPHRASE" if words else "in its file"
    _report(as_json, {"passphrase": bool(words)}, f"The master key is new, and kept {kept}.")


def _local_settings() -> Settings:
    settings = load_settings()
    if settings.url:
        raise InvalidInput(
            "This works on the vault's own files. Run it on its machine, without MEMVAULT_URL."
        )
    return settings


def _report(as_json: bool, document: dict[str, object], message: str) -> None:
    if as_json:
        print_json(document)
    else:
        say(message)


def _show_backups(reply: BackupsReply) -> None:
    rows = (
        (b.id, b.created_at and when(b.created_at), b.entries, b.problem or "intact") for b in reply.backups
    )
    show_table(("Backup", "Made", "Entries", "State"), rows)


def _show_restored(restored: Restored) -> None:
    later = (
        f" {counted(restored.purges_reapplied, 'later purge')} applied again."
        if restored.purges_reapplied
        else ""
    )
    say(("Restored ", "green"), f"{restored.id}.{later}")
    if restored.safety_backup:
        say(f"The vault as it was is the backup {restored.safety_backup}.")
    warn(restored.notices)
