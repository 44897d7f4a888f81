"""Private, durable files. `pathlib` and `tempfile` would cost the hook a fifth of its time."""

import os
from contextlib import suppress

from memvault.disk import sync, sync_directory, sync_new_directory


def read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except FileNotFoundError:
        return []


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def make_folder(path: str) -> None:
    if not os.path.isdir(path):
        make_folder(os.path.dirname(os.path.abspath(path)))
        os.makedirs(path, 0o700, exist_ok=True)
        sync_new_directory(path)


def write(path: str, content: bytes, *, replace: bool = True) -> None:
    """All of it or none. Without `replace`, the first of several writers wins."""
    folder = os.path.dirname(os.path.abspath(path))
    make_folder(folder)
    draft = f"{path}.{os.urandom(4).hex()}.draft"
    try:
        with open(draft, "xb", opener=private) as file:
            file.write(content)
            file.flush()
            sync(file.fileno())
        if replace:
            os.replace(draft, path)
        else:
            _publish_once(draft, path)
    finally:
        remove(draft)
    sync_directory(folder)


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _publish_once(draft: str, path: str) -> None:
    try:
        os.link(draft, path)
    except OSError:  # Another writer won, or this file system has no hard links.
        if not os.path.exists(path):
            os.replace(draft, path)
