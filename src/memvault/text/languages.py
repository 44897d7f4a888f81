"""Telling prose in another language from English, and from code and names, which have no language."""

import re

WORDS_MIN = 4
OTHER_SCRIPT_LETTERS_MIN = 8
SAMPLE_CHARS = 600

_COMMON_IN_ENGLISH = "the and of to is are was were with for that this it you we i be have has not from by at"
_COMMON_ELSEWHERE = """
    le la les un une des du de est sont et dans pour avec sur qui que nous vous pas au aux ce cette il elle
    je à der das und ist sind nicht mit ein eine für auf wir ich den im zu von wird
    el los las es y una por para con del está se lo
    di che è sono della non gli per uma não são em da het een van niet zijn
"""
_ENGLISH, _OTHERS = frozenset(_COMMON_IN_ENGLISH.split()), frozenset(_COMMON_ELSEWHERE.split())
_WORD = re.compile(r"(?<![\w./=-])[^\W\d_]+(?![\w/=(-])")
_OTHER_SCRIPT = re.compile("[\u0400-\u1dff\u3040-\ud7af]")


def is_in_another_language(text: str) -> bool:
    sample = text[:SAMPLE_CHARS]
    words = _WORD.findall(sample.lower())
    english = sum(word in _ENGLISH for word in words)
    if len(_OTHER_SCRIPT.findall(sample)) >= OTHER_SCRIPT_LETTERS_MIN * (1 + english):
        return True
    others = [word for word in words if word in _OTHERS]
    return len(words) >= WORDS_MIN and len(set(others)) > 1 and len(others) > max(2 * english, len(words) / 8)
