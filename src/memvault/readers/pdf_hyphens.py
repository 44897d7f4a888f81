"""Decides whether a hyphen that ends a line belongs to the word, from how the document spells elsewhere."""

import re
from collections.abc import Iterable

from memvault.readers.pdf_glyphs import SOFT_HYPHEN

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PUNCTUATION = "()[]\"'“”‘’«».,;:!?"
_CONJUNCTIONS = frozenset({"and", "or", "und", "oder"})  # As in "pre- and post-release".
_COMPOUND_HEADS = frozenset({"cross", "half", "high", "long", "low", "non", "self", "short", "third", "well"})
_COMPOUND_TAILS = frozenset(
    {"based", "driven", "free", "known", "level", "like", "only", "specific", "term", "wide"}
)
_SUFFIXES = frozenset({"ed", "er", "est", "ing", "ly", "ness"})


def ends_in_hyphen(line: str) -> bool:
    return line.endswith(("-", SOFT_HYPHEN)) and line[-2:-1].isalnum()


class Spelling:
    """The words of one document, without the halves of those that a line break divides."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        divided: list[str] = []
        head = None
        for line in lines:
            words = _WORD.findall(line.lower())
            if head and words:
                divided.append(head + words.pop(0))
            head = words.pop() if words and ends_in_hyphen(line) else None
            self._words.update(words)
        self._divides_words = any(word in self._words for word in divided)

    def rejoin(self, line: str, next_line: str) -> str:
        """What stands for the hyphen at the end of `line`, once the next line follows it directly."""
        if line.endswith(SOFT_HYPHEN):
            return ""
        head = re.split(r"[\s—]", line[:-1])[-1].lstrip(_PUNCTUATION)
        tail = re.split(r"[\s—/]|['’]s\b", next_line)[0].rstrip(_PUNCTUATION)
        if (head + tail).lower() in self._words and f"{head}-{tail}".lower() not in self._words:
            return ""
        if tail in _CONJUNCTIONS:
            return "- "
        return "-" if self._is_compound(head, tail) else ""

    def _is_compound(self, head: str, tail: str) -> bool:
        if not (head + tail).isalpha():  # An address, a key, or a word with other hyphens.
            return True
        if head.isupper() != tail.isupper() or not (tail.islower() or tail.isupper()):
            return True
        head, tail = head.lower(), tail.lower()
        if f"{head}-{tail}" in self._words:
            return True
        if tail in _SUFFIXES:
            return False
        if head in _COMPOUND_HEADS or tail in _COMPOUND_TAILS:
            return True
        # Where words are never seen divided, as in most word processors, less evidence will do.
        tail_is_word = len(tail) >= 4 and tail in self._words
        return tail_is_word and (not self._divides_words or (len(head) >= 3 and head in self._words))
