"""Tombstones: the keyed hashes by which something forgotten is kept from coming back.

A `Tombstone` stands for a place, a session or a file's bytes, and refuses the whole. A `Purge` has those of
its words, which are cut out of what arrives. The owner lifts either with `--let-in`. Stored, they are "bars".
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from memvault.core.memory.revocations import hasher_for, name_mark
from memvault.core.sources.blanking import BLANK, blanked_text, found_in
from memvault.core.vault.state import Changes, Follower
from memvault.core.vault.vault import OpenVault
from memvault.domain.clock import EPOCH
from memvault.domain.entry import Entry, IdKind
from memvault.domain.forgetting import Purge, Tombstone, WordHashes
from memvault.domain.reading import Reading
from memvault.domain.session import CapturedEvent, EventKind
from memvault.domain.source import Source, SourceKind
from memvault.errors import Damaged
from memvault.store.ledger import Write
from memvault.text.copies import LINE_NUMBER, Occurrence, QuoteFinder, spelling


def tombstone_id(vault: OpenVault, workspace: str, mark: str) -> str:
    """`mark` is the id of a place or a session, or the SHA-256 of a file."""
    return vault.store.id_for(IdKind.BAR, workspace, mark)


def tombstones_for(
    vault: OpenVault, source: Entry[Source], digests: Iterable[str], *, whole: bool
) -> set[str]:
    """An imported file that only loses some words lives on: those get tombstones, and it does not."""
    if source.record.kind is SourceKind.SESSION:  # Its events are known by their ids, and never stored twice.
        marks = [source.subject] if whole else []
    else:
        marks = [source.parent, *digests] if source.parent and (whole or source.record.file) else []
    return {tombstone_id(vault, source.workspace or "", mark) for mark in marks}


def standing_tombstones(vault: OpenVault, workspace: str, *marks: str) -> list[Entry[Tombstone]]:
    entries = (_tombstone(vault, workspace, tombstone_id(vault, workspace, mark)) for mark in marks)
    return [entry for entry in entries if entry and not entry.record.lifted]


def _tombstone(vault: OpenVault, workspace: str, subject: str) -> Entry[Tombstone] | None:
    """One that cannot be read stands. Its key shows it even where damage hides its entry from a search."""
    if entry := vault.ledger.latest(Tombstone, subject):
        return entry
    is_unread = vault.store.keyring.wrapped(subject) or vault.ledger.is_withheld(Tombstone, subject)
    return Entry(0, EPOCH, subject, workspace, None, None, Tombstone()) if is_unread else None


def entomb_blanked_files(vault: OpenVault, write: Write) -> None:
    """After a load. An export has no hashes of words, so a file that still holds some is not read again."""
    for workspace in {entry.workspace or "" for entry in vault.ledger.everywhere(Purge)}:
        for source in list(vault.ledger.current(Source, workspace)):
            if source.parent and not source.record.file and _is_blanked(vault, source):
                write.append(tombstone_id(vault, workspace, source.parent), Tombstone(), workspace=workspace)


def _is_blanked(vault: OpenVault, source: Entry[Source]) -> bool:
    snapshots, sha256 = vault.store.snapshots, source.record.snapshot
    if snapshots.was_purged(source.subject, sha256):
        return True
    with suppress(Damaged):  # An export of a damaged vault can lack it.
        return BLANK.encode() in snapshots.original(source.subject, sha256)
    return False


def lift(write: Write, workspace: str, tombstones: Iterable[str]) -> None:
    for subject in sorted(tombstones):
        write.append(subject, Tombstone(lifted=True), workspace=workspace)


class Screening(NamedTuple):
    """What an arriving file holds of the forgotten."""

    found: list[Occurrence]
    is_forgotten_file: bool
    tombstones: set[str]
    """Lifting these lets it in whole."""


def screen(vault: OpenVault, workspace: str, label: str, reading: Reading) -> Screening:
    """A sentence of a forgotten file may be anyone's, so those count only where enough of them meet."""
    forgotten, hashed = _forgotten_words(vault, workspace), hasher_for(vault, workspace)
    found = (
        found_in(reading, label, QuoteFinder(forgotten.every_mark, hashed)) if forgotten.every_mark else []
    )
    to_cut = {each.mark for each in found} & forgotten.lines
    tombstones, is_forgotten_file = set(to_cut), False
    chars = sum(passage.end - passage.start for passage in reading.passages)
    for name, marks in forgotten.files if found else ():
        shared = {each.mark for each in found} & marks
        spans = {(each.start, each.end) for each in found if each.mark in shared}
        is_most = 2 * sum(end - start for start, end in spans) >= chars
        is_it = bool(shared) and (is_most or name == hashed(name_mark(label)))
        if is_it or (shared and 2 * len(shared) >= len(marks)):
            to_cut, is_forgotten_file = to_cut | shared, is_forgotten_file or is_it
            tombstones.add(name)
    cuts = found_in(reading, label, QuoteFinder(to_cut | forgotten.openings, hashed)) if to_cut else []
    return Screening(cuts, is_forgotten_file, tombstones)


def without_forgotten_words(vault: OpenVault, event: CapturedEvent) -> CapturedEvent:
    """An agent reads the owner's file again, which still has them. Only the owner may say them anew."""
    if event.kind is EventKind.PROMPT:
        return event
    workspace = vault.store.workspace_id(event.workspace)
    text, command = (
        each and cut_forgotten_words(vault, workspace, each) for each in (event.text, event.command)
    )
    return event.model_copy(update={"text": text, "command": command})


def cut_forgotten_words(vault: OpenVault, workspace: str, text: str) -> str:
    if not (marks := _forgotten_words(vault, workspace).every_mark):
        return text
    phrases = QuoteFinder(marks, hasher_for(vault, workspace))
    unnumbered = LINE_NUMBER.sub(lambda number: " " * len(number[0]), text)
    return blanked_text(text, {*phrases.find(text), *phrases.find(unnumbered)})


def is_all_forgotten(vault: OpenVault, workspace: str, words: WordHashes, text: str) -> bool:
    """Whether the text says these words, and nothing else."""
    phrases = QuoteFinder({*words.marks, *words.openings}, hasher_for(vault, workspace))
    found = list(phrases.find(text))
    return bool(found) and not spelling(blanked_text(text, found).replace(BLANK, ""))


def is_forgotten_name(vault: OpenVault, workspace: str, words: WordHashes, label: str) -> bool:
    return words.file == hasher_for(vault, workspace)(name_mark(label))


class _ForgottenWords(NamedTuple):
    """The hashes of one workspace's forgotten words, less those that were let in again."""

    lines: set[str]
    files: list[tuple[str, set[str]]]
    """Of files that went whole: the name's, and those of the words."""
    openings: set[str]
    every_mark: set[str]


def _gather_words(held: _ForgottenWords, changes: Changes) -> _ForgottenWords:
    if changes.after and not any(changes.of(Tombstone)):  # After a purge, a follower starts again.
        return held
    so_far = changes._replace(after=0)
    lifted_at = {entry.subject: entry.position for entry in so_far.of(Tombstone) if entry.record.lifted}
    forgotten = _ForgottenWords(set(), [], set(), set())
    for entry in so_far.of(Purge):
        words = entry.record.words
        if words is None or lifted_at.get(words.file or "", 0) > entry.position:
            continue
        marks = {mark for mark in words.marks if lifted_at.get(mark, 0) < entry.position}
        forgotten.openings.update(words.openings)
        forgotten.every_mark.update(marks, words.openings)
        if words.file:
            forgotten.files.append((words.file, marks))
        else:
            forgotten.lines.update(marks)
    return forgotten


_forgotten_words = Follower(_ForgottenWords(set(), [], set(), set()), _gather_words)
