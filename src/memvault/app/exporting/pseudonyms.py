"""Pseudonyms for whatever was computed from purged text, so that an export confirms no guess at it.

An export carries the keys that ids are derived with. Pseudonyms come from a key that stays in the vault.
"""

import json
import re
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from memvault.app.forgetting.bars import bar_id
from memvault.app.forgetting.copies import versions_of
from memvault.app.sessions.fates import expired_events
from memvault.app.vault import OpenVault
from memvault.domain.attestation import Attestation, evidence_digest
from memvault.domain.forgetting import Purge
from memvault.domain.ids import PSEUDONYM_MARK, SHA256_PADDING, IdKind
from memvault.domain.session import SessionEvent
from memvault.domain.source import Source
from memvault.domain.value import Value
from memvault.store.chain import GENESIS_HASH, Header
from memvault.store.transfer import places

PSEUDONYMS_KEPT = 10_000
_SHA256 = re.compile("[0-9a-f]{64}")
_ID = re.compile("([a-z]+)_[0-9a-f]{16}")
_NAMED_AFTER_TEXT = (IdKind.SNAPSHOT, IdKind.EVENT, IdKind.RULING, IdKind.SLOT)
V = TypeVar("V", bound=Value)


class Pseudonyms:
    def __init__(self, vault: OpenVault) -> None:
        self._vault = vault
        self._store = vault.store
        self._key = vault.store.keyring.key_for_purpose("pseudonyms")
        self._is_needed = vault.store.outline.hash_of_last([Purge]) != GENESIS_HASH
        self._expired = lru_cache(PSEUDONYMS_KEPT)(self._expired_in)
        self._text = lru_cache(PSEUDONYMS_KEPT)(self._pseudonym_of)

    def header(self, header: Header, *, is_purged: bool) -> Header:
        """A slot is named after a claim's words, and outlives the claim only as its parent."""
        parent = header.parent or ""
        if is_purged and parent.startswith(IdKind.SLOT):
            parent = self._scrambled(parent)
        return header._replace(subject=self._text(header.subject, ""), parent=self._text(parent, "") or None)

    def body(self, header: Header, body: bytes) -> dict[str, Any]:
        if header.kind == Attestation.entry_kind and self._is_needed:
            attestation = self._attestation(header.subject, Attestation.model_validate_json(body))
            return attestation.model_dump(mode="json", exclude_none=True)
        source = header.subject if header.kind == Source.entry_kind else header.parent
        record: dict[str, Any] = self._within(json.loads(body), source or "")
        if header.kind == Purge.entry_kind:
            record.pop("words", None)
            record |= {name: sorted(record[name]) for name in ("subjects", "bars") if name in record}
        return record

    def record(self, record: V, source: str = "") -> V:
        if not self._is_needed:
            return record
        return record.model_validate_json(json.dumps(self._within(record.model_dump(mode="json"), source)))

    def sha256(self, source: str, sha256: str) -> str:
        return self._text(sha256, source)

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
        if not self._is_needed:
            return value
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
            return (
                SHA256_PADDING + self._scrambled(snapshot).partition("_")[2]
                if is_destroyed(snapshot)
                else name
            )
        if name.startswith(f"{IdKind.BAR}_"):
            return name if name in self._bars_on_places else self._scrambled(name)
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
    def _bars_on_places(self) -> set[str]:
        """Those on where a file lay, or on a session. All others are on text."""
        return {bar_id(self._vault, workspace, place) for workspace, place in places(self._store)}
