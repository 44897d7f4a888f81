"""Giving a restored vault what later purges kept: the rest of a note, a file or a delivery."""

import secrets
from collections.abc import Callable, Sequence
from functools import cache, partial

from memvault.core.forgetting.standins import Rest, put_in_place, record_rest
from memvault.core.memory.passages import masked_passages
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS, Candidate, Claim, HeldPassage
from memvault.domain.contract import LOCAL_OWNER
from memvault.domain.forgetting import Purge
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.reading import Locator
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.store.backups.manifest import FolderKeys
from memvault.store.backups.remnants import Remnant
from memvault.store.keyring import KeyRow, wrap
from memvault.store.sealing import Key
from memvault.store.staging import Staged

_Places = Callable[[str], list[tuple[str, Locator]]]


def bring_back(vault: OpenVault, known: Sequence[FolderKeys]) -> None:
    """Call once the purges are applied. Only what the backup held returns, and under its own key."""
    purges = list(vault.ledger.everywhere(Purge))
    since = {subject: entry.position for entry in purges for subject in entry.record.subjects}
    remnants: dict[str, tuple[Remnant, Key]] = {}
    for keys in known:  # A folder that was away may keep words that were forgotten meanwhile.
        told = {listed.id for listed in keys.purges}
        outdated = {each for entry in purges if entry.subject not in told for each in entry.record.subjects}
        remnants |= {r.subject: (r, key) for r, key in keys.opened_remnants() if r.subject not in outdated}
    places = cache(partial(_places, vault))
    with vault.ledger.writing("remnants", secrets.token_hex(16)) as write:
        for remnant, key in sorted(remnants.values(), key=lambda each: each[0].reading is None):
            if _is_missed(vault, remnant) and (put := _way_back(vault, remnant, places)):
                _take_key(vault, remnant.subject, key, since.get(remnant.subject, 0))
                with memory_writer(vault, write, remnant.workspace, Priority.SESSION) as writer:
                    put(writer)


def _is_missed(vault: OpenVault, remnant: Remnant) -> bool:
    ledger, record = vault.ledger, remnant.record
    entry = ledger.latest(type(record), remnant.subject)
    known = entry and entry.record
    if isinstance(record, Snapshot):
        had_one = any(ledger.has(Snapshot, each) for each in record.stands_for)
        is_there = isinstance(known, Snapshot) and set(record.stands_for) <= set(known.stands_for)
        return had_one and not is_there and ledger.latest(Source, remnant.parent) is not None
    return known is None and ledger.has(type(record), remnant.subject)


def _way_back(vault: OpenVault, remnant: Remnant, places: _Places) -> Callable[[MemoryWriter], object] | None:
    """`None` if it rests on a snapshot that the backup lacks."""
    subject, parent = remnant.subject, remnant.parent
    match record := remnant.record:
        case Snapshot() if remnant.reading:
            staged = Staged(remnant.content, remnant.reading)
            return lambda writer: put_in_place(writer, parent, record, staged)
        case SessionEvent() if _has_snapshot(vault, parent, record.snapshot):
            return lambda writer: writer.write.append(
                subject, record, workspace=writer.workspace, parent=parent
            )
        case Memory() | Candidate() | HeldPassage() if rest := _as_restored(vault, record, places):
            return lambda writer: record_rest(writer, subject, rest, LOCAL_OWNER.name)
    return None


def _as_restored(vault: OpenVault, rest: Rest, places: _Places) -> Rest | None:
    memory = rest if isinstance(rest, Memory) else rest.memory
    if isinstance(rest, Memory):
        memory = _unreplaced(vault, memory)
        rest = memory = memory if isinstance(memory, Claim) else _located(vault, memory, places)
    return rest if all(_has_snapshot(vault, e.source, e.snapshot) for e in memory.evidence) else None


def _unreplaced(vault: OpenVault, memory: Memory) -> Memory:
    """What came after the backup has replaced nothing in it."""

    def is_lacking(memory_id: str | None) -> bool:
        return memory_id is not None and not any(vault.ledger.has(kind, memory_id) for kind in MEMORY_KINDS)

    if memory.withdrawal and is_lacking(memory.withdrawal.corrected_by):
        memory = memory.but(withdrawal=None)
    if memory.replacement and is_lacking(memory.replacement.by):
        return memory.but(replacement=None) if isinstance(memory, Claim) else memory.replaced(None)
    return memory


def _located(vault: OpenVault, passage: Memory, places: _Places) -> Memory:
    """Where it stands in the restored source, which may have been edited before the purge."""
    evidence = passage.evidence[0]
    source = vault.ledger.latest(Source, evidence.source)
    if source is None or source.record.kind is SourceKind.SESSION:  # What was said is never edited.
        return passage
    locators = [locator for text, locator in places(evidence.source) if text == passage.text]
    if not locators:
        return passage.but(in_source=False, valid_to=passage.valid_to or vault.ledger.now())
    locator = evidence.locator if evidence.locator in locators else locators[0]
    here = evidence.model_copy(update={"snapshot": source.record.snapshot, "locator": locator})
    standing = passage if passage.in_source else passage.replaced(None).but(in_source=True, valid_to=None)
    return standing.but(evidence=(here,))


def _places(vault: OpenVault, source_id: str) -> list[tuple[str, Locator]]:
    """The passages of its current snapshot."""
    snapshots, source = vault.store.snapshots, vault.ledger.latest(Source, source_id)
    assert source is not None
    current = vault.ledger.latest(Snapshot, snapshots.id_of(source_id, source.record.snapshot))
    if current is None or not snapshots.is_sound(current.subject, current.record.reader):
        return []
    reading = snapshots.reading(source_id, current.record.sha256, current.record.reader)
    return [(text, passage.locator) for passage, text in masked_passages(reading)]


def _has_snapshot(vault: OpenVault, source: str, sha256: str) -> bool:
    return vault.ledger.has(Snapshot, vault.store.snapshots.id_of(source, sha256))


def _take_key(vault: OpenVault, subject: str, key: Key, since: int) -> None:
    """A folder keeps one key for a subject, and its later backups need this one."""
    keyring = vault.store.keyring
    if keyring.wrapped(subject) is None:
        keyring.drop(subject)
        keyring.put_back(KeyRow(subject, wrap(keyring.master, subject, key), since))
