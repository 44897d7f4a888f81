"""Imported passages that seem to update earlier ones. Unread by a model, the later only ranks higher."""

from collections.abc import Iterator

import numpy as np

from memvault.projections.search.gate import Allowed
from memvault.projections.search.question import Question
from memvault.projections.search.signals import NO_VECTOR, KeywordMatch, first_vectors, match_meaning
from memvault.projections.search.tables import Column, Trait

ANNOUNCED_COSINE_MIN = 0.5
RESTATED_COSINE_MIN = 0.85
REVISED_SCORE_GAP = 0.35
LEADERS = 3
PROPOSALS_MAX = 200


def find_updates(
    allowed: Allowed, question: Question, rows: Column, score: Column, keywords: KeywordMatch
) -> dict[int, int]:
    """`rows` are best first. For each of the first few that has one, the index of what seems to update it."""
    table, vectors, updates = allowed.corpus.rows, first_vectors(allowed, rows), {}
    announces = table.have(Trait.ANNOUNCES_CHANGE, rows)
    for index, old in enumerate(rows[:LEADERS]):
        cosine = vectors @ vectors[index]
        as_apt = announces | (keywords.coverage[rows] >= keywords.coverage[old])
        updating = _may_update(allowed, old, rows, cosine) & as_apt
        if question.asks_for_present_value and index == 0:
            updating |= _gives_new_figure(allowed, old, rows, cosine) & (
                score >= score[0] - REVISED_SCORE_GAP
            )
        updating &= keywords.literals[rows] >= keywords.literals[old]
        if updating.any():
            updates[index] = int(np.argmax(updating))
    return updates


def announced_updates(allowed: Allowed) -> Iterator[tuple[int, int, float]]:
    """For the newest passages that announce a change: the nearest earlier one, itself, their cosine."""
    everything = allowed.passed.in_order
    announcing = everything[allowed.corpus.rows.have(Trait.ANNOUNCES_CHANGE, everything)][-PROPOSALS_MAX:]
    for new, vector in zip(announcing.tolist(), first_vectors(allowed, announcing), strict=True):
        if not vector.any():
            continue
        query = np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes()
        cosine = match_meaning(allowed, query)[everything]
        cosine[~_may_update(allowed, everything, new, cosine)] = NO_VECTOR
        if cosine.max() != NO_VECTOR:
            yield int(everything[cosine.argmax()]), new, float(cosine.max())


def _may_update(allowed: Allowed, old: int | Column, new: int | Column, cosine: Column) -> Column:
    rows, versions = allowed.corpus.rows, allowed.corpus.memories
    old_version, new_version = allowed.version[old], allowed.version[new]
    old_time, new_time = versions.said_at[old_version], versions.said_at[new_version]
    # Within one undated document, nothing is later than anything else.
    elsewhere = (new_time == old_time) & (versions.source[old_version] != versions.source[new_version])
    in_order = (new_time > old_time) | (elsewhere & ~rows.have(Trait.ANNOUNCES_CHANGE, old))
    announced = rows.have(Trait.ANNOUNCES_CHANGE, new) & in_order & (cosine >= ANNOUNCED_COSINE_MIN)
    restated = (new_time > old_time) & (cosine >= RESTATED_COSINE_MIN)
    comparable = (
        ~rows.have(Trait.CLAIM, old) & ~rows.have(Trait.CLAIM, new) & (rows.speaker[old] == rows.speaker[new])
    )
    possible: Column = comparable & (announced | restated)
    return possible


def _gives_new_figure(allowed: Allowed, old: int, new: Column, cosine: Column) -> Column:
    """The same speaker comes back to the matter, with a figure again. Few announce such a change."""
    rows, said_at = allowed.corpus.rows, allowed.corpus.memories.said_at
    spoken_figure = rows.have(Trait.HOLDS_FIGURE, np.append(new, old)) & (
        rows.session[np.append(new, old)] != 0
    )
    is_later = said_at[allowed.version[new]] > said_at[allowed.version[old]]
    same_matter = (rows.speaker[new] == rows.speaker[old]) & (cosine >= ANNOUNCED_COSINE_MIN)
    revises: Column = spoken_figure[:-1] & spoken_figure[-1] & is_later & same_matter
    return revises
