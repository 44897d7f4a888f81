"""Text to search terms. There is no query syntax: every character of a question is data."""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from memvault.text.lexicon import BASE_FORMS, FUNCTION_WORDS
from memvault.text.prose import whole_stem
from memvault.text.secrets.finding import MASK

TERMS_VERSION = 2

# Scripts that put no space between words, and Korean, whose particles cling to them.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
)
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"{_LETTER}+")
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# Each joint of `src/db.py` or `ADR-042` is a term, so that part of a path finds the whole.
_JOINT = re.compile(rf"(?<!{_LETTER})(?=({_LETTER}++(?:(?:[./\\:@'-]|::|_+){_LETTER}+|\+\+|#)))")
_IDENTIFIER_SIGN = re.compile(r"[/\\_+#@]|::|\w\.[^\W\d]{2}|\w\w\.[^\W\d]|[^\W\d]-\d|\d\.\d+\.\d")
_SYMBOL = re.compile(r"[^\w\s]")
_ACCENT = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\ufe0f]")
_POSSESSIVE = re.compile(r"'s\b")
_SPELLINGS = str.maketrans({"’": "'", "‐": "-", "œ": "oe", "æ": "ae", "ø": "o", "ł": "l"})


@dataclass(frozen=True)
class QueryTerms:
    """What a question is searched by."""

    words: dict[int, str]
    """Each term, and the word it was made from."""
    literals: tuple[frozenset[int], ...]
    """Paths and identifiers. A memory holds one when it holds all of its terms."""


def document_terms(text: str) -> tuple[Counter[int], int]:
    """How often each term occurs, and the text's length in words."""
    folded = fold(text.replace(MASK, " "))
    words = _WORD.findall(folded)
    counts = Counter(map(_word_term, words))
    counts.update(map(_exact_term, (*_JOINT.findall(folded), *set(_SYMBOL.findall(folded)))))
    length = len(words)
    for run in _UNSPACED_RUN.findall(folded):
        counts.update(map(_exact_term, (*run, *_pairs(run))))
        length += len(run)
    return counts, length


def query_terms(query: str) -> QueryTerms:
    folded = fold(query)
    chunks = folded.split()
    stressed = {word.lower() for word in _WORD.findall(query) if len(word) > 1 and word.isupper()}
    ordinary = FUNCTION_WORDS if query.isupper() else FUNCTION_WORDS - stressed
    every_word = _WORD.findall(folded)
    exact = [part for run in _UNSPACED_RUN.findall(folded) for part in _pairs(run) or [run]]
    content_words = [word for word in every_word if word not in ordinary]
    words = {_word_term(word): word for word in content_words or (() if exact else every_word)}
    exact += [joint for joint in _JOINT.findall(folded) if "'" not in joint or not content_words]
    if not words and not exact:
        exact = _SYMBOL.findall(folded)
    words |= {_exact_term(part): part for part in exact}
    if len(chunks) == 1 and not _UNSPACED_RUN.search(folded):
        return QueryTerms(words, (frozenset(words),) if words else ())
    identifiers = (_JOINT.findall(chunk) for chunk in chunks if _IDENTIFIER_SIGN.search(chunk))
    literals = (frozenset(map(_exact_term, joints)) & words.keys() for joints in identifiers)
    return QueryTerms(words, tuple(dict.fromkeys(frozenset(terms) for terms in literals if terms)))


def name_term(name: str) -> int:
    """That of a speaker's first name, by which a question calls them; 0 for none."""
    first = _WORD.search(fold(name))
    return _word_term(first[0]) if first else 0


def fold(text: str) -> str:
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text).casefold()
        text = unicodedata.normalize("NFC", _ACCENT.sub("", decomposed)).translate(_SPELLINGS)
    return _POSSESSIVE.sub("", text.lower())


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


@lru_cache(maxsize=50_000)
def _word_term(word: str) -> int:
    return _hash(whole_stem(BASE_FORMS.get(word, word)))


@lru_cache(maxsize=20_000)
def _exact_term(text: str) -> int:
    return _hash(f"={text}")


def _hash(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest())
