"""Cutting text into words and sentences, and telling whether it is English or French."""

import re
import unicodedata

from memvault.domain.words import FUNCTION_WORDS

STEM_CHARS = 5
WORDS_WITHOUT_GRAMMAR_MAX = 11

_ACCENT = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=...)(?:ing|ees?|ed|es|er|e|s)$")
_SENTENCE_END = re.compile(
    r"""(?<!\b[A-Z])(?<!\b[DM]r)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]["'»”)*]{0,3}\s
      | [。！？]
      | \n(?=[^\S\n]{0,8}(?:\n|[-*+>\#|]|\d{1,3}[.)]\s|\w[\w .]{0,30}:\s))  # Other line ends only wrap.""",
    re.VERBOSE,
)
_OTHER_GRAMMAR = """
    der das und ist nicht ein eine einen wir ich mit auf fur von zu den dem sind wird werden im bei nach
    el los las una es para con por del esta estan muy pero como desde cada nosotros
    di che non della sono gli nel alla il lo ogni uma nao em os sao foi com
    het een van niet zijn wordt voor och att ar inte som det jest nie sie oraz
"""
_OTHER_FUNCTION_WORDS = frozenset(_OTHER_GRAMMAR.split()) - FUNCTION_WORDS - {"non", "com", "os"}
_SHARED_WITH_OTHERS = frozenset({"a", "de", "la", "le", "en", "un", "que", "se", "y", "in", "il", "am", "an"})


def folded(text: str) -> str:
    """Lower case, without accents, with plain apostrophes."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())).replace("’", "'")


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
    if sum(not letter.isascii() for letter in letters) * 10 > len(letters):
        return False
    found = words(text)
    ours = sum(word in FUNCTION_WORDS and word not in _SHARED_WITH_OTHERS for word in found)
    others = sum(word in _OTHER_FUNCTION_WORDS for word in found)
    return ours > others or (others == 0 and len(found) <= WORDS_WITHOUT_GRAMMAR_MAX)
