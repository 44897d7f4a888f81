"""What a sentence of a session seems to do, by its wording. English and French."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum

from memvault.domain.prose import folded, sentences, stems

SUBSTANCE_WORDS_MIN = 2
ECHO_SHARE_MIN = 0.6
LEAD_IN_WORDS_MAX = 4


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
        "only works (?:if|when)",
        "(?:breaks|fails) unless",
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
        "i (?:prefer|dislike|hate)",
        r"i (?:always|never)(?! (?:\w+[^e]ed|said|told|meant|saw|got|did|knew|thought)\b)",
        "i'd rather",
        "^(?:please )?(?:always|never)(?! mind)",
        "from now on",
        "je prefere",
    ),
    Cue.DECISION: (
        "(?:we|i)(?:'ve| have)? (?:decided|agreed|chose|chosen|settled on)",
        "decision(?: is|:)",
        "(?:let's|we'll|we will|we're going to) (?:use|go with|keep(?! \\w+ing\\b)|switch|store)",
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
_RULING = re.compile(r"(?:use|avoid|prefer|always|never|utilise)\b")
_FIGURE = re.compile(r"\b\d+\b")
_DENIAL = re.compile(r"\b(?:not|no longer|never|pas)\b|n't\b")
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
    return any(
        not sentence.rstrip().endswith("?")
        and len(stems(sentence)) >= SUBSTANCE_WORDS_MIN + (not _RULING.match(folded(sentence).strip()))
        for sentence in sentences(text)
    )


def without_echoes(text: str, served: Sequence[str]) -> list[str]:
    """The stretches of `text` between sentences that only say again one that the agent was served."""
    known = [(stems(sentence), _particulars(sentence)) for sentence in served]
    stretches = [""]
    for sentence in sentences(text):
        own, particulars = stems(sentence), _particulars(sentence)
        if any(_repeats(own, theirs) and particulars <= given for theirs, given in known):
            stretches.append("")
        else:
            stretches[-1] += sentence
    return [stretch.strip() for stretch in stretches if stretch.strip()]


def _repeats(own: frozenset[str], known: frozenset[str]) -> bool:
    """A few words may lead in, as "according to memory" does; more than that is news."""
    shared = len(own & known)
    return shared >= max(2, ECHO_SHARE_MIN * min(len(own), len(known))) and (
        len(own) - shared <= max(LEAD_IN_WORDS_MAX, shared)
    )


def _particulars(sentence: str) -> frozenset[str]:
    """A figure or a denial that the served sentence lacks makes it another statement."""
    plain = folded(sentence)
    return frozenset(_FIGURE.findall(plain)) | ({"not"} if _DENIAL.search(plain) else frozenset())
