"""The stretches of a question that might be names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memvault.domain.links import NAME_WORDS_MAX
from memvault.domain.words import FUNCTION_WORDS

WORDS_READ_MAX = 80

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTERS = rf"[^\W{_UNSPACED}]+"
_WORD = re.compile(rf"[{_UNSPACED}]|[#@]?{_LETTERS}(?:[./-]{_LETTERS})*(?:\+\+|#)?")


class Mention(NamedTuple):
    text: str
    words: range


def possible_names(question: str) -> Iterator[Mention]:
    """The longest first. In a script without spaces, each character counts as a word."""
    words = list(_WORD.finditer(question))[:WORDS_READ_MAX]
    for length in range(NAME_WORDS_MAX, 0, -1):
        for first in range(len(words) - length + 1):
            stretch = words[first : first + length]
            # `Will` and `IT` can be names, but not as the word that a question starts with.
            if any(word[0] not in FUNCTION_WORDS for word in stretch) and (
                first or length > 1 or stretch[0][0].lower() not in FUNCTION_WORDS or stretch[0][0].isupper()
            ):
                yield Mention(question[stretch[0].start() : stretch[-1].end()], range(first, first + length))
