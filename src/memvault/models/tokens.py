"""A model's tokenizer. Text that spells a special token stays text."""

import json
import math
import re
from array import array
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from memvault.errors import Unavailable

UNKNOWN_PENALTY = 10
_UNKNOWN = "\uffff"
_WORD = re.compile("▁[^▁]*|[^▁]+")

_UNIGRAM = re.compile(rb'"type":\s*"Unigram"')

_Tokenizing = tuple[Callable[[str], list[int]], int, int]
"""What gives a text's tokens, and the tokens that open and close a text."""


class ModelTokenizer:
    """The tokenizer that a model's folder describes."""

    def __init__(self, folder: Path) -> None:
        file = folder / "tokenizer.json"
        try:
            self._tokens_of, self._opening, self._closing = _by_table(file) or _by_library(file)
        except Exception as error:  # The library raises bare exceptions.
            raise Unavailable(f"{file} is not a usable tokenizer") from error

    def of(self, text: str) -> list[int]:
        return self._tokens_of(text)

    def framed(self, tokens: list[int]) -> list[int]:
        return [self._opening, *tokens, self._closing]


def _by_library(file: Path) -> _Tokenizing:
    tokenizer = Tokenizer.from_file(str(file)).compile()

    def tokens_of(text: str) -> list[int]:
        encoding = tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        return list(encoding.ids)

    opening, *_, closing = tokenizer.encode("", padding=None, truncation=None).ids
    return tokens_of, opening, closing


def _by_table(file: Path) -> _Tokenizing | None:
    content = file.read_bytes()
    if not _UNIGRAM.search(content) or not _is_plain_unigram(description := json.loads(content)):
        return None
    framing = description["post_processor"]
    opening, *_, closing = (
        framing["special_tokens"][part["SpecialToken"]["id"]]["ids"][0]
        for part in framing["single"]
        if "SpecialToken" in part
    )
    return Unigram(description).tokens_of, opening, closing


def _is_plain_unigram(description: dict[str, Any]) -> bool:
    """Whether it uses nothing that `Unigram` leaves out. The owner's own embedder may."""
    model, splitting = description["model"], description.get("pre_tokenizer") or {}
    steps = splitting.get("pretokenizers", [splitting])
    return (
        model["type"] == "Unigram"
        and model.get("unk_id") is not None
        and not model.get("byte_fallback")
        and all(token["special"] for token in description["added_tokens"])
        and [step.get("type") for step in steps] in (["Metaspace"], ["WhitespaceSplit", "Metaspace"])
        and steps[-1].get("split", True)
        and (description.get("post_processor") or {}).get("type") == "TemplateProcessing"
    )


class Unigram:
    """A SentencePiece unigram tokenizer that gives the library's tokens in a quarter of its memory.

    The library keeps a trie, which for 250,000 pieces takes 280 MB. Here it is given single characters alone,
    so that it still normalises the text, and the best pieces are then chosen from a plain table.
    """

    def __init__(self, description: dict[str, Any]) -> None:
        """`description` is the content of a `tokenizer.json`."""
        model = description["model"]
        self._ids = {piece: token for token, (piece, _) in enumerate(model["vocab"])}
        self._scores = array("d", (score for _, score in model["vocab"]))
        self._unknown: int = model["unk_id"]
        self._unknown_score = min(self._scores) - UNKNOWN_PENALTY
        self._piece_chars_max = max(map(len, self._ids))
        self._characters = [_UNKNOWN, *sorted(set().union(*self._ids) - {_UNKNOWN})]
        by_character = {"type": "Unigram", "unk_id": 0, "vocab": [(each, 0) for each in self._characters]}
        self._speller = Tokenizer.from_str(
            json.dumps(description | {"model": by_character, "added_tokens": [], "post_processor": None})
        ).compile()

    def tokens_of(self, text: str) -> list[int]:
        spelt = self._speller.encode(text, add_special_tokens=False, padding=None, truncation=None).ids
        normalised = "".join([self._characters[character] for character in spelt])
        return [token for word in _WORD.findall(normalised) for token in reversed([*self._backwards(word)])]

    def _backwards(self, word: str) -> Iterator[int]:
        """The pieces with the best total score, last first. A run of unknown characters is one."""
        best = [(0.0, 0, 0), *[(-math.inf, 0, 0)] * len(word)]
        for start in range(len(word)):
            reached = best[start][0]
            for end in range(start + 1, min(start + self._piece_chars_max, len(word)) + 1):
                token = self._ids.get(word[start:end])
                if token is not None:
                    if (score := reached + self._scores[token]) > best[end][0]:
                        best[end] = score, start, token
                elif end == start + 1 and (score := reached + self._unknown_score) > best[end][0]:
                    best[end] = score, start, self._unknown
        end, following = len(word), None
        while end:
            _, end, token = best[end]
            if not token == following == self._unknown:
                yield token
            following = token
