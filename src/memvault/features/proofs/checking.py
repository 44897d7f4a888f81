"""Checking a proof bundle. It needs no vault, no server and no model."""

import hashlib
import json
from typing import Any

from pydantic import ValidationError

from memvault.domain.admission import Outcome
from memvault.domain.claim import Attestation, Claim, claim_digest
from memvault.domain.entry import R
from memvault.domain.fields import describe_problems
from memvault.domain.memory import Memory
from memvault.domain.reading import Format
from memvault.domain.source import Snapshot
from memvault.domain.statements import is_included
from memvault.errors import Damaged, InvalidInput, NewerFormat, Unreadable
from memvault.features.proofs.api import (
    CheckedProof,
    DisclosedEntry,
    Proof,
    ProvenMemory,
    ProvenSnapshot,
    signed_bytes,
)
from memvault.store.chain import Header, link
from memvault.store.keyring import is_signed_by
from memvault.store.sealing import BrokenSeal, Key
from memvault.text.decoding import decode

_ADMITTING = (Outcome.AUTO_ACTIVATE, Outcome.ACTIVATE_TTL)


def check_proof(bundle: bytes | str, public_key: str) -> CheckedProof:
    """Raises `Damaged`, naming the first thing that does not hold."""
    document, proof = _parsed(bundle)
    signer = proof.checkpoint.public_key
    _require(signer == public_key.strip().lower(), f"it was signed with another key, {signer}")
    _require(is_signed_by(signer, signed_bytes(document), proof.signature), "it was changed after signing")
    _require(
        is_signed_by(signer, proof.checkpoint.signed_bytes(), proof.checkpoint.signature),
        "its checkpoint's signature is wrong",
    )
    cited = {cite for sentence in proof.sentences for cite in sentence.cites}
    _require(all(sentence.cites for sentence in proof.sentences), "a sentence cites nothing")
    _require(cited <= {memory.id for memory in proof.memories}, "a sentence cites a memory that it lacks")
    for memory in proof.memories:
        _check_memory(proof, memory)
    texts = {(each.source_id, each.sha256): _text_of(proof, each) for each in proof.snapshots}
    citations = [citation for memory in proof.memories for citation in memory.citations]
    found, notices = 0, {}
    for citation in citations:
        place = citation.source_id, citation.snapshot
        _require(place in texts, f"it does not account for the snapshot of {citation.source}")
        if (text := texts[place]) is None:
            reason = next(each.left_out for each in proof.snapshots if (each.source_id, each.sha256) == place)
            notices[place] = f"{citation.source} is not in the bundle: {reason}."
        else:
            _require(citation.quote in text, f"a quote is not in {citation.source}")
            found += 1
    return CheckedProof(
        **{name: getattr(proof, name) for name in ("question", "known_at", "state", "sentences")},
        public_key=signer,
        quotes_in_ledger=len(citations),
        quotes_in_snapshots=found,
        attestations=sum(len(memory.attestations) for memory in proof.memories),
        notices=tuple(notices.values()),
    )


def _parsed(bundle: bytes | str) -> tuple[dict[str, Any], Proof]:
    try:
        document = json.loads(bundle, object_pairs_hook=_unambiguous)  # `json` also takes UTF-16 and a BOM.
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"This is not a bundle from `memvault prove`: {error}.") from None
    named = document.get("format") if isinstance(document, dict) else None
    if not str(named).startswith("memvault proof "):
        raise InvalidInput("This is not a bundle from `memvault prove`: it names no proof format.")
    if named != "memvault proof 1":
        raise NewerFormat("This bundle has a later format. Upgrade memvault to check it.")
    try:
        return document, Proof.model_validate_json(json.dumps(document))
    except ValidationError as error:
        raise Damaged(f"The proof does not hold. {describe_problems(error.errors())}") from None


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a field that is given twice, a person might read one and the signature cover the other."""
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return fields


def _check_memory(proof: Proof, proven: ProvenMemory) -> None:
    name, kind = f"memory {proven.id}", Claim if proven.entry.kind == Claim.entry_kind else Memory
    memory = _opened(proof, proven.entry, kind)
    _require((proven.entry.subject, memory.text) == (proven.id, proven.text), f"{name} is not its entry's")
    quotes = {(citation.source_id, citation.quote) for citation in proven.citations}
    _require(bool(quotes) and quotes <= memory.sourced_quotes, f"the quotes of {name} are not its entry's")
    attestations = [_opened(proof, entry, Attestation) for entry in proven.attestations]
    for each in attestations:
        is_signed = is_signed_by(proof.checkpoint.public_key, each.signed_bytes(), each.signature)
        _require(is_signed and each.memory == proven.id, f"an attestation of {name} is wrong")
    admitted = {each.claim_sha256 for each in attestations if each.outcome in _ADMITTING}
    _require(kind is Memory or claim_digest(memory) in admitted, f"no attestation admits {name}")


def _text_of(proof: Proof, proven: ProvenSnapshot) -> str | None:
    name = f"snapshot {proven.sha256[:12]}"
    if proven.entry is None:
        return None
    snapshot = _opened(proof, proven.entry, Snapshot)
    recorded = proven.entry.parent, snapshot.sha256
    _require(recorded == (proven.source_id, proven.sha256), f"{name} is not its entry's")
    if proven.content is None:
        return None
    _require(hashlib.sha256(proven.content).hexdigest() == proven.sha256, f"{name} fails its checksum")
    if snapshot.format not in (Format.MARKDOWN, Format.TEXT):
        return proven.text or ""  # Parsing it again would tie the bundle to one version of a reader.
    try:
        text, doubts = decode(proven.content)
    except Unreadable:
        return proven.text or ""
    return (proven.text or text) if doubts else text  # Another version may have guessed another encoding.


def _opened(proof: Proof, entry: DisclosedEntry, kind: type[R]) -> R:
    checkpoint, name = proof.checkpoint, f"ledger entry {entry.position}"
    path = [bytes.fromhex(node) for node in entry.inclusion]
    _require(
        is_included(
            _hash_of(entry), entry.position - 1, checkpoint.size, bytes.fromhex(checkpoint.root), path
        ),
        f"{name} is not under its checkpoint",
    )
    _require(entry.kind == kind.entry_kind, f"{name} is of another kind")
    try:
        return kind.model_validate_json(_body_of(entry), extra="ignore")
    except ValidationError:
        raise Damaged(f"The proof does not hold: {name} is malformed.") from None


def _hash_of(entry: DisclosedEntry) -> bytes:
    return link(bytes.fromhex(entry.previous_hash), _header(entry), entry.sealed)


def _body_of(entry: DisclosedEntry) -> bytes:
    try:
        return Key(bytes.fromhex(entry.key)).unseal(entry.sealed, _header(entry).identity)
    except BrokenSeal:
        raise Damaged(f"Ledger entry {entry.position} does not open with the key given for it.") from None


def _header(entry: DisclosedEntry) -> Header:
    return Header(*(getattr(entry, field) for field in Header._fields))


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise Damaged(f"The proof does not hold: {otherwise}.")
