"""How surely one text follows from another, by a DeBERTa-v3 model on ONNX Runtime."""

import math
from collections.abc import Mapping
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from memvault.errors import TooLarge, Unavailable
from memvault.models.loader import return_freed_memory
from memvault.models.runtime import WordTable, built_apart, open_built_session
from memvault.models.tokens import ModelTokenizer

TUNING_FILE = Path(__file__).with_name("dialogue_tuning.safetensors")
"""Adapters and a head, which `training/dialogue.py` makes."""
GRAPH_VERSION = f"graph-2-{sha256(TUNING_FILE.read_bytes()).hexdigest()[:8]}"
"""Raise its number whenever `encoder_graph` changes, so that cached graphs are built again."""

PAIR_TOKENS_MAX = 1024
LABELS = 3
ENTAILMENT_LABEL = 0
CONTRADICTION_LABEL = 2
TRAINED_TOKENS = 512
DISTANCE_BUCKETS = 256
EXACT_DISTANCE_MAX = DISTANCE_BUCKETS // 2

Floats = NDArray[np.float32]


class Entailer:
    """The entailment model, both as it was published and as it was tuned for dialogue."""

    def __init__(self, folder: Path, version: str) -> None:
        self.version = f"{version}/{GRAPH_VERSION}"
        weights = folder / "model.safetensors"
        try:
            self._tokens = ModelTokenizer(folder)
            self._words = WordTable(weights, "deberta.embeddings.word_embeddings.weight")
        except Exception as error:  # The libraries raise bare exceptions.
            raise Unavailable(f"{folder} does not hold a usable entailment model") from error
        build = partial(built_apart, "memvault.models.encoder_graph:classifier_graph", weights)
        self._session = open_built_session(folder / f"{GRAPH_VERSION}.onnx", build)
        self._tuning = load_file(TUNING_FILE)

    def entailment(self, premise: str, hypothesis: str) -> float:
        """From 0 to 1. Raises `TooLarge` rather than judge a part of either text."""
        return self.chances(premise, hypothesis)[0]

    def contradiction(self, premise: str, hypothesis: str) -> float:
        """As `entailment`, for the hypothesis being untrue."""
        return self.chances(premise, hypothesis)[1]

    def chances(self, premise: str, hypothesis: str) -> tuple[float, float]:
        """Of entailment and of contradiction."""
        logits = self._reading(premise, hypothesis, tuned=False)[:LABELS]
        odds = np.exp(logits - logits.max())
        return float(odds[ENTAILMENT_LABEL] / odds.sum()), float(odds[CONTRADICTION_LABEL] / odds.sum())

    def said_in_dialogue(self, premise: str, hypothesis: str, signs: Mapping[str, float]) -> float:
        """From 0 to 1, by the tuned model, for what `dialogue_check` has laid out."""
        head = np.concatenate((self._tuning["head.logits"], self._tuning["head.means"]))
        logit = float(self._reading(premise, hypothesis, tuned=True) @ head + self._tuning["head.bias"][0])
        logit += sum(float(self._tuning[f"sign.{name}"][0]) * sign for name, sign in signs.items())
        return 1 / (1 + math.exp(-logit))

    def embedded(self, premise: str, hypothesis: str) -> tuple[Floats, int]:
        """A row for each token of the pair, and how many are the premise's."""
        first, second = (self._tokens.framed(self._tokens.of(text)) for text in (premise, hypothesis))
        if len(first) + len(second) - 1 > PAIR_TOKENS_MAX:
            raise TooLarge(f"The entailment model reads at most {PAIR_TOKENS_MAX} tokens at once.")
        return self._words.rows(first + second[1:]), len(first)

    def _reading(self, premise: str, hypothesis: str, *, tuned: bool) -> Floats:
        """The logits, then the mean state of each text."""
        embeddings, premise_tokens = self.embedded(premise, hypothesis)
        pooling = np.zeros((2, len(embeddings)), np.float32)
        pooling[0, 1:premise_tokens] = pooling[1, premise_tokens:-1] = 1
        feeds = {
            "embeddings": embeddings,
            "distances": distances(len(embeddings)),
            "pooling": pooling / pooling.sum(axis=1, keepdims=True).clip(min=1),
            "tuned": np.array([tuned], np.float32),
        }
        reading: Floats = self._session.run(None, feeds)[0][0]
        return_freed_memory()  # Attention over a long pair takes 100 MB.
        return reading


def distances(tokens: int) -> NDArray[np.int64]:
    """The position embedding of each pair of tokens: exact when near, logarithmic when far."""
    offsets = np.subtract.outer(np.arange(tokens), np.arange(tokens))
    growth = np.log(np.maximum(np.abs(offsets) / EXACT_DISTANCE_MAX, 1))
    share = growth / np.log((TRAINED_TOKENS - 1) / EXACT_DISTANCE_MAX)
    steps = np.minimum(np.abs(offsets), EXACT_DISTANCE_MAX) + np.ceil(share * (EXACT_DISTANCE_MAX - 1))
    buckets = np.clip(np.sign(offsets) * steps + DISTANCE_BUCKETS, 0, 2 * DISTANCE_BUCKETS - 1)
    return np.asarray(buckets, np.int64)
