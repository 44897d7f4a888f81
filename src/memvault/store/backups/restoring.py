"""Making a vault's files from a backup, in a home that is not in use."""

from collections.abc import Iterator

from memvault.domain.forgetting import Purge
from memvault.store.backups import tables
from memvault.store.backups.coverage import forget_schedule, note_backup
from memvault.store.backups.folder import BackupDirectory, FolderKeys
from memvault.store.backups.manifest import Manifest
from memvault.store.database import Database
from memvault.store.files import make_private_directory, replace_file
from memvault.store.home import Home
from memvault.store.keyring import KeyRow
from memvault.store.markers import Markers
from memvault.store.master_key import key_file_content
from memvault.store.migrations import MIGRATIONS, migrate
from memvault.store.sealing import Key
from memvault.store.snapshots import snapshot_path
from memvault.store.store import LEDGER_FILE, SNAPSHOT_FOLDER


def unpack(
    folder: BackupDirectory, manifest: Manifest, keys: FolderKeys, home: Home, passphrase: str | None
) -> None:
    """In the backup's own format, and then migrated: this vault needs no other backup first."""
    database = Database(make_private_directory(home.vault) / LEDGER_FILE)
    try:
        migrate(database, MIGRATIONS[: manifest.format])
        with database.writing():
            for name in (*manifest.ledger.values(), manifest.state):
                tables.insert_bytes(database, folder.get_sealed(name))
            tables.insert(database, "keyring", _key_rows(database, manifest, keys))
            note_backup(Markers(database), manifest.position, manifest.created_at)
            forget_schedule(Markers(database))  # It may have been another machine's.
        migrate(database)
    finally:
        database.close()
    for file, name in manifest.live_snapshots(keys.purged).items():
        replace_file(snapshot_path(home.vault / SNAPSHOT_FOLDER, file), folder.get(name))
    replace_file(home.key_file, key_file_content(Key(keys.master), passphrase))


def _key_rows(database: Database, manifest: Manifest, keys: FolderKeys) -> Iterator[KeyRow]:
    """A key that was replaced after the backup opens nothing in it.

    A purge that a restore applied again lies at another position in each history, so the backup's own counts.
    """
    sql, later = "SELECT subject, position FROM entries WHERE kind = ?", manifest.position + 1
    position_by_purge = dict(database.execute(sql, (Purge.entry_kind,)).fetchall())
    purges = sorted((position_by_purge.get(each.id, later), each.purge.subjects) for each in keys.purges)
    since_by_subject = {subject: position for position, subjects in purges for subject in subjects}
    for row in keys.keys:
        since = since_by_subject.get(row.subject, row.since)
        yield row._replace(since=since) if since < later else KeyRow(row.subject, None, later)
