"""When the session model's reading of two statements is enough for a link, and when for an end."""

from memvault.domain.exchange import Relation
from memvault.domain.prose import words

NEAREST_COMPARED = 4
COSINE_MIN = 0.28
LIKELY_MIN = 0.4
CERTAIN_MIN = 0.83


def can_be_rivals(earlier: str, later: str) -> bool:
    """Not the same words again, nor two that begin with differently numbered things, as "Invoice 41" does."""
    one, other = words(earlier), words(later)
    are_numbered = all(len(each) > 2 and each[1].isdigit() for each in (one, other))
    return one != other and not (are_numbered and one[0] == other[0] and one[1] != other[1])


def is_likely(relation: Relation) -> bool:
    changes = relation.replaces + relation.amends
    return changes >= LIKELY_MIN and changes > relation.repeats


def is_sure(relation: Relation) -> bool:
    return relation.replaces >= CERTAIN_MIN
