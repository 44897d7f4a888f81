"""Mending a damaged vault from its backups, and giving up what none of them holds."""

import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from memvault.core.forgetting.erasing import erase
from memvault.core.memory.writer import memory_writer
from memvault.core.search.embedding import schedule_embedding
from memvault.core.vault.api import Damage
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.verify import look_for_damage
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.clock import NEVER
from memvault.domain.contract import Caller
from memvault.domain.entry import IdKind, new_id
from memvault.domain.forgetting import Purge
from memvault.domain.job import Priority
from memvault.domain.memory import Vectors
from memvault.domain.recovery import Loss, record_name
from memvault.domain.source import Snapshot
from memvault.errors import Damaged, InvalidInput, MemvaultError
from memvault.features.backups.api import MEND, MendReply, MendRequest
from memvault.features.backups.contents import BackupManifest
from memvault.features.backups.folder import BackupDirectory
from memvault.features.backups.places import directories
from memvault.features.backups.writing import STRETCH_ENTRIES
from memvault.store.chain import LedgerRow
from memvault.store.damage import chain_faults, workspaces_of
from memvault.store.keyring import unwrapped
from memvault.store.masking import mask_stored
from memvault.store.mending import Mender
from memvault.store.rows import from_bytes
from memvault.store.sealing import BrokenSeal, Key


class FolderCopies:
    """What one backup folder can give, newest first. Whatever is damaged in it is passed over."""

    def __init__(self, folder: BackupDirectory) -> None:
        self._folder = folder
        self._stretches: dict[str, dict[int, LedgerRow]] = {}
        keys = folder.keys()
        self._master, self._keys = Key(keys.master), {row.subject: row.wrapped for row in keys.keys}

    def stretches(self, position: int) -> Iterator[dict[int, LedgerRow]]:
        """Each stretch of entries that holds this position."""
        index = (position - 1) // STRETCH_ENTRIES
        names = (name for each in self._manifests for name in list(each.ledger.values())[index : index + 1])
        for name in dict.fromkeys(names):
            with suppress(MemvaultError, OSError, BrokenSeal):
                if name not in self._stretches:
                    rows = map(LedgerRow.of, from_bytes(self._folder.get_sealed(name))["entries"])
                    self._stretches[name] = {row.header.position: row for row in rows}
                if position in self._stretches[name]:
                    yield self._stretches[name]

    def key(self, subject: str) -> Key | None:
        return unwrapped(self._master, subject, self._keys.get(subject))

    def files(self, file_name: str) -> Iterator[bytes]:
        for name in dict.fromkeys(filter(None, (each.snapshots.get(file_name) for each in self._manifests))):
            with suppress(Damaged, OSError):
                yield self._folder.get(name)

    @cached_property
    def _manifests(self) -> list[BackupManifest]:
        return self._folder.sound_manifests()[::-1]


@handles(MEND)
def mend(vault: OpenVault, caller: Caller, request: MendRequest) -> MendReply:
    store = vault.store
    backups, notices = _backups(vault, request.directory)
    mender = Mender(store, backups)
    indexes, entries, keys = mender.indexes(), mender.entries(), mender.keys()
    with store.database.writing():  # So that no entry is read unmasked meanwhile.
        if copies := mender.masked_copies():
            store.damage.survey()
            mask_stored(store)
    look_for_damage(vault)
    files, jobs = mender.files(), store.jobs.drop_damaged()
    if entries or keys or files:  # They may have been unreadable when the rest was masked.
        mask_stored(store)
    loss = _loss(vault)
    unmended = tuple(_unmended(vault))
    code = _code_of(vault, loss) if loss else None
    if request.give_up is not None:
        if loss is None or request.give_up != code:
            raise InvalidInput("give_up: that is not the code of what is damaged now. See `memvault mend`.")
        _give_up(vault, caller, loss)
    if entries or keys or jobs or request.give_up:
        _embed_what_was_missed(vault)
    broken = tuple(_beyond_mending(vault))
    return MendReply(
        ok=bool(request.give_up or not unmended) and not broken,
        entries=entries + copies,
        keys=keys,
        files=files,
        jobs=jobs,
        reindexed=bool(indexes),
        unmended=unmended,
        withheld=loss.names if loss else (),
        give_up=code,
        given_up=request.give_up is not None,
        notices=(*notices, *broken),
    )


def _backups(vault: OpenVault, directory: str | None) -> tuple[list[FolderCopies], list[str]]:
    """Those that can be read, and a notice for each that cannot."""
    if directory:
        if not Path(directory).is_absolute():
            raise InvalidInput("directory: give an absolute path on the vault's machine.")
        return [FolderCopies(BackupDirectory(Path(directory), vault.store.recovery_key))], []
    backups, notices = [], []
    for folder in directories(vault.store):
        try:
            backups.append(FolderCopies(folder))
        except (MemvaultError, OSError):
            notices.append(f"The backup folder {folder.path} is out of reach, and may hold more.")
    return backups, notices


def _unmended(vault: OpenVault) -> Iterator[Damage]:
    store = vault.store
    if store.damage.findings().entries:
        faults = chain_faults(store.database, store.keyring, 0, NEVER)
        for fault in {fault.position: fault for fault in faults}.values():
            yield Damage(what=fault.what, problem=fault.problem)
    for name in store.snapshots.damaged_files():
        snapshot = vault.ledger.latest(Snapshot, name.partition(".")[0])
        problem = "it is missing or altered. If you have the file, `memvault import --reread` mends this"
        yield Damage(what=f"a snapshot of {snapshot.record.label}" if snapshot else name, problem=problem)


def _beyond_mending(vault: OpenVault) -> Iterator[str]:
    if vault.store.database.structural_problems() or not vault.ledger.head_is_signed():
        yield "The database file is broken or cut short. Only `memvault backup restore` mends that."


def _loss(vault: OpenVault) -> Loss | None:
    """What giving up would record."""
    findings, files = vault.store.damage.findings(), vault.store.snapshots.damaged_files()
    snapshots = {record_name(name.partition(".")[0], Snapshot.entry_kind) for name in files}
    names = tuple(sorted({*findings.withheld, *snapshots}))
    return Loss(positions=findings.entries, names=names) if findings.entries or names else None


def _code_of(vault: OpenVault, loss: Loss) -> str:
    """It confirms this loss alone, so that nothing is given up that the owner has not seen."""
    return vault.store.id_for(IdKind.LOSS, loss.model_dump_json())


def _give_up(vault: OpenVault, caller: Caller, loss: Loss) -> None:
    store = vault.store
    with vault.ledger.writing("give up", secrets.token_hex(16)) as write:
        write.append(new_id(IdKind.LOSS), loss)
        for subject in filter(store.keyring.is_damaged, {name.partition(" ")[0] for name in loss.names}):
            store.keyring.drop(subject)
    for name in store.snapshots.damaged_files():
        store.damage.note_file(name, is_damaged=False)
    store.damage.survey()
    _purge_unreachable(vault, caller, loss)


def _purge_unreachable(vault: OpenVault, caller: Caller, loss: Loss) -> None:
    """A lost source, memory or snapshot is out of the reach of `forget`, so what is left of it goes now."""
    names = (name.partition(" ") for name in loss.names)
    lost = [subject for subject, _, kind in names if kind in ("", Snapshot.entry_kind)]
    by_workspace = defaultdict(list)
    for subject, workspace in workspaces_of(vault.store.database, lost):
        by_workspace[workspace].append(subject)
    for workspace, subjects in by_workspace.items():
        purge = Purge(target=subjects[0], subjects=tuple(subjects), decided_by=caller.name)
        with (
            vault.ledger.writing("purge", secrets.token_hex(16)) as write,
            memory_writer(vault, write, workspace, Priority.SESSION) as writer,
        ):
            erase(writer, new_id(IdKind.PURGE), purge)


def _embed_what_was_missed(vault: OpenVault) -> None:
    """A job passes over a memory that is withheld."""
    for workspace in workspace_names(vault):
        embedded = {entry.record.worded_at for entry in vault.ledger.follow([Vectors], workspace)}
        missed = [
            each for each in vault.ledger.follow(MEMORY_KINDS, workspace) if each.position not in embedded
        ]
        with vault.store.database.writing():
            schedule_embedding(vault, missed, Priority.BACKLOG)
    vault.work_waiting.set()
