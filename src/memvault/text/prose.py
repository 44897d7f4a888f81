"""Cutting text into sentences, words and stems."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from memvault.text.lexicon import FUNCTION_WORDS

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
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def folded(text: str) -> str:
    """Lower case, without accents or invisible characters, with plain apostrophes."""
    return _ACCENT_OR_INVISIBLE.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("’", "'")


def words(text: str) -> list[str]:
    return _WORD.findall(folded(text))


def stems(text: str) -> frozenset[str]:
    """The content words, cut so that most inflections and many English and French cognates meet."""
    return frozenset(stem(word) for word in words(text) if word not in FUNCTION_WORDS)


def stem(word: str) -> str:
    """A rough stem, for comparing English or French sentences. With Snowball's, briefs measured worse."""
    return _ENDING.sub("", word)[:STEM_CHARS] if word.isalpha() else word


@lru_cache(maxsize=50_000)
def whole_stem(word: str) -> str:
    """Snowball's, for English. The search index is made of these."""
    with _stemming:
        return str(_stemmer.stemWord(word))


def sentences(text: str) -> list[str]:
    """Pieces that join back into the text."""
    ends = [end.end() for end in _SENTENCE_END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]
