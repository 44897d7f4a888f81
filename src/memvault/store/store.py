"""The parts of a vault on disk, opened together."""

from collections.abc import Iterator
from pathlib import Path

from memvault.domain.clock import Clock, system_clock
from memvault.domain.errors import Damaged
from memvault.domain.ids import IdKind, id_from_bytes
from memvault.store.chain_check import chain_problems
from memvault.store.database import Database
from memvault.store.files import make_private_directory
from memvault.store.jobs import Jobs
from memvault.store.keyring import Keyring
from memvault.store.ledger import Ledger
from memvault.store.markers import Markers
from memvault.store.master_key import create_master_key, load_master_key
from memvault.store.migrations import migrate
from memvault.store.signing import Signer
from memvault.store.snapshots import Snapshots
from memvault.store.staging import Staging
from memvault.store.usage import UsageLog


class Store:
    def __init__(self, directory: Path, key_file: Path, clock: Clock = system_clock) -> None:
        database_file = make_private_directory(directory) / "ledger.db"
        if (directory / "snapshots").exists() and not (
            database_file.exists() and database_file.stat().st_size
        ):
            raise Damaged(f"The vault has snapshots, but its ledger {database_file} is gone. Put it back.")
        if not database_file.exists():  # A vault that lost its key must never be given a new one.
            create_master_key(key_file)
        master = load_master_key(key_file)
        self.directory = directory
        self.database = Database(database_file)
        try:
            migrate(self.database)
            self.keyring = Keyring(self.database, master)
        except BaseException:
            self.database.close()
            raise
        self.ledger = Ledger(self.database, self.keyring, clock)
        self.snapshots = Snapshots(directory / "snapshots", self.keyring)
        self.staging = Staging(directory / "staging", self.keyring)
        self.jobs = Jobs(self.database, clock)
        self.markers = Markers(self.database)
        self.usage = UsageLog(self.database)
        self.signer = Signer(self.keyring)
        self._names = self.keyring.key_for_purpose("names")

    def id_for(self, kind: IdKind, *name: str) -> str:
        """The same id for the same name, which the id does not give away."""
        return id_from_bytes(kind, self._names.fingerprint(kind, *name))

    def workspace_id(self, name: str) -> str:
        return self.id_for(IdKind.WORKSPACE, name)

    def ledger_problems(self, through: int) -> Iterator[tuple[str, str]]:
        for problem in self.database.structural_problems():
            yield "the database file", problem
        if not self.ledger.head_is_signed():
            yield (
                "the end of the ledger",
                "it is not the one that was last written: entries were cut or added",
            )
        yield from chain_problems(self.database, self.keyring, through)

    def close(self) -> None:
        self.database.close()
