"""The format version, and the forward steps that lead to it."""

from collections.abc import Callable, Sequence

from memvault.errors import NewerFormat
from memvault.store.database import Database

Migration = Callable[[Database], None]

KEYRING_COLUMNS = "(subject TEXT PRIMARY KEY, wrapped BLOB, since INTEGER NOT NULL) WITHOUT ROWID"
_FIRST_SCHEMA = (
    """CREATE TABLE entries (
        position INTEGER PRIMARY KEY,
        recorded_at INTEGER NOT NULL,
        kind TEXT NOT NULL,
        subject TEXT NOT NULL,
        workspace TEXT,
        parent TEXT,
        replaces INTEGER,
        write_key BLOB,
        hash BLOB NOT NULL,
        body BLOB NOT NULL
    )""",
    "CREATE INDEX entries_by_subject ON entries (subject, kind)",
    "CREATE INDEX entries_by_parent ON entries (parent, kind) WHERE parent IS NOT NULL",
    "CREATE INDEX entries_by_kind ON entries (kind, workspace)",
    "CREATE INDEX entries_by_workspace ON entries (workspace)",
    "CREATE INDEX entries_by_time ON entries (recorded_at)",
    "CREATE UNIQUE INDEX entries_by_write_key ON entries (write_key) WHERE write_key IS NOT NULL",
    """CREATE TRIGGER entries_are_never_changed BEFORE UPDATE ON entries
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
    """CREATE TRIGGER entries_are_never_removed BEFORE DELETE ON entries
        BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
    f"CREATE TABLE keyring {KEYRING_COLUMNS}",
    """CREATE TABLE jobs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        kind TEXT NOT NULL,
        workspace TEXT NOT NULL,
        arguments TEXT NOT NULL,
        priority INTEGER NOT NULL,
        attempts INTEGER NOT NULL DEFAULT 0,
        dead INTEGER NOT NULL DEFAULT 0,
        due_at INTEGER NOT NULL DEFAULT 0,
        holder TEXT,
        lease TEXT,
        note TEXT
    )""",
    "CREATE INDEX jobs_in_order ON jobs (dead, priority, id)",
    "CREATE INDEX jobs_by_holder ON jobs (holder) WHERE holder IS NOT NULL",
    """CREATE TABLE usage (
        day TEXT NOT NULL,
        purpose TEXT NOT NULL,
        calls INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        PRIMARY KEY (day, purpose)
    ) WITHOUT ROWID""",
    "CREATE TABLE markers (name TEXT PRIMARY KEY, value BLOB NOT NULL) WITHOUT ROWID",
)


def create_tables(database: Database) -> None:
    for statement in _FIRST_SCHEMA:
        database.execute(statement)


def admit_new_records(database: Database) -> None:
    """Format 2 has new kinds of record and job, and new fields, which an older version must not meet."""


MIGRATIONS: tuple[Migration, ...] = (create_tables, admit_new_records)
"""This code makes the backup before a step, so it must still read and append in the old format."""
FORMAT_VERSION = len(MIGRATIONS)


def format_version(database: Database) -> int:
    return int(database.value("PRAGMA user_version"))


def is_outdated(database: Database, migrations: Sequence[Migration]) -> bool:
    return 0 < format_version(database) < len(migrations)


def migrate(database: Database, migrations: Sequence[Migration] = MIGRATIONS) -> None:
    """Each step commits together with its version, so a kill leaves one format or the next."""
    while (version := format_version(database)) != len(migrations):
        if version > len(migrations):
            raise NewerFormat(
                f"This vault has format {version}, and this memvault reads up to format {len(migrations)}. "
                "Upgrade memvault; the vault was left as it is."
            )
        database.use_write_ahead_log()
        with database.writing():
            if format_version(database) == version:  # Another process may have taken the step.
                migrations[version](database)
                database.execute(f"PRAGMA user_version = {version + 1}")
