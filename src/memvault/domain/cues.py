"""What a sentence of a session seems to do, by its wording. English and French."""

import re
from collections.abc import Iterator
from enum import StrEnum

from memvault.domain.prose import folded, sentences, stems

SUBSTANCE_WORDS_MIN = 2
ECHO_SHARE_MIN = 0.6


class Cue(StrEnum):
    """The first that fits a sentence is its cue."""

    GOTCHA = "gotcha"
    LESSON = "lesson"
    PREFERENCE = "preference"
    DECISION = "decision"
    CONSTRAINT = "constraint"
    NEXT_STEP = "next_step"
    PUSHBACK = "pushback"


_PHRASES = {
    Cue.GOTCHA: (
        "gotcha",
        "watch out",
        "beware",
        "be careful",
        "piege",
        "(?:only works|breaks|fails) (?:if|when|unless)",
    ),
    Cue.LESSON: (
        "lesson",
        "(?:we|i) learn(?:ed|t)",
        "turn(?:s|ed) out",
        "root cause (?:is|was)",
        "next time",
        "lecon",
        "il s'avere",
    ),
    Cue.PREFERENCE: (
        "i (?:prefer|dislike|hate|always|never)",
        "i'd rather",
        "^(?:please )?(?:always|never)(?! mind)",
        "from now on",
        "je prefere",
    ),
    Cue.DECISION: (
        "(?:we|i)(?:'ve| have)? (?:decided|agreed|chose|chosen|settled on)",
        "decision(?: is|:)",
        "(?:let's|we'll|we will|we're going to) (?:use|go with|keep|switch|store)",
        "(?:nous avons|on a) (?:decide|choisi)",
    ),
    Cue.CONSTRAINT: (
        "must",
        "do not",
        "don't",
        "without (?:changing|touching|breaking)",
        "make sure",
        "il faut",
        r"ne \w+ pas",
    ),
    Cue.NEXT_STEP: (
        "next steps?",
        "^next",
        "to ?do:",
        "still needs?",
        "remains? to",
        "follow[- ]up",
        "not yet",
        "reste a",
        "prochaine etape",
    ),
    Cue.PUSHBACK: (
        "^(?:no|non|stop|wait)[,.!]",
        "that's (?:wrong|not)",
        "not what i",
        "i said",
        "(?:undo|revert) that",
        "ce n'est pas ca",
    ),
}
_CUES = {
    cue: re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})(?:(?<!\w)|(?!\w))") for cue, phrases in _PHRASES.items()
}
_UNSURE = re.compile(r"\?\s*$|\b(?:maybe|perhaps|might|not sure|what if|should we|if we|peut-etre)\b")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)


def cued_sentences(text: str) -> Iterator[tuple[Cue, str]]:
    """A question or a guess has no cue."""
    for prose in _CODE.split(text):
        for sentence in map(str.strip, sentences(prose)):
            plain = folded(sentence).lstrip("-*# ")
            if not _UNSURE.search(plain) and (cue := next((c for c in Cue if _CUES[c].search(plain)), None)):
                yield cue, sentence


def has_substance(text: str) -> bool:
    """A bare question or a "yes, go on" says nothing that is worth recalling."""
    return any(not s.rstrip().endswith("?") and len(stems(s)) > SUBSTANCE_WORDS_MIN for s in sentences(text))


def without_echoes(text: str, served: list[frozenset[str]]) -> list[str]:
    """The stretches of `text` between sentences that only say again what the agent was served."""
    stretches = [""]
    for sentence in sentences(text):
        own = stems(sentence)
        if any(len(own & known) >= max(2, ECHO_SHARE_MIN * min(len(own), len(known))) for known in served):
            stretches.append("")
        else:
            stretches[-1] += sentence
    return [stretch.strip() for stretch in stretches if stretch.strip()]
