"""How well a passage answers a question, by a cross-encoder that reads the two together."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from memvault.models.bert import GRAPH_VERSION, Bert
from memvault.models.runtime import usable_cores
from memvault.models.tokens import Tokens

QUESTION_TOKENS_MAX = 64
PASSAGE_TOKENS_MAX = 128


class Reranker:
    def __init__(self, folder: Path, version: str) -> None:
        self.version = f"{version}/{GRAPH_VERSION}"
        self._tokens = Tokens(folder)
        self._model = Bert(folder)

    def relevance(self, question: str, passages: Sequence[str]) -> list[float]:
        """Logits. Each pair runs alone, so that its score depends on no other."""
        asked = self._tokens.framed(self._tokens.of(question)[:QUESTION_TOKENS_MAX])
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(partial(self._logit, asked), passages))

    def _logit(self, asked: list[int], passage: str) -> float:
        read = self._tokens.framed(self._tokens.of(passage)[:PASSAGE_TOKENS_MAX])[1:]
        return float(self._model.run(asked, read)[0, 0])
