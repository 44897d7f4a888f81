"""Text to int8 vectors, with a sentence-transformers model."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memvault.disk import file_sha256
from memvault.errors import Unavailable
from memvault.models.runtime import open_session, usable_cores
from memvault.models.tokens import ModelTokenizer

WINDOW_TOKENS = 254
WINDOW_OVERLAP_TOKENS = 32
SENTENCE_TOKENS_MIN = 6
DILUTED_TOKENS_MIN = 64
STRAY_COSINE_MAX = 0.72
MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")

Floats = NDArray[np.float32]


class Embedder:
    """A model that gives a question one vector, and a passage one or two for each window of it.

    Each text runs alone: in a batch, int8 activations would make its vector depend on its neighbours.
    """

    def __init__(self, folder: Path, version: str, encode: Callable[[list[int]], Floats]) -> None:
        """`encode` gives each token's state."""
        self.version = version
        self._encode = encode
        self._free_cores = threading.Semaphore(usable_cores())
        self._tokens = ModelTokenizer(folder)
        self._full_stops = [token for mark in ".!?。" for token in self._tokens.of(mark)[-1:]]

    def embed_query(self, text: str) -> bytes:
        return _quantised(self._token_states(self._tokens.of(text)[:WINDOW_TOKENS]).mean(axis=0))

    def embed_passages(self, texts: Iterable[str]) -> list[tuple[bytes, ...]]:
        """Texts are taken as cores come free, so whoever gives them can pause the work."""
        embedded = []
        with ThreadPoolExecutor(usable_cores()) as pool:
            for text in texts:
                self._free_cores.acquire()
                embedded.append(pool.submit(self._embed_windows, text))
                embedded[-1].add_done_callback(lambda _: self._free_cores.release())
                with self._free_cores:  # The next is asked for only when it could start.
                    pass
        return [each.result() for each in embedded]

    def _embed_windows(self, text: str) -> tuple[bytes, ...]:
        tokens = self._tokens.of(text)
        starts = range(0, max(1, len(tokens) - WINDOW_OVERLAP_TOKENS), WINDOW_TOKENS - WINDOW_OVERLAP_TOKENS)
        windows = (tokens[start : start + WINDOW_TOKENS] for start in starts)
        return tuple(_quantised(vector) for window in windows for vector in self._window_vectors(window))

    def _window_vectors(self, tokens: list[int]) -> list[Floats]:
        """The whole window's vector, and that of a stray sentence which the whole would drown out."""
        states = self._token_states(tokens)
        whole = states.mean(axis=0)
        if len(tokens) < DILUTED_TOKENS_MIN:
            return [whole]
        sentences = np.split(states[1:-1], np.flatnonzero(np.isin(tokens, self._full_stops)) + 1)
        vectors = (sentence.mean(axis=0) for sentence in sentences if len(sentence) >= SENTENCE_TOKENS_MIN)
        stray = min(vectors, key=lambda vector: _cosine(vector, whole), default=whole)
        return [whole, stray] if _cosine(stray, whole) < STRAY_COSINE_MAX else [whole]

    def _token_states(self, tokens: list[int]) -> Floats:
        return self._encode(self._tokens.framed(tokens))


def onnx_embedder(folder: Path) -> Embedder:
    model = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / "tokenizer.json").is_file():
        raise Unavailable(f"{folder} does not hold both tokenizer.json and model.onnx")
    session = open_session(model)
    inputs = [tensor.name for tensor in session.get_inputs()]

    def encode(tokens: list[int]) -> Floats:
        ids = np.array([tokens], np.int64)
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Floats = session.run(None, {name: feeds[name] for name in inputs})[0][0]
        return states

    return Embedder(folder, file_sha256(model)[:16], encode)


def _cosine(first: Floats, second: Floats) -> float:
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second)))


def _quantised(vector: Floats) -> bytes:
    return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))
