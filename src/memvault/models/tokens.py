"""A model's tokenizer. Text that spells a special token stays text."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from memvault.domain.errors import Unavailable
from memvault.models.unigram import Unigram

_UNIGRAM = re.compile(rb'"type":\s*"Unigram"')

_Tokenizing = tuple[Callable[[str], list[int]], int, int]
"""What gives a text's tokens, and the tokens that open and close a text."""


class Tokens:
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
