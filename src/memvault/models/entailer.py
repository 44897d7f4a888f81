"""How surely one text follows from another, by a DeBERTa-v3 model on ONNX Runtime."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memvault.domain.errors import TooLarge, Unavailable
from memvault.models.runtime import built_apart, open_built_session
from memvault.models.tokens import Tokens
from memvault.models.word_table import WordTable

GRAPH_VERSION = "graph-1"
"""Raise it whenever `encoder_graph` changes, so that cached graphs are built again."""

PAIR_TOKENS_MAX = 1024
ENTAILMENT_LABEL = 0
CONTRADICTION_LABEL = 2
TRAINED_TOKENS = 512
DISTANCE_BUCKETS = 256
EXACT_DISTANCE_MAX = DISTANCE_BUCKETS // 2


class Entailer:
    def __init__(self, folder: Path, version: str) -> None:
        self.version = f"{version}/{GRAPH_VERSION}"
        weights = folder / "model.safetensors"
        try:
            self._tokens = Tokens(folder)
            self._words = WordTable(weights, "deberta.embeddings.word_embeddings.weight")
        except Exception as error:  # The libraries raise bare exceptions.
            raise Unavailable(f"{folder} does not hold a usable entailment model") from error
        self._session = open_built_session(folder / f"{GRAPH_VERSION}.onnx", lambda: _graph_of(weights))

    def entailment(self, premise: str, hypothesis: str) -> float:
        """From 0 to 1. Raises `TooLarge` rather than judge a part of either text."""
        return float(self._chances(premise, hypothesis)[ENTAILMENT_LABEL])

    def contradiction(self, premise: str, hypothesis: str) -> float:
        """As `entailment`, for the hypothesis being untrue."""
        return float(self._chances(premise, hypothesis)[CONTRADICTION_LABEL])

    def _chances(self, premise: str, hypothesis: str) -> NDArray[np.float32]:
        first, second = (self._tokens.framed(self._tokens.of(text)) for text in (premise, hypothesis))
        tokens = first + second[1:]
        if len(tokens) > PAIR_TOKENS_MAX:
            raise TooLarge(f"The entailment model reads at most {PAIR_TOKENS_MAX} tokens at once.")
        feeds = {"embeddings": self._words.rows(tokens), "distances": _distances(len(tokens))}
        logits = self._session.run(None, feeds)[0][0]
        odds = np.exp(logits - logits.max())
        return np.asarray(odds / odds.sum(), np.float32)


def _distances(tokens: int) -> NDArray[np.int64]:
    """The position embedding of each pair of tokens: exact when near, logarithmic when far."""
    offsets = np.subtract.outer(np.arange(tokens), np.arange(tokens))
    growth = np.log(np.maximum(np.abs(offsets) / EXACT_DISTANCE_MAX, 1))
    share = growth / np.log((TRAINED_TOKENS - 1) / EXACT_DISTANCE_MAX)
    steps = np.minimum(np.abs(offsets), EXACT_DISTANCE_MAX) + np.ceil(share * (EXACT_DISTANCE_MAX - 1))
    buckets = np.clip(np.sign(offsets) * steps + DISTANCE_BUCKETS, 0, 2 * DISTANCE_BUCKETS - 1)
    return np.asarray(buckets, np.int64)


def _graph_of(weights: Path) -> bytes:
    return built_apart("memvault.models.encoder_graph:classifier_graph", weights)
