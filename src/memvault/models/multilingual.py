"""The embedder that a workspace adopts once it holds text in other languages than English."""

from pathlib import Path
from typing import TYPE_CHECKING

from memvault.models.files import HubModel
from memvault.models.loader import ModelLoader

if TYPE_CHECKING:
    from memvault.models.embedder import Embedder

MULTILINGUAL_MODEL = HubModel(
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    sha256_by_file={
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)
MULTILINGUAL_VERSION = MULTILINGUAL_MODEL.sha256_by_file["model.safetensors"][:16]


def multilingual_loader(cache: Path) -> "ModelLoader[Embedder]":
    def build(folder: Path) -> "Embedder":
        from memvault.models.bert import Bert  # Commands that embed nothing skip NumPy.
        from memvault.models.embedder import Embedder

        return Embedder(folder, MULTILINGUAL_VERSION, Bert(folder).run)

    return ModelLoader(MULTILINGUAL_MODEL, cache, build)
