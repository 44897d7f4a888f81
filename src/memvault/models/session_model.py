"""The session model: what lasts of an exchange, what replaces what, and what bears on a prompt.

It is one small multilingual encoder, tuned in three ways. `training/` makes its weights.

From the session model's chances for each sentence to the marks of an exchange.
"""

from binascii import unhexlify
from collections.abc import Iterator, Sequence
from functools import cache, partial
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tiktoken
from numpy.typing import NDArray
from safetensors.numpy import load_file

from memvault.domain.exchange import (
    LABELS_BY_TURN,
    LASTING,
    Exchange,
    Label,
    Mark,
    Pair,
    PairRelation,
    Turn,
    TurnSentence,
)
from memvault.models.runtime import WordTable, built_apart, open_built_session
from memvault.models.windows import LOCAL_REACH, SHARPNESS, Window, exchange_windows, text_window

LASTS_MIN = 0.4
MARK_MIN = 0.3
CONTEXT_MIN = 0.12
"""For an offer or an echo, which counts only beside words of the owner's that last."""
QUESTION_SHARE = 0.7
NEIGHBOURS = 3

GRAPH_VERSION = "session-1"
"""Raise it whenever `session_graph` changes, so that cached graphs are built again."""
WEIGHTS_FILE = "model.safetensors"

Floats = NDArray[np.float32]


class SentenceReading(NamedTuple):
    """What the model makes of one sentence."""

    sentence: TurnSentence
    chances: dict[Label, float]
    joins: bool

    @property
    def lasts(self) -> float:
        return sum(self.chances.get(label, 0) for label in LASTING)

    @property
    def is_a_trap(self) -> float:
        """The chance that it only looks like a ruling. Telling one does more harm than telling a chore."""
        return sum(self.chances.get(label, 0) for label in (Label.ONCE, Label.IDEA, Label.PASTED))


def marks_of(readings: Sequence[SentenceReading]) -> Iterator[Mark]:
    follows_lasting = False
    for (sentence, chances, joins), weight in zip(readings, _weights(readings), strict=True):
        lasts = weight >= LASTS_MIN
        fitting = (each for each in chances if each is not Label.NONE and (each in LASTING) == lasts)
        label = max(fitting, key=chances.__getitem__)
        least = CONTEXT_MIN if label in (Label.OFFER, Label.ECHO) else MARK_MIN
        if lasts or (
            chances[label] >= least and not (sentence.is_set_apart and sentence.turn is Turn.PROMPT)
        ):
            yield Mark(
                turn=sentence.turn,
                start=sentence.start,
                end=sentence.end,
                label=label,
                weight=round(weight if lasts else chances[label], 3),
                sureness=round(chances[label], 3),
                joins=lasts and follows_lasting and joins,
            )
        follows_lasting = lasts


def _weights(readings: Sequence[SentenceReading]) -> list[float]:
    """The chance that each lasts."""
    return [
        each.lasts * (1 - each.is_a_trap) * _wholeness(readings, index) for index, each in enumerate(readings)
    ]


def _wholeness(readings: Sequence[SentenceReading], index: int) -> float:
    """How far a sentence is its speaker's own statement, by its form and by what stands around it."""
    sentence = readings[index].sentence
    if sentence.is_set_apart or (sentence.turn is Turn.REPLY and sentence.text.endswith(":")):
        return 0
    sides = readings[max(0, index - NEIGHBOURS) : index], readings[index + 1 : index + 1 + NEIGHBOURS]
    within_paste = min(max((each.chances.get(Label.PASTED, 0) for each in side), default=0) for side in sides)
    return (1 - within_paste) * (QUESTION_SHARE if sentence.text.endswith("?") else 1)


class Need(NamedTuple):
    """What a prompt calls for."""

    vector: Floats
    offset: float
    """Low for a chore, on which no memory bears."""
    resumes: float
    """The chance that it asks where the work was left."""

    def relevance(self, vectors: Floats) -> Floats:
        """Of each takeaway, as a logit."""
        return np.asarray(SHARPNESS * vectors @ self.vector + self.offset, np.float32)


class Comparison(NamedTuple):
    """What the model makes of an earlier statement and a later one."""

    signs: Floats
    """Of a link: the pair part's logit, their cosine, how far a rival's is above that, and 1."""
    shares: Floats
    """If they are, the chance of each kind of link."""


class _Part:
    """The encoder as it was tuned for one task, with that task's head."""

    def __init__(self, name: str, folder: Path, tuning: Path, words: WordTable) -> None:
        self.tuned = {
            key.partition(".")[2]: each for key, each in load_file(tuning).items() if key.startswith(name)
        }
        adapters = b"".join(
            self.tuned.pop(key).tobytes() for key in sorted(self.tuned) if key.startswith("layers.")
        )
        graph = folder / f"{GRAPH_VERSION}-{name}-{sha256(adapters).hexdigest()[:8]}.onnx"
        build = partial(built_apart, f"memvault.models.session_graph:{name}", folder / WEIGHTS_FILE)
        self.session = open_built_session(graph, build)
        self._words = words

    def states(self, window: Window) -> Floats:
        places = np.arange(len(window.tokens))
        reach = np.where(np.abs(places[:, None] - places) <= LOCAL_REACH, 0, -1e4).astype(np.float32)
        feeds = {"embeddings": self._words.rows(window.tokens)[None], "reach": reach[None, None]}
        states: Floats = self.session.run(None, feeds)[0][0]
        return states

    def pooled(self, window: Window) -> Floats:
        """One row for each span."""
        states = self.states(window)
        return np.stack([states[start:end].mean(axis=0) for start, end in window.spans.values()])

    def head(self, features: Floats) -> Floats:
        return np.asarray(features @ self.tuned["head.weight"].T + self.tuned["head.bias"], np.float32)


class SessionModel:
    """The model that tells what lasts, what replaces what, and what bears on a prompt."""

    def __init__(self, folder: Path, tuning: Path, version: str) -> None:
        self.version = version
        words = WordTable(folder / WEIGHTS_FILE, "embeddings.tok_embeddings.weight")
        self._labels, self._pairs, self._vectors = (
            _Part(name, folder, tuning, words) for name in ("labels", "pairs", "vectors")
        )
        self._blend = load_file(tuning)["blend.weights"]
        self._tokenise = Tokeniser(**self._vectors.session.get_modelmeta().custom_metadata_map)

    def marks(self, exchange: Exchange) -> list[Mark]:
        """The prompt is read twice, in its exchange and alone: a long reply can drown it."""
        sentences = exchange.sentences()
        logits = dict(self._logits(sentences))
        prompt = [each for each in sentences if each.turn is Turn.PROMPT]
        for sentence, alone in self._logits(prompt if len(prompt) < len(sentences) else ()):
            logits[sentence] = (logits[sentence] + alone) / 2
        return list(marks_of([_reading(*each) for each in logits.items()]))

    def features(self, sentence: str) -> Floats:
        """What the part that labels makes of one sentence, for another head to read."""
        return np.asarray(self._labels.states(text_window(self._tokenise, sentence)).mean(axis=0), np.float32)

    def vector(self, text: str) -> Floats:
        """At unit length. Texts on one matter lie near each other, and near the prompts that they bear on."""
        return self.need(text).vector

    def stored_vector(self, text: str) -> bytes:
        vector = self.vector(text)
        return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8))

    def need(self, prompt: str) -> Need:
        first = self._vectors.states(text_window(self._tokenise, prompt))[0]
        centred, (offset, resumes) = first - self._vectors.tuned["centre"], self._vectors.head(first).tolist()
        return Need(centred / np.linalg.norm(centred), offset, _sigmoid(resumes))

    def relations(self, pairs: Sequence[Pair]) -> Iterator[PairRelation]:
        """Of earlier statements and later ones. They are one statement's rivals, of which few are linked."""
        for signs, shares in self.compare(pairs):
            replaces, amends, repeats = (shares * _sigmoid(signs @ self._blend)).tolist()
            yield PairRelation(replaces=replaces, amends=amends, repeats=repeats)

    def compare(self, pairs: Sequence[Pair]) -> Iterator[Comparison]:
        vector = cache(self.vector)
        cosines = [pair.cosine or vector(pair.earlier) @ vector(pair.later) for pair in pairs]
        for pair, cosine in zip(pairs, cosines, strict=True):
            old, new = self._pairs.pooled(text_window(self._tokenise, pair.earlier, pair.later))
            stands, *links = self._pairs.head(np.concatenate((old, new, np.abs(old - new))))
            signs = (np.logaddexp.reduce(links) - stands, cosine, max(cosines) - cosine, 1)
            yield Comparison(np.array(signs, np.float32), _softmax(np.array(links)))

    def _logits(self, sentences: Sequence[TurnSentence]) -> Iterator[tuple[TurnSentence, Floats]]:
        windows = exchange_windows(self._tokenise, sentences)
        rows = (row for window in windows for row in self._labels.head(self._labels.pooled(window)))
        return zip(sentences, rows, strict=True)


class Tokeniser:
    """The encoder's own, in a library that needs a tenth of the time and memory for it."""

    def __init__(self, pattern: str, tokens: str) -> None:
        ranks = dict(zip(map(unhexlify, tokens.split()), count()))
        self._count = len(ranks)
        for byte in range(256):  # The library needs a number for each. The encoder has none for some.
            ranks.setdefault(bytes([byte]), len(ranks))
        self._encoding = tiktoken.Encoding(
            "session", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
        )

    def __call__(self, text: str) -> list[int]:
        return [token for token in self._encoding.encode_ordinary(text) if token < self._count]


def _reading(sentence: TurnSentence, logits: Floats) -> SentenceReading:
    labels = LABELS_BY_TURN[sentence.turn]
    chances = _softmax(logits[[list(Label).index(label) for label in labels]])
    return SentenceReading(
        sentence, dict(zip(labels, chances.tolist(), strict=True)), joins=bool(logits[-1] > 0)
    )


def _sigmoid(logit: float) -> float:
    return float(_softmax(np.array([0, logit]))[1])


def _softmax(logits: Floats) -> Floats:
    raised = np.exp(logits - logits.max())
    return np.asarray(raised / raised.sum(), np.float32)
