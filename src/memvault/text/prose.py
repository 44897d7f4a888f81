"""Cutting text into words and sentences, and telling whether it is English or French.

Words of English and French that carry grammar, or announce a change.

Counting model tokens without a model's tokenizer.

Counts and instants, as every interface words them.
"""

import re
import unicodedata

from memvault.text.lexicon import FUNCTION_WORDS

_ASKS_THE_ASSISTANT = re.compile(
    r"\b(?:did you|have you|had you|your|you (?:\w+ed|said|told|gave|wrote|made|had)"
    r"|tu (?:m')?as|vous (?:m')?avez)\b"
)


STEM_CHARS = 5

_ACCENT_OR_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ly|ees?|ed|es|er|e|s)$")
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\b[DM]r)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]["'»”)*]{0,3}\s
      | [。！？]
      | \n(?=[^\S\n]{0,8}(?:\n|[-*+>\#|]|\d{1,3}[.)]\s|\w[\w .]{0,30}:\s))  # Other line ends only wrap.""",
    re.VERBOSE,
)


def asks_what_the_assistant_said(folded: str) -> bool:
    return _ASKS_THE_ASSISTANT.search(folded) is not None


def folded(text: str) -> str:
    """Lower case, without accents or invisible characters, with plain apostrophes."""
    return _ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("’", "'")


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def stems(text: str) -> frozenset[str]:
    """The content words, cut so that most inflections and many English and French cognates meet."""
    return frozenset(stem(word) for word in words(text) if word not in FUNCTION_WORDS)


def stem(word: str) -> str:
    return _ENDING.sub("", word)[:STEM_CHARS] if word.isalpha() else word


def sentences(text: str) -> list[str]:
    """Pieces that join back into the text."""
    ends = [end.end() for end in _SENTENCE_END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]
