"""When the session model's reading of two statements is enough for a link, and when for an end."""

from memvault.domain.exchange import Relation

NEAREST_COMPARED = 4
COSINE_MIN = 0.28
LIKELY_MIN = 0.4
CERTAIN_MIN = 0.8


def is_likely(relation: Relation) -> bool:
    changes = relation.replaces + relation.amends
    return changes >= LIKELY_MIN and changes > relation.repeats


def is_sure(relation: Relation) -> bool:
    return relation.replaces >= CERTAIN_MIN
