"""The recovery key, and changing the master key. Both need the vault's own machine."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from memvault.core.vault.opening import open_vault
from memvault.core.vault.settings import Settings
from memvault.disk import create_file_once, replace_file
from memvault.errors import InvalidInput
from memvault.features.backups.coverage import KEY_EXPORTED_MARKER
from memvault.store.database import explained_storage_errors
from memvault.store.home import Home
from memvault.store.sealing import Key, key_file_content
from memvault.store.store import Store


def export_recovery_key(settings: Settings, path: Path) -> None:
    with explained_storage_errors(), closing(open_vault(settings)) as vault:
        write_recovery_key(path, key_file_content(vault.store.recovery_key))
        vault.store.markers.set(KEY_EXPORTED_MARKER, b"")


def show_recovery_key(settings: Settings, show: Callable[[str], None]) -> None:
    with explained_storage_errors(), closing(open_vault(settings)) as vault:
        show(key_file_content(vault.store.recovery_key).decode().strip())
        vault.store.markers.set(KEY_EXPORTED_MARKER, b"")


def write_recovery_key(path: Path, content: bytes) -> None:
    with explained_storage_errors():
        create_file_once(path.absolute(), content)
        if not path.is_file() or path.read_bytes() != content:
            raise InvalidInput(f"{path} exists, and is left as it is. Choose another name.")


def rotate_master_key(settings: Settings, passphrase: str | None) -> None:
    """The new key is on disk first, so the next open can finish a rotation that was cut short."""
    home, master = Home(settings.home), Key.generate()
    with explained_storage_errors(), home.alone(), closing(Store(home, settings.passphrase_text)) as store:
        replace_file(home.next_key_file, key_file_content(master, passphrase))
        with store.database.writing():
            store.keyring.rewrap(master)
        home.adopt_next_key()
        store.database.empty_log()
