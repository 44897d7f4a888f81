"""The conversation around some rows, as turns. Only what the gate allows is anyone's neighbour."""

import numpy as np

from memvault.projections.search.gate import Allowed
from memvault.projections.search.tables import Column

REACH_ROWS = 24
"""Far enough to get past a long message, or a few turns of another session that ran meanwhile."""


class Turns:
    def __init__(self, allowed: Allowed, around: Column) -> None:
        table, listed = allowed.corpus.rows, allowed.passed.in_order
        places = listed.searchsorted(around)[:, None] + np.arange(-REACH_ROWS, REACH_ROWS + 1)
        near = listed[places.clip(0, len(listed) - 1)]
        rows = np.unique(near[table.session[near] == table.session[around, None]])
        self.rows = rows[np.argsort(table.session[rows], kind="stable")]
        """By session, in the order in which they were said."""
        session, message = table.session[self.rows], table.message[self.rows]
        new_session = np.append(True, session[1:] != session[:-1])
        new_turn = new_session | np.append(True, message[1:] != message[:-1])
        self._turn_starts, self._session_starts = np.flatnonzero(new_turn), np.flatnonzero(new_session)
        self._turn, self._session = np.cumsum(new_turn) - 1, np.cumsum(new_session) - 1
        self._session_of_turn = self._session[self._turn_starts]

    def best_nearby(self, values: Column, *distances: int) -> Column:
        """For each row, the highest value in the turns that many away, within its session; or 0."""
        by_turn = np.maximum.reduceat(values, self._turn_starts)
        best = np.zeros_like(by_turn)
        for distance in distances:
            other = np.arange(len(by_turn)) + distance
            inside = other.clip(0, len(by_turn) - 1)
            exists = (other == inside) & (self._session_of_turn[inside] == self._session_of_turn)
            best = np.maximum(best, by_turn[inside] * exists)
        nearby: Column = best[self._turn]
        return nearby

    def best_in_session(self, values: Column) -> Column:
        best: Column = np.maximum.reduceat(values, self._session_starts)[self._session]
        return best
