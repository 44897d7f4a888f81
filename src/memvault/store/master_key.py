"""The file that holds the master key."""

from pathlib import Path

from memvault.domain.errors import WrongKey
from memvault.store.files import create_file_once
from memvault.store.sealing import KEY_BYTES, Key


def create_master_key(path: Path) -> None:
    create_file_once(path, f"{Key.generate().material.hex()}\n".encode())


def load_master_key(path: Path) -> Key:
    try:
        material = bytes.fromhex(path.read_text("utf-8-sig"))
    except FileNotFoundError:
        raise WrongKey(f"The vault's master key is missing. Put it back at {path}.") from None
    except ValueError:
        material = b""
    if len(material) != KEY_BYTES:
        raise WrongKey(f"{path} is not a master key: it should hold {2 * KEY_BYTES} hexadecimal digits.")
    return Key(material)
