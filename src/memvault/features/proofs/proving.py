"""Putting an answer, and everything that it rests on, into one signed bundle."""

from collections.abc import Iterator

from memvault.core.recall.api import ASK, Answer, AskRequest
from memvault.core.sources.masked_snapshots import masked_snapshot
from memvault.core.vault.dispatch import handles, perform
from memvault.core.vault.vault import OpenVault
from memvault.domain import statements as merkle
from memvault.domain.claim import MEMORY_KINDS, Attestation
from memvault.domain.contract import Caller
from memvault.domain.memory import Memory
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot
from memvault.errors import Damaged, Forbidden, NotFound
from memvault.features.proofs.api import (
    PROVE,
    CheckpointRequest,
    DisclosedEntry,
    Proof,
    ProvenMemory,
    ProvenSnapshot,
    ProveRequest,
    signed_bytes,
)
from memvault.features.proofs.checkpoints import checkpoint
from memvault.store.rows import as_written
from memvault.store.store import Store


def disclose(store: Store, position: int) -> DisclosedEntry:
    """The key opens this subject's entries, and nothing else."""
    if (written := as_written(store, position)) is None:
        raise Forbidden(
            f"Ledger entry {position} holds a secret, which a proof would show. Leave out `known_at`."
        )
    header, body = written
    key = store.keyring.get(header.subject)
    if key is None:
        raise Damaged(f"Ledger entry {position} was purged meanwhile. Ask again.")
    return DisclosedEntry(
        **header._asdict(),
        previous_hash=store.ledger.head(position - 1).hash.hex(),
        sealed=body,
        key=key.material.hex(),
    )


SNAPSHOTS_MIB_MAX = 64


@handles(PROVE)
def prove(vault: OpenVault, caller: Caller, request: ProveRequest) -> Proof:
    answer = perform(vault, caller, ASK, AskRequest(**request.model_dump(exclude={"snapshots"})))
    if not answer.sentences or answer.receipt is None:
        raise NotFound(f"There is nothing to prove: the answer is {answer.state}.")
    signed = checkpoint(vault, caller, CheckpointRequest()).checkpoint
    known_at = request.known_at or answer.receipt.clock
    memories = list(_memories(vault, answer, vault.ledger.position_at(known_at)))
    snapshots = list(_snapshots(vault, memories, with_content=request.snapshots))
    memories, snapshots = _included(vault.ledger.hashes()[: signed.size], memories, snapshots)
    proof = Proof(
        format="memvault proof 1",
        question=request.question,
        as_of=request.as_of or known_at,
        known_at=known_at,
        state=answer.state,
        sentences=answer.sentences,
        memories=tuple(memories),
        snapshots=tuple(snapshots),
        checkpoint=signed,
    )
    signature = vault.store.signer.sign(signed_bytes(proof.model_dump(mode="json")))
    return proof.model_copy(update={"signature": signature})


def _memories(vault: OpenVault, answer: Answer, position: int) -> Iterator[ProvenMemory]:
    citations = {rival.id: rival.citations for memory in answer.memories for rival in memory.conflicts}
    citations |= {memory.id: memory.citations for memory in answer.memories}
    for memory_id in dict.fromkeys(cite for sentence in answer.sentences for cite in sentence.cites):
        entry = vault.ledger.latest_any(MEMORY_KINDS, memory_id, position)
        if entry is None:
            raise NotFound(f"The memory {memory_id} was purged meanwhile. Ask again.")
        own = entry.record.sourced_quotes  # A claim also cites its supporters, which are other entries.
        attestations = vault.ledger.history(Attestation, memory_id, position)
        yield ProvenMemory(
            id=memory_id,
            text=entry.record.text,
            citations=tuple(each for each in citations[memory_id] if (each.source_id, each.quote) in own),
            entry=disclose(vault.store, entry.position),
            attestations=tuple(disclose(vault.store, each.position) for each in attestations),
        )


def _snapshots(
    vault: OpenVault, memories: list[ProvenMemory], *, with_content: bool
) -> Iterator[ProvenSnapshot]:
    files, room_bytes = vault.store.snapshots, SNAPSHOTS_MIB_MAX << 20
    for source, sha256 in dict.fromkeys(
        (c.source_id, c.snapshot) for each in memories for c in each.citations
    ):
        entry = vault.ledger.latest(Snapshot, files.id_of(source, sha256))
        if entry is None:
            yield ProvenSnapshot(source_id=source, sha256=sha256, entry=None, left_out="it is no longer kept")
            continue
        named = ProvenSnapshot(source_id=source, sha256=sha256, entry=disclose(vault.store, entry.position))
        if not with_content:
            yield named.model_copy(update={"left_out": "it was not asked for"})
        elif entry.record.size_bytes > room_bytes:
            yield named.model_copy(update={"left_out": f"a bundle holds {SNAPSHOTS_MIB_MAX} MiB of files"})
        elif _holds_revoked_words(vault, source):
            yield named.model_copy(update={"left_out": "a part of it is revoked"})
        elif masked_snapshot(vault, entry.subject, entry.position):
            yield named.model_copy(update={"left_out": "it holds a secret"})
        else:
            room_bytes -= entry.record.size_bytes
            reading = files.reading(source, sha256, entry.record.reader)
            yield named.model_copy(update={"content": files.original(source, sha256), "text": reading.text})


def _holds_revoked_words(vault: OpenVault, source: str) -> bool:
    passages, events = vault.ledger.children(Memory, source), vault.ledger.children(SessionEvent, source)
    return any(each.record.is_revoked for each in passages) or any(each.record.revoked for each in events)


def _included(
    leaves: list[bytes], memories: list[ProvenMemory], snapshots: list[ProvenSnapshot]
) -> tuple[list[ProvenMemory], list[ProvenSnapshot]]:
    """The same, with an inclusion proof in each entry."""
    entries = [each for memory in memories for each in (memory.entry, *memory.attestations)]
    entries += [snapshot.entry for snapshot in snapshots if snapshot.entry]
    proofs = merkle.inclusion_proofs(leaves, (entry.position - 1 for entry in entries))

    def proven(entry: DisclosedEntry) -> DisclosedEntry:
        return entry.model_copy(
            update={"inclusion": tuple(node.hex() for node in proofs[entry.position - 1])}
        )

    return [
        each.model_copy(
            update={"entry": proven(each.entry), "attestations": tuple(map(proven, each.attestations))}
        )
        for each in memories
    ], [each.model_copy(update={"entry": each.entry and proven(each.entry)}) for each in snapshots]
