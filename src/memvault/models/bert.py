"""BERT models that are published as weights alone: the multilingual embedder, and the reranker."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from memvault.errors import Unavailable
from memvault.models.runtime import WordTable, built_apart, open_built_session, usable_cores
from memvault.models.tokens import ModelTokenizer

GRAPH_VERSION = "bert-1"
"""Raise it whenever `bert_graph` changes, so that cached graphs are built again."""
WEIGHTS_FILE = "model.safetensors"

QUESTION_TOKENS_MAX = 64
PASSAGE_TOKENS_MAX = 128


class Bert:
    """A BERT encoder or classifier. Its word table is read a row at a time."""

    def __init__(self, folder: Path) -> None:
        weights = folder / WEIGHTS_FILE
        try:
            tensors: Any = safe_open(weights, framework="numpy")
            names = {
                name.removeprefix("bert.embeddings.").removeprefix("embeddings."): name
                for name in list(tensors.keys())
            }
            self._words = WordTable(weights, names["word_embeddings.weight"])
            self._positions = tensors.get_tensor(names["position_embeddings.weight"])
            self._segments = tensors.get_tensor(names["token_type_embeddings.weight"])
        except Exception as error:  # The library raises bare exceptions.
            raise Unavailable(f"{weights} does not hold a usable BERT model") from error
        build = partial(built_apart, "memvault.models.bert_graph:bert_graph", weights)
        self._session = open_built_session(folder / f"{GRAPH_VERSION}.onnx", build)

    def run(self, first: Sequence[int], second: Sequence[int] = ()) -> NDArray[np.float32]:
        """Each token's state; or, of a classifier, one row of logits."""
        embeddings = self._words.rows((*first, *second))
        embeddings += self._positions[: len(embeddings)]
        embeddings[: len(first)] += self._segments[0]
        embeddings[len(first) :] += self._segments[1]
        output: NDArray[np.float32] = self._session.run(None, {"embeddings": embeddings[None]})[0][0]
        return output


class Reranker:
    """A cross-encoder that reads a question with a passage, and says how well that answers it."""

    def __init__(self, folder: Path, version: str) -> None:
        self.version = f"{version}/{GRAPH_VERSION}"
        self._tokens = ModelTokenizer(folder)
        self._model = Bert(folder)

    def relevance(self, question: str, passages: Sequence[str]) -> list[float]:
        """Logits. Each pair runs alone, so that its score depends on no other."""
        asked = self._tokens.framed(self._tokens.of(question)[:QUESTION_TOKENS_MAX])
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(partial(self._logit, asked), passages))

    def _logit(self, asked: list[int], passage: str) -> float:
        read = self._tokens.framed(self._tokens.of(passage)[:PASSAGE_TOKENS_MAX])[1:]
        return float(self._model.run(asked, read)[0, 0])
