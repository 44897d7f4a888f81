"""Which home this is, among the copies of one vault. A renamed home stays itself, and a copy is a fork."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from memvault.disk import create_file_once, make_private_directory, private, replace_file
from memvault.domain.value import Value
from memvault.store.home import Home
from memvault.store.store import LEDGER_FILE, Store

_FILE = "residence"
_MACHINE_ID = Path("/etc/machine-id")


class Address(Value):
    """Where a home is."""

    machine: str
    """Never a host name, which changes with the network and with each new container."""
    path: str
    inode: int
    born: int = 0
    """The change time of its lock file, which nothing writes to. A rename keeps it, and no copy can."""


class ForkOrigin(Value):
    """The home that a fork was copied or restored from."""

    id: str
    path: str
    position: int
    """The fork's own entries come after this one."""
    chain_hash: str | None = None
    """For a restore that found no origin, where that one's ledger ended as far as the folder knew."""


class Residence(Value):
    """A home's identity among the copies of its vault."""

    id: str
    address: Address
    restores: int = 0
    """How often its ledger was replaced on purpose."""
    origin: ForkOrigin | None = None
    succeeds: tuple[str, ...] = ()
    """The homes whose place it has taken."""

    def is_seen_apart_from(self, here: Address) -> bool:
        """Whether this home is still there, and not `here`. One that is not seen may live on elsewhere."""
        try:
            return any(self._is_at(Home(each)) and not each.samefile(here.path) for each in self._places())
        except PermissionError:
            return True

    def _places(self) -> Iterator[Path]:
        """Where it was last seen, and under whichever name its folder now has there."""
        yield (path := Path(self.address.path))
        with suppress(OSError), os.scandir(path.parent) as beside:
            yield from [Path(each.path) for each in beside if each.inode() == self.address.inode]

    def _is_at(self, home: Home) -> bool:
        known = _saved(home)
        return known is not None and known.id == self.id and (home.vault / LEDGER_FILE).exists()


class Keeper(Value):
    """The one home that writes to a backup folder, and where its ledger ended when it last did."""

    home: Residence
    position: int
    chain_hash: str

    @property
    def progress(self) -> tuple[int, int]:
        return self.home.restores, self.position


def residence_of(store: Store) -> Residence:
    """Once a home is seen to be a copy, it stays a fork, whatever becomes of its origin."""
    home = store.home
    known, here = _saved(home), _address(home)
    if known and known.address == here:
        return known
    if known is None and not (home.path / _FILE).exists():
        create_file_once(home.path / _FILE, _new(here).model_dump_json().encode())
        return residence_of(store)
    if known is None:
        return settle(home, _new(here))
    if known.address.born != here.born or known.is_seen_apart_from(here):
        origin = ForkOrigin(id=known.id, path=known.address.path, position=store.ledger.head().position)
        return settle(home, _new(here, known.restores, origin))
    return settle(home, known.model_copy(update={"address": here}))


def residence_after_restore(home: Home, keeper: Keeper | None, position: int) -> Residence:
    """Restored where the keeper lived, it takes that one's place. Anywhere else, it is a fork."""
    known, here = _saved(home), _address(home)
    restores = 1 + max(known.restores if known else 0, keeper.home.restores if keeper else 0)
    is_seen = keeper is not None and keeper.home.is_seen_apart_from(here)
    if keeper and (is_seen or not _is_same_place(keeper.home.address, here)):
        chain_hash = None if is_seen else keeper.chain_hash
        origin = ForkOrigin(
            id=keeper.home.id, path=keeper.home.address.path, position=position, chain_hash=chain_hash
        )
        fork = _new(here, restores, origin)
        return fork.model_copy(update={"id": known.id}) if known and known.origin else fork
    before = keeper.home if keeper else known or _new(here)
    return before.model_copy(update={"address": here, "restores": restores})


def note_new_ledger(store: Store) -> None:
    """Call when the owner has replaced the ledger, so that its folders do not take that for a rollback."""
    own = residence_of(store)
    settle(store.home, own.model_copy(update={"restores": own.restores + 1}))


def succeed(store: Store, keeper: Keeper | None) -> None:
    """This home is no fork any more, and takes the place of its origin and of that keeper."""
    own = residence_of(store)
    former = (*own.succeeds, own.origin and own.origin.id, keeper and keeper.home.id)
    succeeds = tuple(dict.fromkeys(each for each in former if each and each != own.id))
    settle(store.home, own.model_copy(update={"origin": None, "succeeds": succeeds}))


def settle(home: Home, residence: Residence) -> Residence:
    replace_file(home.path / _FILE, residence.model_dump_json().encode())
    return residence


def _is_same_place(one: Address, other: Address) -> bool:
    """A path alone says nothing where machines have no id."""
    is_same_machine = bool(one.machine) and one.machine == other.machine
    return one.born == other.born or (is_same_machine and one.path == other.path)


def _new(address: Address, restores: int = 0, origin: ForkOrigin | None = None) -> Residence:
    return Residence(id=secrets.token_hex(8), address=address, restores=restores, origin=origin)


def _saved(home: Home) -> Residence | None:
    with suppress(FileNotFoundError, NotADirectoryError, ValidationError):
        return Residence.model_validate_json((home.path / _FILE).read_bytes())
    return None


def _address(home: Home) -> Address:
    machine = ""
    with suppress(OSError):
        machine = hashlib.sha256(b"memvault " + _MACHINE_ID.read_bytes().strip()).hexdigest()[:16]
    make_private_directory(home.path)
    with open(home.lock_file, "ab", opener=private) as lock:
        born = os.fstat(lock.fileno()).st_ctime_ns
    return Address(machine=machine, path=str(home.path.resolve()), inode=home.path.stat().st_ino, born=born)
