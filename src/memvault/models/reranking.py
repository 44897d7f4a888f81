"""Which cross-encoder `deep` recall uses, and how it is loaded."""

from pathlib import Path
from typing import TYPE_CHECKING

from memvault.models.files import HubModel
from memvault.models.loader import ModelLoader

if TYPE_CHECKING:
    from memvault.models.reranker import Reranker

RERANKER_MODEL = HubModel(
    repository="cross-encoder/ms-marco-MiniLM-L6-v2",
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
    sha256_by_file={
        "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
)


def reranker_loader(cache: Path) -> "ModelLoader[Reranker]":
    def build(folder: Path) -> "Reranker":
        from memvault.models.reranker import Reranker  # `fast` recall never needs it.

        return Reranker(folder, version=f"ms-marco-minilm@{RERANKER_MODEL.revision[:8]}")

    return ModelLoader(RERANKER_MODEL, cache, build)
