"""Keeping each folder's keyring up to date with the keys, the purges and what the owner has withheld."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from memvault.domain.claim import Claim
from memvault.domain.contract import Action, Token
from memvault.domain.entry import Entry, Record
from memvault.domain.forgetting import Purge, Restriction, Revocation
from memvault.domain.memory import Memory
from memvault.domain.policy import HeldPolicy
from memvault.domain.recovery import BackupFolder
from memvault.domain.session import SessionEvent
from memvault.domain.source import Snapshot, Source
from memvault.errors import Damaged, MemvaultError
from memvault.features.backups.contents import (
    _REWRITTEN_KINDS,
    FolderKeys,
    ListedPurge,
    Remnant,
    SealedRemnant,
)
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.places import (
    all_folders,
    as_found,
    folder_id,
    holds,
    is_kept,
    known_folders,
    pulled_copies,
    recognise_folder,
)
from memvault.features.backups.residence import Keeper, residence_of
from memvault.store.chain import Head
from memvault.store.policies import Policies
from memvault.store.rows import revisions
from memvault.store.store import Store, file_marks, passage_mark

RESTRICTED_KINDS: tuple[type[Record], ...] = (Token, Source, Memory, Claim, SessionEvent, Action)
_LOOK_BACK_ENTRIES_MAX = 200


def tell_folders(store: Store) -> None:
    """Brings each folder that is in reach, and is this home's, up to date. The others stay behind."""
    behind = (folder.path for folder in all_folders(store) if _has_news_for(store, folder))
    for path in dict.fromkeys(behind):
        tell(store, BackupDirectory(Path(path), store.recovery_key))


def tell(store: Store, folder: BackupDirectory) -> None:
    if folder.is_writable and is_kept(store, folder):  # Neither an empty mount point nor an origin's folder.
        with suppress(MemvaultError, OSError), folder.locked():
            if is_kept(store, folder):  # Another home may have taken it over meanwhile.
                recognise_folder(store, folder)
                folder.remove_unneeded(refresh_keys(store, folder).purged)


def told_through(store: Store, folder: BackupFolder) -> int:
    """The folder knows every purge and restriction up to this position."""
    told = _last_told(store, folder)
    return told.position if told else 0


def refresh_keys(store: Store, folder: BackupDirectory) -> FolderKeys:
    """Call with the folder locked. Keys that only its older backups need stay, unless they were purged."""
    known = folder.keys() if folder.has_keys else None
    keeper = known.keeper if known else None
    after = keeper.position if keeper and holds(store, keeper.position, keeper.chain_hash) else 0
    keys, head = keys_of(store, after)
    if known:
        keys = keys.joined(known)
    folder.replace_keys(keys)
    _note_told(store, as_found(folder), head)
    return keys


def keys_of(store: Store, after: int = 0) -> tuple[FolderKeys, Head]:
    """All that a folder is told, as of that head, but for the restrictions and remnants up to `after`."""
    with store.database.writing():
        head, folders = store.ledger.head(), tuple(entry.record for entry in known_folders(store))
        keys = FolderKeys(
            master=store.keyring.master.material,
            keys=tuple(store.keyring.rows()),
            purges=tuple(
                ListedPurge(
                    id=e.subject, workspace=e.workspace or "", recorded_at=e.recorded_at, purge=e.record
                )
                for e in store.ledger.everywhere(Purge)
            ),
            folders=tuple(dict.fromkeys(folder.path for folder in folders)),
            copies=tuple(entry.record for entry in pulled_copies(store)),
        )
    restrictions = {each.subject: each for each in changed_restrictions(store, after, head.position)}
    more = {
        "keeper": _keeper_at(store, head),
        "records": folders,
        "restrictions": tuple(restrictions.values()),
        "revocations": tuple(entry.record for entry in store.ledger.everywhere(Revocation)),
        "remnants": remnants_after(store, after),
        "policy": _policy(store),
    }
    return keys.model_copy(update=more), head


def remnants_after(store: Store, position: int) -> tuple[SealedRemnant, ...]:
    """Of the purges after that position, as they are now."""
    purges = (entry.record for entry in store.ledger.everywhere(Purge) if entry.position > position)
    entries = {e.subject: e for purge in purges if not purge.is_expiry for e in _kept_by(store, purge)}
    return tuple(filter(None, (_sealed(store, entry) for entry in entries.values())))


def _kept_by(store: Store, purge: Purge) -> Iterator[Entry[Record]]:
    ledger = store.ledger
    for source in {each for subject in purge.subjects for each in ledger.parents_of(Snapshot, subject)}:
        yield from (entry for entry in ledger.children(Snapshot, source) if entry.record.stands_for)
    living = (subject for subject in purge.subjects if store.keyring.wrapped(subject))
    yield from filter(None, (ledger.latest_any(_REWRITTEN_KINDS, subject) for subject in living))


def _sealed(store: Store, entry: Entry[Record]) -> SealedRemnant | None:
    record, parent = entry.record, entry.parent or ""
    with suppress(Damaged):
        remnant = Remnant(
            subject=entry.subject,
            workspace=entry.workspace or "",
            parent=parent,
            kind=record.entry_kind,
            body=record.model_dump_json(exclude_none=True),
        )
        if isinstance(record, Snapshot):
            content = store.snapshots.original(parent, record.sha256)
            reading = store.snapshots.reading(parent, record.sha256, record.reader)
            remnant = remnant.model_copy(update={"content": content, "reading": reading})
        if key := store.keyring.get(entry.subject):
            sealed = key.seal(remnant.model_dump_json().encode(), f"remnant {entry.subject}")
            return SealedRemnant(subject=entry.subject, sealed=sealed)
    return None


def changed_restrictions(store: Store, after: int, through: int) -> Iterator[Restriction]:
    """In order, whichever way they changed: a later one takes the place of an earlier."""
    for position, replaces in revisions(store.database, RESTRICTED_KINDS, after, through):
        now = _restriction_at(store, position)
        if now and now != _restriction_at(store, replaces):
            yield now.but(marks=_marks_at(store, position))


def _marks_at(store: Store, position: int) -> tuple[str, ...]:
    with suppress(Damaged):
        if passage := store.ledger.at(Memory, position):
            return (passage_mark(store, passage.workspace or "", passage.record.text),)
        if (source := store.ledger.at(Source, position)) and source.parent:
            passages = (each.record for each in store.ledger.children(Memory, source.subject, position))
            return file_marks(store, source.workspace or "", (p.text for p in passages if p.in_source))
    return ()


def _restriction_at(store: Store, position: int) -> Restriction | None:
    with suppress(Damaged):
        if entry := store.ledger.at_any(RESTRICTED_KINDS, position):
            match entry.record:
                case Token(revoked=revoked) | SessionEvent(revoked=revoked) | Memory(is_revoked=revoked):
                    return Restriction(subject=entry.subject, revoked=revoked)
                case Action(is_closed=is_closed):
                    return Restriction(subject=entry.subject, revoked=is_closed)
                case Source() as source:
                    fields = Restriction.model_fields.keys() - {"subject", "place", "marks"}
                    return Restriction(
                        subject=entry.subject,
                        place=entry.parent,
                        **{name: getattr(source, name) for name in fields},
                    )
    return None


def _policy(store: Store) -> HeldPolicy | None:
    with suppress(Damaged):
        return Policies(store).held()
    return None


def _has_news_for(store: Store, folder: BackupFolder) -> bool:
    head, told = store.ledger.head(), _last_told(store, folder)
    if told is None or told.home != residence_of(store):
        return True
    if any(store.activity.first_at(kind, told.position) for kind in (Purge, HeldPolicy, BackupFolder)):
        return True
    if any(changed_restrictions(store, told.position, head.position)):
        return True
    if head.position - told.position > _LOOK_BACK_ENTRIES_MAX:
        _note_told(store, folder, head)
    return False


def _last_told(store: Store, folder: BackupFolder) -> Keeper | None:
    with suppress(ValidationError):
        told = Keeper.model_validate_json(store.markers.get(f"told {folder_id(store, folder)}") or b"")
        return told if holds(store, told.position, told.chain_hash) else None
    return None


def _note_told(store: Store, folder: BackupFolder, head: Head) -> None:
    store.markers.set(f"told {folder_id(store, folder)}", _keeper_at(store, head).model_dump_json().encode())


def _keeper_at(store: Store, head: Head) -> Keeper:
    return Keeper(home=residence_of(store), position=head.position, chain_hash=head.hash.hex())
