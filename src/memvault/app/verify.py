"""Checking the chain, every snapshot and every citation, and naming what is damaged."""

from collections import defaultdict
from collections.abc import Iterator

from memvault.app.dispatch import handles
from memvault.app.vault import OpenVault
from memvault.app.views import cited_snapshot
from memvault.app.workspaces import workspace_names
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.errors import Damaged
from memvault.domain.memory import Memory
from memvault.domain.reading import Locator, Reading
from memvault.domain.source import Snapshot, Source
from memvault.protocol.base import Request
from memvault.protocol.upkeep import VERIFY, Damage, VerifyReply

Cited = tuple[str, Locator, str]
"""A memory's id, a place, and the quote that should be there."""


@handles(VERIFY)
def verify(vault: OpenVault, caller: Caller, request: Request) -> VerifyReply:
    audit = _Audit(vault, vault.ledger.head().position)
    damage = [Damage(what=what, problem=problem) for what, problem in audit.problems()]
    return VerifyReply(
        ok=not damage,
        entries=audit.position,
        snapshots=audit.snapshots,
        citations=audit.citations,
        damage=tuple(damage),
    )


class _Audit:
    """Looks at one ledger position, so that writes can go on meanwhile."""

    def __init__(self, vault: OpenVault, position: int) -> None:
        self._vault = vault
        self.position = position
        self.snapshots = 0
        self.citations = 0

    def problems(self) -> Iterator[tuple[str, str]]:
        yield from self._vault.store.ledger_problems(self.position)
        try:
            for workspace in workspace_names(self._vault):
                for source in self._vault.ledger.current(Source, workspace, self.position):
                    yield from self._source_problems(source)
        except Damaged:
            yield "the list of sources", "it runs through a damaged entry, so not every snapshot was checked"

    def _source_problems(self, source: Entry[Source]) -> Iterator[tuple[str, str]]:
        name = f"{source.record.label} ({source.subject})"
        try:
            cited = self._citations_by_snapshot(source)
            stored = [
                e.record.sha256 for e in self._vault.ledger.children(Snapshot, source.subject, self.position)
            ]
        except Damaged as damage:
            yield name, f"its citations could not be checked. {damage}"
            return
        for sha256 in dict.fromkeys((*stored, source.record.snapshot, *cited)):
            self.snapshots += 1
            self.citations += len(cited[sha256])
            try:
                self._vault.store.snapshots.original(source.subject, sha256)
                reading = self._vault.store.snapshots.reading(source.subject, sha256)
            except Damaged as damage:
                yield name, str(damage)
                continue
            for memory, locator in _untrue(reading, cited[sha256]):
                yield f"memory {memory}", f"its quote is not at {locator} of {name}, snapshot {sha256[:12]}"

    def _citations_by_snapshot(self, source: Entry[Source]) -> defaultdict[str, set[Cited]]:
        cited: defaultdict[str, set[Cited]] = defaultdict(set)
        for latest in self._vault.ledger.children(Memory, source.subject, self.position):
            versions = (
                self._vault.ledger.history(Memory, latest.subject, self.position)
                if latest.replaces
                else [latest]
            )
            for version in versions:
                memory = version.record
                for evidence in memory.evidence:
                    quotes = {(latest.subject, evidence.locator, quote) for quote in memory.quotes(evidence)}
                    cited[evidence.snapshot] |= quotes
                    if version.position == latest.position:
                        cited[cited_snapshot(memory, evidence, source.record)] |= quotes
        return cited


def _untrue(reading: Reading, cited: set[Cited]) -> Iterator[tuple[str, Locator]]:
    texts = defaultdict(list)
    for passage in reading.passages:
        texts[passage.locator].append(reading.text[passage.start : passage.end])
    for memory, locator, quote in cited:
        if not any(quote in text for text in texts[locator]):
            yield memory, locator
