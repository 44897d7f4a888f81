"""Applying again, in a restored vault, what came after its backup: purges, remnants and restrictions.

Nothing is loosened. The vault may hold the same thing under another id, as when a file was imported anew
after an earlier restore, and forgotten only then.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial

from memvault.core.forgetting.erasing import erase
from memvault.core.forgetting.purging import carry_out
from memvault.core.forgetting.reach import reach_of
from memvault.core.forgetting.stand_ins import Rest, put_in_place, record_rest
from memvault.core.memory.dialogue.sessions import follow_revocation
from memvault.core.memory.passages import masked_passages, standing_passages
from memvault.core.memory.revocations import as_revoked, kept_for_file, kept_revocation, record_revocation
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.tombstones import is_all_forgotten, is_forgotten_name
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS, Candidate, Claim, HeldPassage
from memvault.domain.contract import LOCAL_OWNER, Action, ActionState, Token
from memvault.domain.entry import SHA256_PADDING, Entry, Record
from memvault.domain.forgetting import Purge, Restriction, Revocation
from memvault.domain.job import Priority
from memvault.domain.memory import Memory
from memvault.domain.policy import NAMES, HeldPolicy
from memvault.domain.reading import Locator
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot, Source, SourceKind
from memvault.features.backups.contents import FolderKeys, ListedPurge, Remnant
from memvault.features.backups.keyrings import RESTRICTED_KINDS
from memvault.store.keyring import KeyRow, wrap
from memvault.store.ledger import Write
from memvault.store.sealing import Key
from memvault.store.staging import Staged

_Places = Callable[[str], list[tuple[str, Locator]]]


def reapply(vault: OpenVault, known: Sequence[FolderKeys]) -> int:
    """Records the purges that came after the backup, and returns how many there were."""
    purges = {listed.id: listed for keys in known for listed in keys.purges}
    lacking = (listed for listed in purges.values() if vault.ledger.latest(Purge, listed.id) is None)
    later = sorted(lacking, key=lambda listed: listed.recorded_at)
    for listed in later:
        with (
            vault.ledger.writing("reapply", listed.id) as write,
            memory_writer(vault, write, listed.workspace, Priority.SESSION) as writer,
        ):
            erase(writer, listed.id, listed.purge)
            _disown_snapshots(writer, listed.purge)
    bring_back(vault, known)
    for listed in later:
        for target in list(_under_other_ids(vault, listed)):
            _purge(vault, listed, target)
    return len(later)


def _disown_snapshots(writer: MemoryWriter, purge: Purge) -> None:
    """Unless a stand-in takes its place, the next import must not find the file unchanged."""
    ledger, snapshots = writer.vault.ledger, writer.vault.store.snapshots
    for subject in purge.subjects:
        sources = (ledger.latest(Source, each) for each in ledger.parents_of(Snapshot, subject))
        for source in filter(None, sources):
            if snapshots.id_of(source.subject, source.record.snapshot) == subject:
                unknown = SHA256_PADDING + subject.partition("_")[2]
                writer.write.revise(source, source.record.but(snapshot=unknown))


def _under_other_ids(vault: OpenVault, listed: ListedPurge) -> Iterator[str]:
    purge, words = listed.purge, listed.purge.words
    if words is None or any(vault.ledger.has(kind, purge.target) for kind in (Source, *MEMORY_KINDS)):
        return
    for source in vault.ledger.current(Source, listed.workspace):
        if source.subject in purge.remaining or source.record.on_hold:
            continue
        passages = vault.ledger.children(Memory, source.subject)
        barred = [
            e.subject for e in passages if is_all_forgotten(vault, listed.workspace, words, e.record.text)
        ]
        if words.file is None:
            yield from barred
        elif barred and is_forgotten_name(vault, listed.workspace, words, source.record.label):
            yield source.subject


def _purge(vault: OpenVault, listed: ListedPurge, target: str) -> None:
    if not vault.store.keyring.was_destroyed(target):  # It may have gone as the copy of another.
        reach = reach_of(vault, workspace_names(vault)[listed.workspace], target)
        with (
            vault.ledger.writing("reapply", listed.id, target) as write,
            memory_writer(vault, write, listed.workspace, Priority.SESSION) as writer,
        ):
            carry_out(writer, LOCAL_OWNER, reach)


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


def restrict_again(vault: OpenVault, restrictions: Iterable[Restriction]) -> int:
    """Returns how many of them the backup lacked."""
    applied = 0
    with vault.ledger.writing("restrict again", secrets.token_hex(16)) as write:
        for entry, restriction in _targets(vault, write, restrictions):
            before = write.head
            with memory_writer(vault, write, entry.workspace or "", Priority.SESSION) as writer:
                _restrict(writer, entry, restriction)
            applied += write.head != before
    return applied


def bar_again(vault: OpenVault, revocations: Iterable[Revocation]) -> None:
    """The words of what was revoked, so that no agent brings them back."""
    with vault.ledger.writing("bar again", secrets.token_hex(16)) as write:
        for revocation in revocations:
            if target := vault.ledger.latest_any(RESTRICTED_KINDS, revocation.target):
                with memory_writer(vault, write, target.workspace or "", Priority.SESSION) as writer:
                    record_revocation(writer, revocation)


def tighten_policy(vault: OpenVault, later: HeldPolicy) -> None:
    """Of the backup's policy and the later one, each part is the one that destroys and shows less."""

    def safer(restored: HeldPolicy) -> HeldPolicy:
        values = {name: restored.policy.value(name) for name in NAMES}
        return later.but(policy=later.policy.tightened(values))

    vault.policies.revise(safer)


def _targets(
    vault: OpenVault, write: Write, restrictions: Iterable[Restriction]
) -> Iterator[tuple[Entry[Record], Restriction]]:
    """One whose subject the backup lacks is kept. The backup may still hold the same under another id."""
    has_kept = False
    for restriction in restrictions:
        if entry := vault.ledger.latest_any(RESTRICTED_KINDS, restriction.subject):
            yield entry, restriction
        elif not vault.store.keyring.was_destroyed(restriction.subject):
            for name in filter(None, (restriction.place, *restriction.marks)):
                has_kept = bool(write.append(name, restriction.but(marks=())))
    for workspace in workspace_names(vault) if has_kept else ():
        for source in [each for each in vault.ledger.current(Source, workspace) if each.parent]:
            passages = standing_passages(vault, source.subject)
            texts = (each.record.text for each in passages)
            for kept in kept_for_file(vault, workspace, source.parent or "", texts):
                yield vault.ledger.latest(Source, source.subject) or source, kept
            for passage in passages:
                if revocation := kept_revocation(vault, workspace, passage.record):
                    yield passage, revocation


def _restrict(writer: MemoryWriter, entry: Entry[Record], restriction: Restriction) -> None:
    match entry.record:
        case Token(revoked=False) | SessionEvent(revoked=False) if restriction.revoked:
            writer.write.revise(entry, entry.record.but(revoked=True))
        case Action(is_closed=False) as action if restriction.revoked:
            writer.write.revise(entry, action.but(state=ActionState.DECLINED))
        case Source() as source if (restricted := restriction.applied_to(source)) != source:
            writer.source_changed_state(writer.write.revise(entry, restricted))
        case Memory(is_revoked=False) as memory if restriction.revoked:
            revoked = as_revoked(memory)
            if isinstance(revoked, Claim):
                writer.put(entry.subject, revoked)
            else:
                writer.revise_passage(entry.holding(memory), revoked)
                follow_revocation(writer, revoked)
