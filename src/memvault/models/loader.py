"""Loading a model once, and saying why when it cannot be had."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from memvault.domain.errors import Unavailable
from memvault.models.files import HubModel
from memvault.models.runtime import return_freed_memory

M = TypeVar("M")


class ModelLoader(Generic[M]):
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
