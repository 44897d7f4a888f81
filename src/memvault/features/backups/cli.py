"""The commands `backup`, `key` and `mend`, and the two that keep running: the schedule and the daily pull."""

import logging
import signal
import threading
from contextlib import nullcontext
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from prometheus_client import Counter

from memvault import Vault
from memvault.cli.options import Json
from memvault.cli.output import counted, emit, one_line, print_json, say, show_table, warn, when
from memvault.client.backend import saved_server_at
from memvault.core.vault.settings import Settings, load_settings
from memvault.domain.clock import system_clock
from memvault.errors import InvalidInput, MemvaultError
from memvault.features.backups.api import BackupsReply, MendReply, Place, PlacesReply, Restored
from memvault.features.backups.folder import BackupFiles
from memvault.features.backups.schedule import BackupSchedule, Round
from memvault.transport.logs import configure_logging
from memvault.transport.monitoring import new_registry, serving_probes

commands = typer.Typer()
backups = typer.Typer(name="backup", help="Make, schedule, pull and restore backups.", no_args_is_help=True)
keys = typer.Typer(
    name="key", help="Export the recovery key, and change the master key.", no_args_is_help=True
)

PULL_EVERY = timedelta(days=1)
PULL_LOOK_SECONDS = 900

logger = logging.getLogger(__name__)
commands.add_typer(backups)
commands.add_typer(keys)

Directory = Annotated[Path, typer.Argument(metavar="DIR", help="The backup folder, on the vault's machine.")]
KeyFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The recovery key, where this home lacks the vault.")
]


@backups.command()
def create(
    directory: Directory,
    new: Annotated[
        bool, typer.Option("--new", help="DIR is on a second drive, mounted where another one was.")
    ] = False,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="This home takes the place of the one that wrote to DIR.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Make and verify a backup, and print its id."""
    with Vault() as vault:
        backup = vault.create_backup(directory, new=new, take_over=take_over)
    emit(backup, as_json, lambda made: print(made.id))
    warn(backup.notices)


@backups.command()
def schedule(
    directory: Directory,
    once: Annotated[bool, typer.Option("--once", help="Back up and prove a restore now, then stop.")] = False,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Serve /health, /ready and /metrics here.")
    ] = None,
    host: Annotated[str, typer.Option(help="The address for that port.")] = "127.0.0.1",
    as_json: Json = False,
) -> None:
    """Keep backing up and pruning, and regularly prove a restore. See the settings `backups.*`."""
    from memvault.features.backups.schedule import BackupSchedule

    plan = BackupSchedule(_local_settings(), directory)
    if not once:
        return keep_schedule(plan, host, port)
    outcome = plan.round(forced=True)
    if outcome.failure:
        raise MemvaultError(outcome.failure)
    return emit(outcome, as_json, lambda done: print(done.backup))


@backups.command()
def pull(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="A folder on this machine.")],
    daily: Annotated[
        bool, typer.Option("--daily", help="Keep running. `memvault service install --pull DIR` does this.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Copy a new backup from the server, verify it, and print its id."""
    if daily:
        return keep_pulling(directory)
    if not load_settings().url:  # Asked here too, since opening a local vault would make one.
        raise InvalidInput("There is no server to pull from. Run `memvault connect user@server` first.")
    with Vault() as vault:
        backup = vault.pull_backup(directory)
    emit(backup, as_json, lambda pulled: print(pulled.id))
    return warn(backup.notices)


@backups.command()
def folders(as_json: Json = False) -> None:
    """List every folder that holds this vault's keys, and so matters to a purge."""
    with Vault() as vault:
        emit(vault.backup_folders(), as_json, _show_folders)


@backups.command()
def retire(
    place: Annotated[str, typer.Argument(metavar="DIR", help="A path or id from `memvault backup folders`.")],
    confirm: Annotated[str, typer.Option(metavar="DIR", help="The same again.")],
    as_json: Json = False,
) -> None:
    """Say that a backup folder is destroyed, so that purge certificates stop naming it."""
    with Vault() as vault:
        retired = vault.retire_backup_folder(place, confirm=confirm)
    emit(
        retired, as_json, lambda _: say(f"Retired {retired.path}. `memvault certificate` no longer names it.")
    )


@backups.command("list")
def list_backups(directory: Directory, key_file: KeyFile = None, as_json: Json = False) -> None:
    """List a folder's backups, checking every file. Exits with 1 if one is damaged."""
    if key_file:
        from memvault.features.backups.create import survey
        from memvault.features.backups.restore import open_folder

        reply = survey(open_folder(load_settings(), directory, key_file))
    else:
        with Vault() as vault:
            reply = vault.list_backups(directory)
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
    from memvault.features.backups.restore import restore as restore_backup

    emit(
        restore_backup(_local_settings(), directory.resolve(), backup_id, confirm, key_file),
        as_json,
        _show_restored,
    )


@keys.command()
def export(
    file: Annotated[Path, typer.Argument(help="A new file, or - to print it.")], as_json: Json = False
) -> None:
    """Write the recovery key, which no backup contains. A connected client fetches it over SSH."""
    from memvault.client.tunnel import Stack
    from memvault.features.backups.recovery_key import (
        export_recovery_key,
        show_recovery_key,
        write_recovery_key,
    )

    def show(key: str) -> None:
        print_json({"key": key}) if as_json else print(key, flush=True)

    settings = load_settings()
    server = saved_server_at(settings.home, settings.url)
    if str(file) == "-":
        return (
            show(Stack(server.ssh).recovery_key()) if server else show_recovery_key(_local_settings(), show)
        )
    if server:
        write_recovery_key(file, f"{Stack(server.ssh).recovery_key()}\n".encode())
    else:
        export_recovery_key(_local_settings(), file)
    return _report(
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
    from memvault.features.backups.recovery_key import rotate_master_key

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
            "This works on the vault's own files. Run it on its machine, without MEMVAULT_URL; "
            "on a stack, as `memvault-stack memvault ...`."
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


def _show_folders(reply: PlacesReply) -> None:
    if not reply.places:
        return say("There are none. Start with `memvault backup create DIR`.")
    rows = (
        (
            place.path,
            place.client or "the vault's",
            place.newest_at and when(place.newest_at),
            _state(place),
            place.id,
        )
        for place in reply.places
    )
    return show_table(("Folder", "Machine", "Newest", "State", "Id"), rows)


def _state(place: Place) -> str:
    if place.belongs_to:
        return f"belongs to {place.belongs_to}"
    if place.client is None:
        behind = f", {counted(place.purges_behind, 'purge')} behind" if place.purges_behind else ""
        return "in reach" if place.in_reach else f"out of reach{behind}"
    return f"{counted(place.purges_behind, 'purge')} behind" if place.purges_behind else "knows every purge"


def _show_restored(restored: Restored) -> None:
    later = (
        f" {counted(restored.purges_reapplied, 'later purge')} applied again."
        if restored.purges_reapplied
        else ""
    )
    say(("Restored ", "green"), f"{restored.id}.{later}")
    if restored.restrictions_reapplied:
        say(f"Later revocations, holds and restrictions applied again: {restored.restrictions_reapplied:,}.")
    if restored.safety_backup:
        say(f"The vault as it was is the backup {restored.safety_backup}.")
    warn(restored.notices)


def keep_schedule(schedule: BackupSchedule, host: str, port: int | None) -> None:
    stop, registry = _as_a_service(), new_registry()
    rounds = Counter(
        "memvault_backup_rounds", "Rounds of the backup schedule.", ("outcome",), registry=registry
    )
    done, failed = rounds.labels("done"), rounds.labels("failed")

    def report(outcome: Round) -> None:
        (failed if outcome.failure else done).inc()
        if outcome.failure:
            logger.error("The backup failed, and is tried again. %s", outcome.failure)
        if outcome.backup:
            logger.info("Made the backup %s, and pruned %d.", outcome.backup, outcome.pruned)
        if outcome.proved:
            logger.info("The newest backup restores and verifies.")

    with nullcontext() if port is None else serving_probes(host, port, registry, lambda: schedule.has_vault):
        schedule.run(stop, report)


def keep_pulling(directory: Path) -> None:
    """It goes by the newest backup's age, so a laptop that slept catches up soon after it wakes."""
    stop = _as_a_service()
    while not stop.is_set():
        now = system_clock()
        newest_at = BackupFiles(directory).newest_at(now + PULL_EVERY)  # The server's clock may be ahead.
        if newest_at is None or now - newest_at >= PULL_EVERY:
            _pull(directory)
        stop.wait(PULL_LOOK_SECONDS)


def _pull(directory: Path) -> None:
    try:
        with Vault() as vault:
            pulled = vault.pull_backup(directory)
    except MemvaultError as error:
        logger.error("The pull failed, and is tried again. %s", error)
        return
    logger.info("Pulled the backup %s.", pulled.id)
    for notice in pulled.notices:
        logger.warning("%s", notice)


def _as_a_service() -> threading.Event:
    """The event is set by SIGTERM, so that the round under way is finished first."""
    configure_logging(logging.INFO)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    return stop


@commands.command()
def mend(
    directory: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A backup folder. By default, all that are known.")
    ] = None,
    give_up: Annotated[
        str | None, typer.Option(metavar="CODE", help="Give up for good what an earlier run could not mend.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Put back what is damaged from a backup. Later writes and purges stay."""
    with Vault() as vault:
        reply = vault.mend(directory, give_up=give_up)
    emit(reply, as_json, _show_mending)
    raise typer.Exit(0 if reply.ok else 1)


def _show_mending(reply: MendReply) -> None:
    mended = {
        counted(reply.entries, "ledger entry", "ledger entries"): reply.entries,
        counted(reply.keys, "key"): reply.keys,
        counted(reply.files, "snapshot file"): reply.files,
        "the queue of jobs": reply.jobs,
        "the database's indexes": reply.reindexed,
    }
    if listed := ", ".join(what for what, count in mended.items() if count):
        say(("Mended", "bold green"), f": {listed}.")
    for damage in reply.unmended:
        say(("in no backup ", "bold red"), one_line(f"{damage.what}: {damage.problem}"))
    if reply.withheld:
        say("Given up: " if reply.given_up else "Withheld: ", one_line(", ".join(reply.withheld)), ".")
    if reply.ok:
        say("No damage is left." if listed or reply.given_up else "Nothing is damaged.")
    elif reply.give_up and not reply.given_up:
        say("If you have another backup: `memvault mend DIR`.")
        say(f"To purge what is left of these, and end the warning: `memvault mend --give-up {reply.give_up}`")
    warn(reply.notices)
