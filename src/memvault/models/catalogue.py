"""The local models, each pinned by revision and checksums.

A model's code is imported when it is built, so a command that uses none skips NumPy.
A pinned model cannot change, so all the vaults of a process share its loader, and it stays loaded.
"""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.disk import file_sha256
from memvault.models.loader import HubModel, ModelLoader

if TYPE_CHECKING:
    from memvault.models.bert import Reranker
    from memvault.models.embedder import Embedder
    from memvault.models.entailer import Entailer
    from memvault.models.session_model import SessionModel

DEFAULT_EMBEDDER = HubModel(
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    sha256_by_file={
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)

MULTILINGUAL_MODEL = HubModel(
    repository="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    sha256_by_file={
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)
"""A workspace adopts it once it holds text in other languages than English."""
MULTILINGUAL_VERSION = MULTILINGUAL_MODEL.sha256_by_file["model.safetensors"][:16]

RERANKER_MODEL = HubModel(
    repository="cross-encoder/ms-marco-MiniLM-L6-v2",
    revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
    sha256_by_file={
        "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    },
)
"""For `deep` recall."""

ENTAILMENT_MODEL = HubModel(
    repository="MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    revision="b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    sha256_by_file={
        "tokenizer.json": "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
        "model.safetensors": "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
    },
)
"""For the verifier."""

SESSION_ENCODER = HubModel(
    repository="ibm-granite/granite-embedding-97m-multilingual-r2",
    revision="d0638e6c9b1f30388df3fd3187951b547c422883",
    sha256_by_file={
        "tokenizer.json": "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
        "model.safetensors": "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
    },
)
SESSION_TUNING = Path(__file__).with_name("session_model.safetensors")
"""What `make train` adds to that encoder, to make the session model."""


@functools.cache
def session_model_version() -> str:
    return f"session-model@{file_sha256(SESSION_TUNING)[:8]}"


def embedder_loader(folder: Path | None, cache: Path) -> "ModelLoader[Embedder]":
    """The owner's `folder` may come to hold another model, so each vault reads it anew."""
    return ModelLoader(folder, cache, _onnx_embedder) if folder else _default_embedder_loader(cache)


@functools.cache
def _default_embedder_loader(cache: Path) -> "ModelLoader[Embedder]":
    return ModelLoader(DEFAULT_EMBEDDER, cache, _onnx_embedder)


def _onnx_embedder(folder: Path) -> "Embedder":
    from memvault.models.embedder import onnx_embedder

    return onnx_embedder(folder)


@functools.cache
def multilingual_loader(cache: Path) -> "ModelLoader[Embedder]":
    def build(folder: Path) -> "Embedder":
        from memvault.models.bert import Bert
        from memvault.models.embedder import Embedder

        return Embedder(folder, MULTILINGUAL_VERSION, Bert(folder).run)

    return ModelLoader(MULTILINGUAL_MODEL, cache, build)


@functools.cache
def reranker_loader(cache: Path) -> "ModelLoader[Reranker]":
    def build(folder: Path) -> "Reranker":
        from memvault.models.bert import Reranker

        return Reranker(folder, version=f"ms-marco-minilm@{RERANKER_MODEL.revision[:8]}")

    return ModelLoader(RERANKER_MODEL, cache, build)


@functools.cache
def entailment_loader(cache: Path) -> "ModelLoader[Entailer]":
    def build(folder: Path) -> "Entailer":
        from memvault.models.entailer import Entailer

        return Entailer(folder, version=f"mdeberta-v3-nli@{ENTAILMENT_MODEL.revision[:8]}")

    return ModelLoader(ENTAILMENT_MODEL, cache, build)


@functools.cache
def session_model_loader(cache: Path) -> "ModelLoader[SessionModel]":
    def build(folder: Path) -> "SessionModel":
        from memvault.models.session_model import SessionModel

        return SessionModel(folder, SESSION_TUNING, session_model_version())

    return ModelLoader(SESSION_ENCODER, cache, build)
