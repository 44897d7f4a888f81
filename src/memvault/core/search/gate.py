"""The one gate: which memories a caller may be served. Nothing is ranked or counted before it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

import numpy as np

from memvault.core.search.corpus import Corpus
from memvault.core.search.segment import Column, Rows
from memvault.domain.classification import Domain
from memvault.domain.clock import NEVER, to_micros
from memvault.domain.contract import Contract
from memvault.domain.entry import IdKind, id_from_number, id_number
from memvault.domain.source import Source
from memvault.text.terms import query_terms


class Passed:
    """The rows that passed, and their statistics. Questions share one while nothing changes."""

    def __init__(self, rows: Rows, mask: Column, version: Column) -> None:
        self._rows = rows
        self.mask = mask
        self.version = version

    @cached_property
    def in_order(self) -> Column:
        return np.flatnonzero(self.mask)

    @cached_property
    def average_words(self) -> float:
        return max(1.0, int(self._rows.words.sum(where=self.mask, dtype=np.int64)) / len(self.in_order))

    @cached_property
    def speaker_names(self) -> frozenset[int]:
        return frozenset(np.unique(self._rows.speaker_name[self.mask & (self._rows.session != 0)]).tolist())


@dataclass(frozen=True)
class Allowed:
    """The rows of a corpus that one caller may be served, at one ledger position and time."""

    corpus: Corpus
    position: int
    passed: Passed

    @property
    def mask(self) -> Column:
        """For each index row, whether it passed."""
        return self.passed.mask

    @property
    def version(self) -> Column:
        """For each row that passed, the version of its memory that did."""
        return self.passed.version

    @property
    def count(self) -> int:
        return len(self.passed.in_order)

    def holds(self, entry_position: int) -> bool:
        version = _version_at(self.corpus, entry_position)
        row = None if version is None else self.corpus.memory_row[version]
        return row is not None and bool(self.mask[row] and self.version[row] == version)

    def entry_position(self, row: int) -> int:
        return int(self.corpus.memories.position[self.version[row]])

    def memory_id(self, row: int) -> str:
        return id_from_number(IdKind.MEMORY, int(self.corpus.memories.memory[self.version[row]]))

    def row_of(self, entry_position: int) -> int:
        """Of a version that it `holds`."""
        return int(self.corpus.memory_row[self.corpus.memories.position.searchsorted(entry_position)])

    def without(self, entry_positions: Collection[int]) -> "Allowed":
        return self._within(~self.only(entry_positions).mask) if entry_positions and self.count else self

    def only(self, entry_positions: Collection[int]) -> "Allowed":
        return self._within(np.isin(self.corpus.memories.position[self.version], list(entry_positions)))

    def _within(self, mask: Column) -> "Allowed":
        return replace(self, passed=Passed(self.corpus.rows, self.mask & mask, self.version))


class Gate:
    """Judges a corpus by one contract: its domains and sensitivity, and what was revoked or replaced."""

    def __init__(self, corpus: Corpus, contract: Contract, now: datetime | None = None) -> None:
        """Without `now`, a withheld successor counts as having taken over already."""
        self.corpus = corpus
        self.contract = contract
        moment = to_micros(now)
        self._key = (
            contract.is_owner,
            contract.domains,
            contract.max_sensitivity,
            corpus.interval_of(moment),
        )
        self._in_use, self._permitted, self._ends_unseen = corpus.remembered(
            self._key, lambda: self._judge(moment)
        )

    @property
    def permits_anything(self) -> bool:
        return bool(self._permitted.any())

    def permits(self, entry_position: int) -> bool:
        """Whether the caller may see this version of a memory at all, as in its history."""
        version = _version_at(self.corpus, entry_position)
        return version is not None and bool(self._permitted[version])

    def permits_each(self, entry_positions: Column) -> Column:
        positions = self.corpus.memories.position
        if not len(positions):
            return np.zeros(len(entry_positions), bool)
        versions = positions.searchsorted(entry_positions).clip(max=len(positions) - 1)
        permitted: Column = self._permitted[versions] & (positions[versions] == entry_positions)
        return permitted

    def hides_end_of(self, entry_position: int) -> bool:
        """Whether a withheld memory is going to supersede this version."""
        return _version_at(self.corpus, entry_position) in self._ends_unseen

    def allow(self, position: int, as_of: datetime | None, *, with_replaced: bool = False) -> Allowed:
        """What the ledger held at `position` to be true at `as_of`; with `None`, at any time or never.

        `with_replaced` adds what a successor had ended by then, so that a question can find its way to that.
        """
        corpus = self.corpus
        with_replaced = with_replaced and corpus.has_successors
        interval = as_of and corpus.interval_of(to_micros(as_of))
        key = (self._key, min(position, corpus.last_revised), interval, with_replaced)
        return Allowed(
            corpus, position, corpus.remembered(key, lambda: self._pass(position, as_of, with_replaced))
        )

    def _pass(self, position: int, as_of: datetime | None, with_replaced: bool) -> Passed:
        corpus, memories, sources = self.corpus, self.corpus.memories, self.corpus.sources
        passing = (
            self._permitted
            & self._in_use
            & (memories.position <= position)
            & (position < corpus.memory_until)
        )
        if as_of is not None:
            moment = to_micros(as_of)
            in_force = (sources.position <= position) & (position < corpus.source_until)
            not_ended = moment < memories.valid_to
            not_ended[self._ends_unseen] = moment < memories.own_end[self._ends_unseen]
            if with_replaced:
                not_ended |= memories.successor != 0
            passing &= (memories.valid_from <= moment) & not_ended
            passing &= self._of_all_sources(in_force & (moment < sources.missing_since))
        passed = np.flatnonzero(passing)
        version = np.full(len(corpus.rows), -1)
        version[corpus.memory_row[passed]] = passed
        return Passed(corpus.rows, version >= 0, version)

    def _judge(self, now: int) -> tuple[Column, Column, list[int]]:
        """Both masks go by today's versions, so that asking about the past reopens nothing."""
        corpus, contract = self.corpus, self.contract
        sources, memories = corpus.sources, corpus.memories
        usable = corpus.source_until == NEVER
        in_use = self._of_all_sources(usable & ~sources.revoked)
        if memories.revoked.any():
            revoked = memories.memory[memories.revoked & (corpus.memory_until == NEVER)]
            in_use &= ~np.isin(memories.memory, revoked)
        in_domain = np.array([domain in contract.domains for domain in Domain])[sources.domain]
        low_enough = sources.sensitivity <= contract.max_sensitivity.rank
        permitted = self._of_all_sources(usable & in_domain & low_enough)
        if not contract.is_owner:  # What was revoked is kept as proof for the owner alone.
            permitted &= in_use
        return in_use, permitted, self._withhold_the_outdated(permitted, now)

    def _withhold_the_outdated(self, permitted: Column, now: int) -> list[int]:
        """Withhold what a withheld memory replaced, and return the versions that one has yet to replace.

        Shown as ended, they would date the secret. Shown as current, they would be untrue.
        """
        memories = self.corpus.memories
        if permitted.all() or not memories.successor.any():
            return []
        succeeded = np.flatnonzero(memories.successor)
        linked = np.union1d(memories.memory[succeeded], memories.successor[succeeded])
        versions = np.flatnonzero(np.isin(memories.memory, linked))
        memory, successor = memories.memory[versions], memories.successor[versions]
        is_latest = self.corpus.memory_until[versions] == NEVER
        is_over = (memories.valid_to[versions] <= now) | (memories.valid_from[versions] == NEVER)
        while True:  # What is withheld here may have replaced another in its turn.
            shown = permitted[versions]
            replaced = shown & np.isin(successor, memory[is_latest & ~shown])
            outdated = replaced & is_over
            if not outdated.any():
                return list(map(int, versions[replaced]))
            permitted[versions[outdated | np.isin(memory, memory[outdated & is_latest])]] = False

    def _of_all_sources(self, source_versions: Column) -> Column:
        corpus, further = self.corpus, self.corpus.further_sources
        chosen = self._of_sources(source_versions)
        lacking = further.position[~np.isin(further.source, corpus.sources.source[source_versions])]
        chosen[corpus.memories.position.searchsorted(lacking)] = False
        return chosen

    def _of_sources(self, source_versions: Column) -> Column:
        """For each version of a memory, whether its source has one of these versions."""
        chosen = np.zeros(len(self.corpus.sources), bool)
        chosen[self.corpus.source_number[source_versions]] = True
        return chosen[self.corpus.memory_source]


def _version_at(corpus: Corpus, entry_position: int) -> int | None:
    positions = corpus.memories.position
    version = int(positions.searchsorted(entry_position))
    return version if version < len(positions) and positions[version] == entry_position else None


def permits_source(contract: Contract, source: Source) -> bool:
    """For a session's events, which are in no index."""
    in_scope = source.domain in contract.domains and source.sensitivity.rank <= contract.max_sensitivity.rank
    return in_scope and (contract.is_owner or not source.revoked)


def newest_first(allowed: Allowed, *, unserved: bool, words: str | None, source_id: str | None) -> Column:
    """The ledger positions of what is allowed; or, for the owner alone, of all that is not."""
    corpus = allowed.corpus
    memories = corpus.memories
    chosen = np.zeros(len(memories), bool)
    chosen[allowed.version[allowed.mask]] = True
    if unserved:
        chosen = ~chosen & (memories.position <= allowed.position) & (allowed.position < corpus.memory_until)
    if source_id:
        chosen &= memories.source == np.uint64(id_number(source_id))
    if words and chosen.any():
        chosen &= _holding_all(corpus, words)[corpus.memory_row]
    positions: Column = memories.position[chosen][::-1]
    return positions


def _holding_all(corpus: Corpus, words: str) -> Column:
    terms, held = query_terms(words).words, np.zeros(len(corpus.rows), np.int32)
    for term in terms:
        held[corpus.rows_holding(term)[0]] += 1
    holding: Column = held == (len(terms) or NEVER)
    return holding
