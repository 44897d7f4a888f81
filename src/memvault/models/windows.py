"""Text as the session model is shown it, in training and in use, and the shape of its ModernBERT encoder."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memvault.domain.exchange import Turn, TurnSentence

OPENING, CLOSING = 179_934, 179_938
"""The encoder's tokens for the start and the end of a text."""
WINDOW_TOKENS = 320
SENTENCE_TOKENS = 72
CONTEXT_TOKENS = 48
TEXT_TOKENS = 96
CHARS_PER_TOKEN_MAX = 12
SHARPNESS = 12.0
"""What turns a cosine of the model's vectors into a logit."""

_SPEAKERS = {Turn.BEFORE: "Agent:", Turn.PROMPT: "\nUser:", Turn.REPLY: "\nAgent:"}

Tokenise = Callable[[str], list[int]]

LAYERS_BY_PART = {"labels": 7, "pairs": 8, "vectors": 12}
"""The upper layers were trained to sum a text up, and lose what each of its sentences says."""
HEADS = 12
WIDTH = 384
NORM_EPSILON = 1e-5
LOCAL_REACH = 64
"""How far a token sees in the layers that are not global."""
TOKENS_MAX = 512


class Window(NamedTuple):
    """The tokens that the model reads at once."""

    tokens: list[int]
    spans: dict[int, tuple[int, int]]
    """Where the tokens of each part lie, by the part's number."""


class _Part(NamedTuple):
    number: int | None
    """None for what is only context."""
    turn: Turn
    tokens: list[int]


def text_window(tokenise: Tokenise, *texts: str) -> Window:
    """One text, or an earlier and a later one."""
    window = Window([OPENING], {})
    for number, text in enumerate(texts):
        start = len(window.tokens)
        window.tokens.extend((*_opening(tokenise, text, TEXT_TOKENS), CLOSING))
        window.spans[number] = start, len(window.tokens)
    return window


def exchange_windows(tokenise: Tokenise, sentences: Sequence[TurnSentence]) -> Iterator[Window]:
    """Each sentence lies in one. A window without the prompt's start is given that for context."""
    parts = []
    for number, sentence in enumerate(sentences):
        previous = sentences[number - 1]
        is_on_new_line = number and previous.turn is sentence.turn and sentence.starts_line
        text = ("\n" if is_on_new_line else " ") + sentence.text
        parts.append(_Part(number, sentence.turn, _opening(tokenise, text, SENTENCE_TOKENS)))
    prompt = [token for part in parts if part.turn is Turn.PROMPT for token in part.tokens]
    opening = next((part.number for part in parts if part.turn is Turn.PROMPT), None)
    context = _Part(None, Turn.PROMPT, [*prompt[:CONTEXT_TOKENS], *tokenise(" […]")])
    for run in _runs(parts):
        if all(part.number != opening for part in run):
            run = [*run, context] if run[0].turn is Turn.BEFORE else [context, *run]
        yield _window(tokenise, run)


def _opening(tokenise: Tokenise, text: str, count: int) -> list[int]:
    return tokenise(text[: count * CHARS_PER_TOKEN_MAX])[:count]


def _runs(parts: Sequence[_Part]) -> Iterator[list[_Part]]:
    """Of about equal length, so that no sentence is left without neighbours."""
    total = sum(len(part.tokens) for part in parts)
    windows, done = -(-total // WINDOW_TOKENS), 0
    places = []
    for part in parts:
        places.append(done * windows // total)
        done += len(part.tokens)
    for _, run in groupby(zip(places, parts, strict=True), key=lambda pair: pair[0]):
        yield [part for _, part in run]


def _window(tokenise: Tokenise, parts: Sequence[_Part]) -> Window:
    window = Window([OPENING], {})
    for turn, own in groupby(parts, key=lambda part: part.turn):
        window.tokens.extend(tokenise(_SPEAKERS[turn]))
        for part in own:
            if part.number is not None:
                window.spans[part.number] = len(window.tokens), len(window.tokens) + len(part.tokens)
            window.tokens.extend(part.tokens)
    window.tokens.append(CLOSING)
    return window


def is_global(layer: int) -> bool:
    return layer % 3 == 0


@cache
def rotations(of_global_layer: bool) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The cosines and sines by which each position turns queries and keys."""
    half = WIDTH // HEADS // 2
    speeds = (150_000.0 if of_global_layer else 160_000.0) ** (-np.arange(half) / half)
    angles = np.outer(np.arange(TOKENS_MAX), speeds)
    return np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
