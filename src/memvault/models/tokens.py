"""A model's tokenizer. Text that spells a special token stays text."""

from pathlib import Path

from tokenizers import Tokenizer

from memvault.domain.errors import Unavailable


class Tokens:
    def __init__(self, folder: Path) -> None:
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        except Exception as error:  # The library raises bare exceptions.
            raise Unavailable(f"{folder / 'tokenizer.json'} is not a usable tokenizer") from error
        self._opening, *_, self._closing = self._tokenizer.encode("", padding=None, truncation=None).ids

    def of(self, text: str) -> list[int]:
        encoding = self._tokenizer.encode(
            text, add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        return list(encoding.ids)

    def framed(self, tokens: list[int]) -> list[int]:
        return [self._opening, *tokens, self._closing]
