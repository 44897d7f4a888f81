"""The parts of a vault on disk, opened together."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from memvault.disk import make_private_directory
from memvault.domain.clock import NEVER, Clock, system_clock
from memvault.domain.entry import IdKind, Workspace, id_from_bytes
from memvault.errors import Damaged, WrongKey
from memvault.store.damage import chain_faults
from memvault.store.database import Database
from memvault.store.home import Home
from memvault.store.jobs import Jobs
from memvault.store.keyring import NAMES, Keyring, Signer
from memvault.store.ledger import Ledger
from memvault.store.logs import EpisodeLog, ReadLog, UsageLog
from memvault.store.losses import Acknowledged
from memvault.store.markers import Markers
from memvault.store.migrations import MIGRATIONS, Migration, is_outdated, migrate
from memvault.store.outline import LedgerOutline
from memvault.store.sealing import create_master_key, load_key
from memvault.store.snapshots import Snapshots
from memvault.store.staging import Staging
from memvault.store.timekeeping import LedgerActivity

LEDGER_FILE = "ledger.db"
SNAPSHOT_FOLDER = "snapshots"
FILE_MARKS_MAX = 32


class Store:
    """A vault on disk, in the format that it has. `core.vault.opening` brings an older one up to date."""

    def __init__(
        self,
        home: Home,
        passphrase: str | None = None,
        clock: Clock = system_clock,
        migrations: Sequence[Migration] = MIGRATIONS,
    ) -> None:
        self.home = home
        self.directory = directory = make_private_directory(home.vault)
        database_file = directory / LEDGER_FILE
        if (directory / SNAPSHOT_FOLDER).exists() and not (
            database_file.exists() and database_file.stat().st_size
        ):
            raise Damaged(
                f"The vault has snapshots, but its ledger {database_file} is gone. Restore a backup."
            )
        if not database_file.exists():  # A vault that lost its key must never be given a new one.
            create_master_key(home.key_file, passphrase)
        self.database = Database(database_file)
        try:
            if not is_outdated(self.database, migrations):
                migrate(self.database, migrations)  # Sets up a new vault, and refuses a newer one.
            self._open_parts(home, passphrase, clock)
        except BaseException:
            self.database.close()
            raise

    def _open_parts(self, home: Home, passphrase: str | None, clock: Clock) -> None:
        self.keyring: Keyring = _open_keyring(self.database, home, passphrase)
        self.recovery_key = self.keyring.key_for_purpose("recovery")
        self.ledger = Ledger(self.database, self.keyring, clock)
        self.acknowledged = Acknowledged(self.database)
        self.acknowledged.look_for_loss()
        self.damage = self.ledger.damage
        self.outline = LedgerOutline(self.database)
        self.activity = LedgerActivity(self.database, self.ledger)
        self.markers = Markers(self.database)
        self.snapshots = Snapshots(self.directory / SNAPSHOT_FOLDER, self.keyring, self.damage, self.markers)
        self.staging = Staging(self.directory / "staging", self.keyring)
        self.jobs = Jobs(self.database, clock)
        self.reads = ReadLog(home.path / "reads.db")
        self.episodes = EpisodeLog(home.path / "reads.db")
        self.usage = UsageLog(self.database)
        self.signer = Signer(self.keyring)

    def id_for(self, kind: IdKind, *name: str) -> str:
        """The same id for the same name, which the id does not give away."""
        return id_from_bytes(kind, self.keyring.naming_key(NAMES).fingerprint(kind, *name))

    def workspace_id(self, name: str) -> str:
        """A workspace whose name damage has taken goes by its id."""
        if name.startswith(f"{IdKind.WORKSPACE}_") and name in self.damage.findings().subjects_lacking(
            Workspace.entry_kind
        ):
            return name
        return self.id_for(IdKind.WORKSPACE, name)

    def ledger_problems(self) -> Iterator[tuple[str, str]]:
        for problem in self.database.structural_problems():
            yield "the database file", problem
        if loss := self.acknowledged.loss():
            yield "the end of the ledger", loss
        if not self.ledger.head_is_signed():
            yield (
                "the end of the ledger",
                "it is not the one that was last written: entries were cut or added",
            )
        faults = chain_faults(self.database, self.keyring, 0, NEVER)
        for subject in self.damage.survey(faults).keys:
            yield f"the key {subject!r}", "it fails authentication"
        yield from ((fault.what, fault.problem) for fault in faults)

    def chain_problems(self, after: int, through: int) -> Iterator[tuple[str, str]]:
        faults = chain_faults(self.database, self.keyring, after, through)
        if not {fault.position for fault in faults} <= set(self.damage.findings().entries):
            self.damage.survey()
        return ((fault.what, fault.problem) for fault in faults)

    def close(self) -> None:
        self.damage.save()
        self.reads.flush()
        self.database.close()


def _open_keyring(database: Database, home: Home, passphrase: str | None) -> Keyring:
    try:
        return Keyring(database, load_key(home.key_file, passphrase))
    except WrongKey:
        if not home.next_key_file.exists():
            raise
    keyring = Keyring(database, load_key(home.next_key_file, passphrase))  # A rotation was cut short.
    home.adopt_next_key()
    return keyring


def passage_mark(store: Store, workspace: str, text: str) -> str:
    """By which a `Restriction` knows a passage, wherever that lies by then."""
    return store.id_for(IdKind.PLACE, workspace, "passage", text)


def file_marks(store: Store, workspace: str, passages: Iterable[str]) -> tuple[str, ...]:
    first = islice(passages, FILE_MARKS_MAX)
    return tuple(store.id_for(IdKind.PLACE, workspace, "file", text) for text in first)
