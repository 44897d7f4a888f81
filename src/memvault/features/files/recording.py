"""Recording files and folders in the ledger, as one caller.

The owner's passages are admitted at once, and anyone else's are put to the policy.
"""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, Self
from urllib.parse import quote

from memvault.core.memory.admission import attest_policy, decide, verbatim_signals
from memvault.core.memory.notes import guards_of_reach
from memvault.core.memory.passages import passage_memories, record_passages, record_snapshot
from memvault.core.memory.revocations import with_kept_revocations
from memvault.core.memory.write_requests import JOB_SECONDS_MAX
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.sources.catalogue import find_snapshot
from memvault.core.sources.class_rules import by_rules, front_matter_warnings
from memvault.core.sources.classifying import Classification, classify_written_file
from memvault.core.sources.importing import standing_of, titles_of
from memvault.core.sources.lookalikes import Lookalikes
from memvault.core.vault.jobs import work_through
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import ensure_workspace
from memvault.domain.admission import Outcome
from memvault.domain.claim import CandidateState, HeldPassage
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry, IdKind, new_id
from memvault.domain.files import PROFILE_MARK, ROOT, Author, FileState, Folder, folders_above
from memvault.domain.job import JobKind, Priority
from memvault.domain.memory import Memory
from memvault.domain.operation import WriteRequest
from memvault.domain.reading import Format, Reading, format_of
from memvault.domain.source import Snapshot, Source, SourceKind, SourceState
from memvault.errors import Forbidden, Unreadable
from memvault.features.files.tree import FileTree, content_of, is_partly_purged, saved_memory_paths, state_of
from memvault.store.jobs import JobFilter
from memvault.store.staging import Staged

UNREAD = "unread/1"

_INDEXING = (JobKind.EMBED, JobKind.RECHECK)


@dataclass(frozen=True)
class FileVersion:
    """A file's bytes, read and ready to be recorded."""

    sha256: str
    format: Format
    staged: Staged

    @classmethod
    def read(cls, vault: OpenVault, path: str, content: bytes) -> Self:
        """Any bytes can be stored. Even those that are not memory are read, so that secrets are found."""
        sha256, warnings = hashlib.sha256(content).hexdigest(), tuple[str, ...]()
        named = _named_format(path)
        for file_format in dict.fromkeys((named, Format.TEXT)) if content else ():
            try:
                reading = vault.sandbox.read(content, file_format)
            except Unreadable as cause:
                warnings = warnings or (f"not read as {named}: {cause}",)
            else:
                reading = reading.model_copy(update={"warnings": (*warnings, *reading.warnings)})
                return cls(sha256, file_format, Staged(content, reading))
        unread = Reading(reader=UNREAD, text="", passages=(), warnings=warnings)
        return cls(sha256, Format.TEXT, Staged(content, unread))

    @classmethod
    def of(cls, vault: OpenVault, file: Entry[Source], path: str) -> Self:
        """The file's current version, as it would be read at `path`."""
        content, source = content_of(vault, file), file.record
        if is_partly_purged(vault, file) or _named_format(path) is not source.format:
            return cls.read(vault, path, content)
        reading = vault.store.snapshots.reading(
            file.subject, source.snapshot, find_snapshot(vault, file, None).reader
        )
        return cls(source.snapshot, source.format, Staged(content, reading))

    @property
    def can_be_memory(self) -> bool:
        """A copy of the profile is what was recalled, and no new evidence."""
        return self.staged.reading.reader != UNREAD and not self.staged.content.startswith(PROFILE_MARK)


def _named_format(path: str) -> Format:
    return format_of(PurePosixPath(path)) or Format.TEXT


def admit_passages(writer: MemoryWriter, source_id: str, wanted: Sequence[Memory], author: Author) -> int:
    """Counts those that wait for review. Saving or moving a file overturns no decision about its words."""
    ledger = writer.vault.ledger
    earlier = [entry.record for entry in ledger.children(Memory, source_id)]
    standing = {passage.text for passage in earlier if passage.in_source}
    held = list(ledger.children(HeldPassage, source_id))
    waiting = {entry.record.passage.text: entry for entry in held if entry.record.is_open}
    refused = {e.record.passage.text for e in held if e.record.state is CandidateState.REJECTED}
    refused |= {passage.text for passage in earlier if passage.is_revoked or passage.withdrawal}
    admitted, kept_back = [], set()
    for passage in wanted:
        if passage.text in standing:
            admitted.append(passage)
        elif passage.text in refused or passage.text in kept_back:
            continue
        elif entry := waiting.pop(passage.text, None):  # Once approved, it must cite where it is now.
            writer.write.revise(entry, entry.record.but(passage=passage))
            kept_back.add(passage.text)
        elif author is Author.OWNER or _passes(writer, source_id, passage, author):
            admitted.append(passage)
        else:
            kept_back.add(passage.text)
    for entry in waiting.values():
        writer.write.revise(entry, entry.record.but(state=CandidateState.SETTLED))
    record_passages(writer, source_id, with_kept_revocations(writer.vault, writer.workspace, admitted))
    return len(kept_back)


def _passes(writer: MemoryWriter, source_id: str, passage: Memory, author: Author) -> bool:
    """One that does not is held for review."""
    signals = verbatim_signals(writer, passage).model_copy(update={"self_attested": author is Author.AGENT})
    decision = decide(signals)
    if decision.outcome is Outcome.AUTO_ACTIVATE:
        return True
    held_id = new_id(IdKind.MEMORY)
    attest_policy(writer, held_id, passage, signals, decision)
    held = HeldPassage(passage=passage, reasons=decision.reasons)
    writer.write.append(held_id, held, workspace=writer.workspace, parent=source_id)
    return False


@dataclass(frozen=True)
class FileDraft:
    """A file as it is to be."""

    path: str
    version: FileVersion
    author: Author
    writer: str
    modified_at: datetime
    executable: bool
    taken_from: tuple[Source, ...] = ()
    """It is at least as guarded as each of these."""


@dataclass
class FileRecorder:
    """One caller's changes to a workspace's files, within one write."""

    writer: MemoryWriter
    tree: FileTree
    caller: Caller
    lookalikes: Lookalikes | None
    """Only for the owner: a refusal would let an agent test its guesses at withheld text."""
    notices: list[str] = field(default_factory=list)
    awaited: JobFilter = field(init=False)

    def finish_jobs(self, source: str | None = None) -> tuple[str, ...]:
        """After the write: its own jobs, and any that a killed write of `source` left. Names those stuck."""
        vault = self.tree.vault
        stuck = work_through(vault, self.awaited._replace(source=source), JOB_SECONDS_MAX).notices
        if vault.has_runner:
            return stuck
        comparing = self.awaited._replace(kinds=(JobKind.COMPARE,), through=vault.store.jobs.last_id())
        return stuck + work_through(vault, comparing, JOB_SECONDS_MAX).notices

    def place_of(self, path: str) -> str:
        return self.tree.vault.store.id_for(IdKind.PLACE, self.tree.workspace, "path", path)

    def last_at(self, path: str) -> Entry[Source] | None:
        """The file that is there; else the one that was removed last, whose history a new one continues."""
        former = self.tree.vault.ledger.children(Source, self.place_of(path))
        seen = (entry for entry in former if self.tree.permits(entry.record) and not entry.record.revoked)
        return self.tree.file(path) or max(seen, key=lambda entry: entry.position, default=None)

    def put(self, draft: FileDraft, known: Entry[Source] | None) -> Entry[Source]:
        """As the next version of `known`, or as a new source."""
        label = draft.path.removeprefix(ROOT)
        verdict = classify_written_file(
            self.tree.vault,
            label,
            draft.version.staged,
            draft.version.sha256,
            draft.version.format,
            draft.author,
            known,
            draft.taken_from,
            self.lookalikes,
        )
        if not draft.taken_from and not (known and self._has_bytes(known, draft.version)):
            verdict = verdict.under(guards_of_reach(self.tree.contract))
        source = self._described(draft, known.record if known else None, verdict)
        if known and source == known.record and self._has_bytes(known, draft.version):
            return known
        if not self.tree.permits(source):
            raise Forbidden(f"{draft.path} would be more guarded than this token may read.")
        writer, source_id = self.writer, known.subject if known else new_id(IdKind.SOURCE)
        entry = writer.write.append(
            source_id, source, workspace=writer.workspace, parent=self.place_of(draft.path)
        )
        if not (known and self._has_bytes(known, draft.version)):
            self._record_snapshot(entry, draft.version, known.record.snapshot if known else None)
        if known and standing_of(known.record) != standing_of(source):
            writer.source_changed_state(entry)
        self._record_passages(entry, draft)
        self.notices += verdict.reasons
        return entry

    def remove(self, file: Entry[Source], reason: str) -> None:
        write = self.writer.write
        missing = file.record.but(state=SourceState.MISSING, state_reason=reason, missing_since=write.now)
        self.writer.source_changed_state(write.revise(file, missing))

    def keep_folder(self, path: str, like: Source | Folder | None = None) -> None:
        """`like` is what lay in it, or what it was."""
        if path == ROOT or path in self.tree.whole.folders.entries:
            return
        policy = self.tree.vault.policy
        usual = Folder(path=path, sensitivity=policy.default_sensitivity, domain=policy.default_domain)
        classes: dict[str, Any] = dict(like) if like else by_rules(policy.rules, path.removeprefix(ROOT))
        folder = usual.but(**{name: classes[name] for name in ("sensitivity", "domain") if name in classes})
        if not self.tree.reaches(folder):
            raise Forbidden(f"{path} would be more guarded than this token may read.")
        self.writer.write.append(new_id(IdKind.PLACE), folder, workspace=self.writer.workspace)

    def drop_folder(self, folder: Entry[Folder]) -> None:
        self.writer.write.revise(folder, folder.record.but(removed=True))

    def require_free(self, path: str, *, for_folder: bool = False) -> None:
        """Of what the caller cannot see. What it can see has been checked."""
        tree, whole = self.tree, self.tree.whole
        is_taken = any(p in whole.files.entries and not tree.file(p) for p in (path, *folders_above(path)))
        holds_some = path in whole.folders.entries or any(whole.files.under(path))
        if is_taken or (not for_folder and (holds_some or any(whole.folders.under(path)))):
            raise Forbidden(f"This token may not write {path}.")

    def _has_bytes(self, known: Entry[Source], version: FileVersion) -> bool:
        is_same = (known.record.snapshot, known.record.format) == (version.sha256, version.format)
        return is_same and not self.tree.vault.store.snapshots.was_purged(known.subject, version.sha256)

    def _described(self, draft: FileDraft, known: Source | None, verdict: Classification) -> Source:
        vault, version, label = self.tree.vault, draft.version, draft.path.removeprefix(ROOT)
        reading = version.staged.reading
        is_memory = version.can_be_memory and saved_memory_paths(vault, self.tree.workspace).cover(draft.path)
        state = FileState(
            path=draft.path,
            size_bytes=len(version.staged.content),
            modified_at=draft.modified_at,
            executable=draft.executable,
            author=draft.author,
            writer=draft.writer,
            is_memory=is_memory,
        )
        return Source(
            kind=SourceKind.FILE,
            label=label,
            location=f"memvault:{quote(draft.path)}",
            snapshot=version.sha256,
            format=version.format,
            **verdict.fields,
            on_hold=bool(known and known.on_hold),
            tags=reading.tags if is_memory else (),
            links=reading.links if is_memory else (),
            file=state,
        )

    def _record_snapshot(self, entry: Entry[Source], version: FileVersion, previous: str | None) -> None:
        reading = version.staged.reading
        snapshot = Snapshot(
            sha256=version.sha256,
            size_bytes=len(version.staged.content),
            format=version.format,
            reader=reading.reader,
            previous=previous,
            label=entry.record.label,
            owner=self.caller.name,
            warnings=reading.warnings,
        )
        record_snapshot(self.tree.vault, self.writer.write, entry, snapshot, version.staged)
        self.notices += (*reading.warnings, *front_matter_warnings(reading))

    def _record_passages(self, entry: Entry[Source], draft: FileDraft) -> None:
        reading, wanted = draft.version.staged.reading, []
        if state_of(entry).is_memory:
            wanted = passage_memories(
                reading,
                source=entry.subject,
                snapshot=draft.version.sha256,
                titles=titles_of(entry.record, reading),
                now=self.writer.write.now,
            )
        if waiting := admit_passages(self.writer, entry.subject, wanted, draft.author):
            self.notices.append(
                f"{waiting} passage(s) wait for the owner's review, and are not recalled yet."
            )


@contextmanager
def recording(
    vault: OpenVault, caller: Caller, request: WriteRequest, priority: Priority = Priority.AWAITED
) -> Iterator[FileRecorder]:
    caller.contract.require(Right.READ)  # A refusal tells what is there.
    key = (type(request).__name__, caller.name, request.workspace, request.idempotency_key)
    with vault.ledger.writing_once(*key) as write:
        tree = FileTree(vault, caller.contract, request.workspace)
        workspace = ensure_workspace(vault, write, request.workspace)
        lookalikes = Lookalikes(vault, workspace) if caller.contract.is_owner else None
        last_job = vault.store.jobs.last_id()
        with memory_writer(vault, write, workspace, priority) as writer:
            yield (recorder := FileRecorder(writer, tree, caller, lookalikes))
        recorder.awaited = JobFilter(_INDEXING, workspace, after=last_job, through=vault.store.jobs.last_id())
