"""Other names for what was computed from purged text or a secret, so that an export confirms no guess.

An export carries the keys that ids are derived with. Pseudonyms come from a key that stays in the vault.
"""

import json
import re
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from memvault.core.forgetting.copies import versions_of
from memvault.core.memory.dialogue.sessions import expired_events
from memvault.core.sources.masked_snapshots import MaskedSnapshot, masked_snapshot
from memvault.core.sources.tombstones import tombstone_id
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import Attestation, evidence_digest
from memvault.domain.entry import PSEUDONYM_MARK, SHA256_PADDING, IdKind
from memvault.domain.forgetting import Purge, Tombstone
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot, Source
from memvault.domain.value import Value
from memvault.features.export.api import ContentRequest, PlaceTombstone
from memvault.store.chain import Header
from memvault.store.rows import places

PSEUDONYMS_KEPT = 10_000
MASKED_KEPT = 8
_SHA256 = re.compile("[0-9a-f]{64}")
_ID = re.compile("([a-z]+)_[0-9a-f]{16}")
_NAMED_AFTER_TEXT = (IdKind.SNAPSHOT, IdKind.EVENT, IdKind.RULING, IdKind.SLOT, IdKind.PLACE)
V = TypeVar("V", bound=Value)


def tombstones_of_forgotten_places(vault: OpenVault) -> tuple[PlaceTombstone, ...]:
    """Those that have a parent came with a load."""
    forgotten = {tombstone_id(vault, *each) for each in _forgotten_places(vault)}
    latest = {entry.subject: entry for entry in vault.ledger.everywhere(Tombstone)}
    return tuple(
        PlaceTombstone(workspace=entry.workspace or "", id=name)
        for name, entry in sorted(latest.items())
        if (name in forgotten or entry.parent) and not entry.record.lifted
    )


def _forgotten_places(vault: OpenVault) -> set[tuple[str, str]]:
    gone = places(vault.store, purged=True) - places(vault.store, purged=False)
    return {(workspace, place) for workspace, place in gone if place.startswith(IdKind.PLACE)}


class Pseudonyms:
    """Rewrites the ids and hashes in what one request exports."""

    def __init__(self, vault: OpenVault, request: ContentRequest) -> None:
        self._request = request
        self._vault = vault
        self._store = vault.store
        self._key = vault.store.keyring.key_for_purpose("pseudonyms")
        self.masked = lru_cache(MASKED_KEPT)(self._masked)
        self._expired = lru_cache(PSEUDONYMS_KEPT)(self._expired_in)
        self._text = lru_cache(PSEUDONYMS_KEPT)(self._pseudonym_of)

    def header(self, header: Header, *, is_absent: bool) -> Header:
        """A slot is named after a claim's words, and a restriction after a passage's. Both outlive them."""
        subject, parent = (
            self._scrambled(name)
            if is_absent and name.startswith((IdKind.SLOT, IdKind.PLACE))
            else self._text(name, "")
            for name in (header.subject, header.parent or "")
        )
        return header._replace(subject=subject, parent=parent or None)

    def body(self, header: Header, body: bytes) -> dict[str, Any]:
        if header.kind == Attestation.entry_kind:
            attestation = self._attestation(header.subject, Attestation.model_validate_json(body))
            return attestation.model_dump(mode="json", exclude_none=True)
        source = header.subject if header.kind == Source.entry_kind else header.parent
        stored = json.loads(body)
        record: dict[str, Any] = self._within(stored, source or "")
        if header.kind == Snapshot.entry_kind and (masked := self.masked(header.subject)):
            record |= {"size_bytes": len(masked.content), "format": masked.format}
        if header.kind in (Source.entry_kind, SessionEvent.entry_kind):
            record |= self._measures(stored, source or "")
        if header.kind == Purge.entry_kind:
            record.pop("words", None)
            record |= {name: sorted(record[name]) for name in ("subjects", "bars") if name in record}
        return record

    def record(self, record: V, source: str = "") -> V:
        return record.model_validate_json(json.dumps(self._within(record.model_dump(mode="json"), source)))

    def sha256(self, source: str, sha256: str) -> str:
        return self._text(sha256, source)

    def _masked(self, snapshot_id: str) -> MaskedSnapshot | None:
        request = self._request
        return None if request.with_secrets else masked_snapshot(self._vault, snapshot_id, request.entries)

    def _measures(self, record: dict[str, Any], source: str) -> dict[str, Any]:
        """Of a source or an event: those that change if its snapshot is masked."""
        if not (masked := self.masked(self._store.snapshots.id_of(source, record["snapshot"]))):
            return {}
        if file := record.get("file"):
            return {"file": self._within(file, source) | {"size_bytes": len(masked.content)}}
        return {edge: masked.moved(record[edge]) for edge in ("start", "end") if edge in record}

    def _attestation(self, memory_id: str, attestation: Attestation) -> Attestation:
        """Its digest of the evidence covers a snapshot's SHA-256, so it is made and signed again."""
        digests = {
            evidence_digest(each): evidence_digest(self.record(each))
            for each in versions_of(self._vault, memory_id)
        }
        own = attestation.evidence_sha256
        if all(before == after for before, after in digests.items()) or digests.get(own) == own:
            return attestation
        renewed = attestation.but(evidence_sha256=digests.get(own) or self._key.fingerprint(own).hex())
        return renewed.but(signature=self._store.signer.sign(renewed.signed_bytes()))

    def _within(self, value: Any, source: str) -> Any:
        """`source` is the one whose snapshots a SHA-256 in it would name."""
        if isinstance(value, dict):
            source = own if isinstance(own := value.get("source"), str) else source
            return {self._within(key, source): self._within(each, source) for key, each in value.items()}
        if isinstance(value, list):
            return [self._within(each, source) for each in value]
        is_name = isinstance(value, str) and (_ID.fullmatch(value) or _SHA256.fullmatch(value))
        return self._text(value, source) if is_name else value

    def _pseudonym_of(self, name: str, source: str) -> str:
        is_destroyed = self._store.keyring.was_destroyed
        if _SHA256.fullmatch(name):
            snapshot = self._store.snapshots.id_of(source, name)
            if is_destroyed(snapshot):
                return SHA256_PADDING + self._scrambled(snapshot).partition("_")[2]
            return masked.sha256 if (masked := self.masked(snapshot)) else name
        if name.startswith(f"{IdKind.BAR}_"):
            return name if name in self._harmless_tombstones else self._scrambled(name)
        if name.startswith(f"{IdKind.SNAPSHOT}_") and (masked := self.masked(name)):
            (source,) = self._vault.ledger.parents_of(Snapshot, name)
            return self._store.snapshots.id_of(source, masked.sha256)
        is_telltale = name.partition("_")[0] in _NAMED_AFTER_TEXT and is_destroyed(name)
        return self._scrambled(name) if is_telltale and not self._has_only_expired(name) else name

    def _has_only_expired(self, event_id: str) -> bool:
        """An import of history may bring such an event back, and must know it."""
        return any(
            event_id in self._expired(each) for each in self._vault.ledger.parents_of(SessionEvent, event_id)
        )

    def _expired_in(self, session_id: str) -> set[str]:
        session = self._vault.ledger.latest(Source, session_id)
        return expired_events(self._vault, session.workspace or "", session_id) if session else set()

    def _scrambled(self, name: str) -> str:
        """One that came with a loaded export stays as it is."""
        kind, _, digits = name.partition("_")
        if digits.startswith(PSEUDONYM_MARK):
            return name
        return f"{kind}_{(PSEUDONYM_MARK + self._key.fingerprint(name).hex())[: len(digits)]}"

    @cached_property
    def _harmless_tombstones(self) -> set[str]:
        """Those on a session, or on the place of a file that the export names anyway."""
        known = places(self._store, purged=False) | places(self._store, purged=True)
        return {tombstone_id(self._vault, *each) for each in known - _forgotten_places(self._vault)}
