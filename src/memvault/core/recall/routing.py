"""Which engines a question is for, going by its wording alone."""

import re

from memvault.domain.engines import Effort, Engine

ROUTED_CHARS_MAX = 400
"""A longer text is a pasted document, and holds every cue by chance."""

_SESSION_CUE = re.compile(
    r"""\b(?:(?:this|current|last|previous)\ (?:session|conversation|chat) | just\ now
      | a\ (?:moment|minute)\ ago | (?:I|we|you)(?:['’]ve|\ have)?\ just | (?:leave|left)\ off | so\ far
      | cette\ session | à\ l['’]instant)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CHAIN_CUE = re.compile(
    r"""\w['’]s\b(?<!what.s)(?<!where.s)(?<!who.s)(?<!\bit.s)(?<!let.s)
      | \w,?\ (?:that|which|who|whom|whose|where|of|behind|qui|dont)\ \w
      | \bthe\ \w+\ (?:\w+ed|built|led|made|run|written)\ (?:by|at|in|to)\b
      | \b(?:relat|connect|link|depend|between|through|via\b|entre\b|lié)""",
    re.IGNORECASE | re.VERBOSE,
)


def engines_for(
    question: str, effort: Effort, *, in_session: bool, has_hindsight: bool
) -> tuple[Engine, ...]:
    wording = question if len(question) <= ROUTED_CHARS_MAX else ""
    chosen = {
        Engine.WORKING: in_session or asks_about_session(wording),
        Engine.LOCAL: True,
        Engine.GRAPH: effort is Effort.DEEP or _CHAIN_CUE.search(wording),
        Engine.HINDSIGHT: effort is Effort.DEEP and has_hindsight,
    }
    return tuple(engine for engine, is_chosen in chosen.items() if is_chosen)


def asks_about_session(question: str) -> bool:
    return _SESSION_CUE.search(question) is not None


def without_session_cues(question: str) -> str:
    return _SESSION_CUE.sub(" ", question)
