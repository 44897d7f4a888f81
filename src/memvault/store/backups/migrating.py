"""The backup that comes before a change of format."""

from collections.abc import Sequence
from contextlib import suppress

from memvault.domain.errors import InvalidInput
from memvault.store.backups.places import BEFORE_MIGRATION, directories, in_home, is_in_home
from memvault.store.backups.writing import write_backup
from memvault.store.locks import held_lock
from memvault.store.migrations import Migration, is_outdated, migrate
from memvault.store.store import Store


def back_up_and_migrate(store: Store, migrations: Sequence[Migration]) -> None:
    """Without a backup, the format stays as it is."""
    with held_lock(store.directory):  # Or one process would migrate under another's backup.
        if is_outdated(store.database, migrations):
            _back_up(store)
            migrate(store.database, migrations)


def _back_up(store: Store) -> None:
    """An ordinary backup, and no copy of the file, so that later purges reach it."""
    for folder in reversed(directories(store)):
        if folder.is_writable and not is_in_home(store, folder.path):
            with suppress(InvalidInput, OSError):
                write_backup(store, folder.path, store.ledger.now())
                return
    write_backup(store, in_home(store, BEFORE_MIGRATION).path, store.ledger.now())
