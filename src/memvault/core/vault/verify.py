"""Checking the chain, every snapshot and every citation, and saying what is damaged."""

from collections import defaultdict
from collections.abc import Iterator

from memvault.core.vault.api import VERIFY, Damage, VerifyReply
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import Attestation, Claim, cited_snapshot, claim_digest
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, R, Record
from memvault.domain.forgetting import section_withheld
from memvault.domain.memory import Evidence, Memory
from memvault.domain.operation import Request
from memvault.domain.reading import Locator, Reading
from memvault.domain.recovery import WAY_OUT, record_name
from memvault.domain.source import Snapshot, Source
from memvault.errors import Damaged
from memvault.store.keyring import is_signed_by

Cited = tuple[str, Locator, str]
"""A memory's id, a place, and the quote that should be there."""
CitedBySnapshot = defaultdict[str, set[Cited]]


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


def absent_records(vault: OpenVault) -> tuple[str, ...]:
    """Those whose lack fails `verify`, by name."""
    audit = _Audit(vault, vault.ledger.head().position)
    return tuple(sorted(audit.absent)) if list(audit.problems()) else ()


class _Audit:
    """Looks at one ledger position, so that writes can go on meanwhile."""

    def __init__(self, vault: OpenVault, position: int) -> None:
        self._vault = vault
        self.position = position
        self.snapshots = 0
        self.citations = 0
        self.absent: set[str] = set()
        """The snapshots and attestations that are called for, and of which the ledger has no entry."""

    def problems(self) -> Iterator[tuple[str, str]]:
        yield from self._vault.store.ledger_problems()
        try:
            for workspace in workspace_names(self._vault):
                cited_by_claims: defaultdict[str, CitedBySnapshot] = defaultdict(lambda: defaultdict(set))
                for claim in self._vault.ledger.current(Claim, workspace, self.position):
                    yield from self._attestation_problems(claim)
                    for version in self._versions(claim):
                        for evidence in version.evidence:
                            cited_by_claims[evidence.source][evidence.snapshot] |= _quotes(
                                claim.subject, version, evidence
                            )
                for source in self._vault.ledger.current(Source, workspace, self.position):
                    yield from self._source_problems(
                        source, cited_by_claims.pop(source.subject, defaultdict(set))
                    )
        except Damaged:
            yield "the list of sources and claims", "it runs through a damaged entry, so not all were checked"

    def _attestation_problems(self, claim: Entry[Claim]) -> Iterator[tuple[str, str]]:
        if self._is_lacking(Attestation, claim.subject):
            return
        public_key = self._vault.store.signer.public_key
        attestations = [
            e.record for e in self._vault.ledger.history(Attestation, claim.subject, self.position)
        ]
        if not all(is_signed_by(public_key, each.signed_bytes(), each.signature) for each in attestations):
            yield f"claim {claim.subject}", "an attestation's signature is not the vault's"
        if not any(each.claim_sha256 == claim_digest(claim.record) for each in attestations):
            self.absent.add(record_name(claim.subject, Attestation.entry_kind))
            yield f"claim {claim.subject}", "no attestation covers it as it stands"

    def _source_problems(self, source: Entry[Source], cited: CitedBySnapshot) -> Iterator[tuple[str, str]]:
        name = f"{source.record.label} ({source.subject})"
        readers: defaultdict[str, set[str]] = defaultdict(set)
        try:
            self._add_passages(source, cited)
            for latest in self._vault.ledger.children(Snapshot, source.subject, self.position):
                readers[latest.record.sha256] |= {version.reader for version in self._versions(latest)}
        except Damaged as damage:
            yield name, f"its citations could not be checked. {damage}"
            return
        snapshots = self._vault.store.snapshots
        for sha256 in dict.fromkeys((*readers, source.record.snapshot, *cited)):
            if snapshots.was_purged(source.subject, sha256):
                continue
            snapshot = snapshots.id_of(source.subject, sha256)
            if sha256 not in readers and self._is_lacking(Snapshot, snapshot):
                continue
            if sha256 not in readers:
                self.absent.add(record_name(snapshot, Snapshot.entry_kind))
            self.snapshots += 1
            self.citations += len(cited[sha256])
            try:
                snapshots.original(source.subject, sha256)
                readings = [snapshots.reading(source.subject, sha256, reader) for reader in readers[sha256]]
            except Damaged as damage:
                yield name, f"{damage} Or, with the file at hand, `memvault import --reread`."
                continue
            for memory, locator in _untrue(readings, cited[sha256]):
                yield f"memory {memory}", f"its quote is not at {locator} of {name}, snapshot {sha256[:12]}"

    def _is_lacking(self, kind: type[Record], subject: str) -> bool:
        """Its damaged entry has been named already, or was given up."""
        return self._vault.store.damage.findings().lacks(subject, kind.entry_kind)

    def _add_passages(self, source: Entry[Source], cited: CitedBySnapshot) -> None:
        for latest in self._vault.ledger.children(Memory, source.subject, self.position):
            for version in self._versions(latest):
                cited[version.evidence[0].snapshot] |= _quotes(latest.subject, version, version.evidence[0])
            passage, evidence = latest.record, latest.record.evidence[0]
            cited[cited_snapshot(passage, evidence, source.record)] |= _quotes(
                latest.subject, passage, evidence
            )

    def _versions(self, latest: Entry[R]) -> list[R]:
        if latest.replaces is None:
            return [latest.record]
        return [
            e.record for e in self._vault.ledger.history(type(latest.record), latest.subject, self.position)
        ]


def _quotes(memory_id: str, memory: Memory, evidence: Evidence) -> set[Cited]:
    return {(memory_id, evidence.locator, quote) for quote in memory.quotes(evidence)}


def _untrue(readings: list[Reading], cited: set[Cited]) -> Iterator[tuple[str, Locator]]:
    texts = defaultdict(list)
    for reading in readings:
        for passage in reading.passages:
            text = reading.text[passage.start : passage.end]
            texts[passage.locator].append(text)
            if passage.locator.section:  # A derived claim cites its inputs as they were shown.
                texts[section_withheld(passage.locator)].append(text)
    for memory, locator, quote in cited:
        if not any(quote in text for text in texts[locator]):
            yield memory, locator


def look_for_damage(vault: OpenVault) -> None:
    """Reads every entry and every snapshot file. What it finds is noted."""
    vault.store.damage.survey()
    for entry in vault.ledger.everywhere(Snapshot):
        vault.store.snapshots.is_sound(entry.subject, entry.record.reader)


def damage_warning(vault: OpenVault) -> str | None:
    """Of what has been met so far. It holds no content."""
    store, findings = vault.store, vault.store.damage.findings()
    counts = {
        "ledger entries": len(findings.entries),
        "keys": len(findings.keys),
        "snapshot files": len(store.snapshots.damaged_files()),
        "jobs": store.jobs.count_damaged(),
    }
    if not any(counts.values()):
        return None
    listed = ", ".join(f"{what}: {count:,}" for what, count in counts.items() if count)
    cost = " What they may have changed is withheld." if findings.withheld else ""
    return f"The vault is damaged ({listed}).{cost} {WAY_OUT}"
