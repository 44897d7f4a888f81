"""Loading a model once, from the owner's folder or the Hugging Face hub, or saying why it cannot be had."""

import ctypes
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from memvault.disk import file_sha256
from memvault.errors import Unavailable

HUB_REPLY_SECONDS_MAX = 10
CHECK_LASTS_SECONDS = 24 * 60 * 60
"""A disk can damage a file without changing its size or times."""

M = TypeVar("M")


@dataclass(frozen=True)
class HubModel:
    """A model on the hub, pinned by its revision and the checksum of each file."""

    repository: str
    revision: str
    sha256_by_file: dict[str, str]

    def folder_in(self, cache: Path) -> Path:
        return cache / self.repository.replace("/", "--") / self.revision

    def is_in(self, cache: Path) -> bool:
        return all((self.folder_in(cache) / name).is_file() for name in self.sha256_by_file)

    def fetch_into(self, cache: Path) -> None:
        """Download what is absent or damaged. With everything in place, no connection is made."""
        folder = self.folder_in(cache)
        for name, sha256 in self.sha256_by_file.items():
            path = folder / name
            if path.is_file() and _is_intact(path, sha256):
                continue
            path.unlink(missing_ok=True)
            self._download(name, folder)
            if not _is_intact(path, sha256):
                path.unlink()
                raise Unavailable(f"{name} of {self.repository} arrived with the wrong checksum")

    def _download(self, name: str, folder: Path) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        from huggingface_hub import hf_hub_download  # Slow to import, and needed once.

        try:
            hf_hub_download(
                self.repository,
                name,
                revision=self.revision,
                local_dir=folder,
                etag_timeout=HUB_REPLY_SECONDS_MAX,
                token=False,
            )
        except Exception as error:  # The hub client raises several unrelated families.
            cause = type(error.__cause__ or error).__name__
            raise Unavailable(f"{self.repository} could not be downloaded ({cause})") from error


def _is_intact(path: Path, sha256: str) -> bool:
    """Reading the weights is slow, so a receipt beside them spares it while the file stays as it was."""
    receipt, status = path.with_name(f"{path.name}.checked"), path.stat()
    state = f"{sha256} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()
    with suppress(OSError):
        if receipt.read_bytes() == state and 0 <= time.time() - receipt.stat().st_mtime < CHECK_LASTS_SECONDS:
            return True
    if file_sha256(path) != sha256:
        return False
    with suppress(OSError):  # The cache may be read-only.
        receipt.write_bytes(state)
    return True


class ModelLoader(Generic[M]):
    """One model, which is built at first use and then kept."""

    def __init__(self, origin: HubModel | Path, cache: Path, build: Callable[[Path], M]) -> None:
        self.name = str(origin) if isinstance(origin, Path) else origin.repository
        self._origin = origin
        self._cache = cache
        self._build = build
        self._model: M | None = None
        self._loading = threading.Lock()
        self._fetching = threading.Lock()

    def get(self) -> M:
        """The model, if it is on this machine. A question never waits for a download."""
        with self._loading:
            if self._model is None:
                self._model = self._build(self._folder())
                return_freed_memory()
            return self._model

    def fetch(self) -> M:
        if self._model is None and isinstance(self._origin, HubModel):
            with self._fetching:
                self._origin.fetch_into(self._cache)
        return self.get()

    def _folder(self) -> Path:
        if isinstance(self._origin, Path):
            return self._origin
        if not self._origin.is_in(self._cache):
            raise Unavailable(f"{self.name} has not been downloaded")
        return self._origin.folder_in(self._cache)


def return_freed_memory() -> None:
    """Loading a model frees about as much as it keeps, and glibc holds on to that unless it is asked."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
