"""Cutting text into words and sentences, and telling whether it is English or French."""

import re
import unicodedata

from memvault.domain.words import FUNCTION_WORDS

STEM_CHARS = 5
WORDS_WITHOUT_GRAMMAR_MAX = 15
OTHER_SCRIPT_SHARE_MAX = 0.1

_ACCENT_OR_INVISIBLE = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ly|ees?|ed|es|er|e|s)$")
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\b[DM]r)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]["'»”)*]{0,3}\s
      | [。！？]
      | \n(?=[^\S\n]{0,8}(?:\n|[-*+>\#|]|\d{1,3}[.)]\s|\w[\w .]{0,30}:\s))  # Other line ends only wrap.""",
    re.VERBOSE,
)
_OTHER_GRAMMAR = """
    der das und ist nicht ein eine einen wir ich mit auf fur von zu den dem sind wird werden im bei nach
    el los las una es para con por del esta estan muy pero como desde cada nosotros
    di che della sono gli nel alla lo ogni uma nao em sao foi
    het een elke niet zijn wordt voor och att ar inte som det jest nie sie oraz
"""
_OTHER_FUNCTION_WORDS = frozenset(_OTHER_GRAMMAR.split()) - FUNCTION_WORDS
_ONLY_OURS = FUNCTION_WORDS - {"a", "am", "an", "de", "en", "il", "in", "la", "le", "que", "se", "un", "y"}
_OTHER_SPELLING = re.compile(r"\b(?:è\b|[a-z]*[áíóúìòãõñäößåø\u0100-\u0151\u0154-\u017f])")  # Not in names.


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


def is_english_or_french(text: str) -> bool:
    """A terse note with no function word at all passes for English."""
    letters = [letter for letter in folded(text) if letter.isalpha()]
    if sum(not letter.isascii() for letter in letters) > len(letters) * OTHER_SCRIPT_SHARE_MAX:
        return False
    found = words(text)
    others = sum(word in _OTHER_FUNCTION_WORDS for word in found) + len(_OTHER_SPELLING.findall(text))
    if others:
        return sum(word in _ONLY_OURS for word in found) > others
    return len(found) <= WORDS_WITHOUT_GRAMMAR_MAX or not FUNCTION_WORDS.isdisjoint(found)
