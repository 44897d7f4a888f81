"""Lists of words and phrases to look for, written so that they read as lists."""

import re
from functools import cached_property

_GAP = r"\b(?:[^.!?\n]|\.(?=\w)){0,60}?\b"
_LAID_OUT_BAR = re.compile(r"\s+\|\s+|\n\s*\|")


class Phrases:
    """A regular expression that matches whole words of folded text.

    Space on both sides of `|` is layout, as is a line break before it. Other space matches one blank,
    and `...` is a short gap within a sentence.
    """

    def __init__(self, source: str) -> None:
        self._source = source

    def are_in(self, text: str) -> bool:
        return self.pattern.search(text) is not None

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        source = " ".join(_LAID_OUT_BAR.sub("|", self._source).split())
        source = source.replace(" ... ", _GAP).replace(" ", r"\s")
        return re.compile(rf"\b(?:{source})(?!\w)")
