"""The backup that comes before a change of format."""

from collections.abc import Sequence
from contextlib import suppress

from memvault.domain.errors import InvalidInput
from memvault.store.backups.places import directories
from memvault.store.backups.writing import write_backup
from memvault.store.home import Home
from memvault.store.locks import held_lock
from memvault.store.migrations import Migration, is_outdated, migrate
from memvault.store.store import Store


def back_up_and_migrate(store: Store, home: Home, migrations: Sequence[Migration]) -> None:
    """Without a backup, the format stays as it is."""
    with held_lock(store.directory):  # Or one process would migrate under another's backup.
        if is_outdated(store.database, migrations):
            _back_up(store, home)
            migrate(store.database, migrations)


def _back_up(store: Store, home: Home) -> None:
    """An ordinary backup, and no copy of the file, so that later purges reach it."""
    for folder in reversed(directories(store)):
        if folder.is_writable:
            with suppress(InvalidInput, OSError):
                write_backup(store, folder.path, store.ledger.now())
                return
    write_backup(store, (home.path / "before-migration").resolve(), store.ledger.now())
