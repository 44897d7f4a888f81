"""Loading a model once, and saying why when it cannot be had."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from memvault.domain.errors import Unavailable
from memvault.models.files import HubModel

if TYPE_CHECKING:
    from memvault.models.embedder import Embedder

M = TypeVar("M")

DEFAULT_EMBEDDER = HubModel(
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    sha256_by_file={
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)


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


def embedder_loader(folder: Path | None, cache: Path) -> "ModelLoader[Embedder]":
    def build(model_folder: Path) -> "Embedder":
        from memvault.models.embedder import onnx_embedder  # Commands that embed nothing skip NumPy.

        return onnx_embedder(model_folder)

    return ModelLoader(folder or DEFAULT_EMBEDDER, cache, build)
