"""The places in a home, and swapping a restored vault in while nothing has it open."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from memvault.disk import FILE_MODE, held_lock, make_private_directory, sync_directory, take_lock
from memvault.errors import Unavailable

_DISCARD_OLD = "discard-old"


@dataclass(frozen=True)
class Home:
    """The folder that holds a vault, its master key and all other local state."""

    path: Path

    @property
    def vault(self) -> Path:
        return self.path / "vault"

    @property
    def key_file(self) -> Path:
        return self.path / "master.key"

    @property
    def lock_file(self) -> Path:
        """Shared by all that have the vault open."""
        return self.path / "lock"

    @property
    def next_key_file(self) -> Path:
        """There only while the master key is being rotated."""
        return self.path / "master.key.next"

    @property
    def restoring(self) -> "Home":
        return Home(self.path / "restoring")

    @property
    def proving(self) -> "Home":
        """Where a backup is restored for trial. In the home, since that is on the encrypted volume."""
        return Home(self.path / "proving")

    @contextmanager
    def trial(self) -> Iterator["Home"]:
        """`proving`, for one process at a time. It holds keys, so it is wiped before and after."""
        with held_lock(self.path / "proving.lock"):
            shutil.rmtree(self.proving.path, ignore_errors=True)
            try:
                yield self.proving
            finally:
                shutil.rmtree(self.proving.path, ignore_errors=True)

    def discard_scratch(self) -> list[Path]:
        """Removes the vaults of restores and trials that were cut short. Returns those that stay.

        Call while the vault is open, so that no restore runs. A trial that runs is waited for.
        """
        shutil.rmtree(self.restoring.path, ignore_errors=True)
        staying = [self.restoring.path] if self.restoring.path.exists() else []
        if self.proving.path.exists():
            with self.trial() as wiped:
                staying += [wiped.path] if wiped.path.exists() else []
        sync_directory(self.path)
        return staying

    def adopt_next_key(self) -> None:
        self.next_key_file.replace(self.key_file)
        sync_directory(self.path)

    def set_aside(self) -> list[Path]:
        """Vaults that a restore replaced, and could not back up first."""
        return sorted(self.path.glob("replaced-*"))

    def hold_open(self) -> int:
        """A descriptor to close when the vault is closed."""
        if self._restored.path.exists():
            with suppress(Unavailable), self.alone():
                pass
        return take_lock(self.lock_file, shared=True)

    @contextmanager
    def alone(self) -> Iterator[None]:
        busy = Unavailable("The vault is open elsewhere. Stop its server, watchers and agents first.")
        with held_lock(self.lock_file, wait_seconds=0, busy=busy):
            self._finish_swap()
            yield

    def swap_in_restored(self, *, discard_old: bool) -> None:
        """Call while alone. Before this one rename the old vault stands; after it, the new."""
        if discard_old:
            (self.restoring.path / _DISCARD_OLD).touch(FILE_MODE)
        sync_directory(self.restoring.path)
        self.restoring.path.rename(self._restored.path)
        sync_directory(self.path)
        self._finish_swap()

    @property
    def _restored(self) -> "Home":
        return Home(self.path / "restored")

    def _finish_swap(self) -> None:
        """Every step can be taken again."""
        new, old = self._restored, Home(self._restored.path / "old")
        if not new.path.exists():
            return
        for incoming, live, outgoing in (
            (new.key_file, self.key_file, old.key_file),
            (new.vault, self.vault, old.vault),
        ):
            if incoming.exists():
                if live.exists():
                    live.rename(make_private_directory(old.path) / outgoing.name)
                incoming.rename(live)
        if old.vault.exists() and not (new.path / _DISCARD_OLD).exists():
            old.path.rename(
                self.path / f"replaced-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{os.getpid()}"
            )
        sync_directory(self.path)
        shutil.rmtree(old.path, ignore_errors=True)
        shutil.rmtree(new.path)
