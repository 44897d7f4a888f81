"""What keeps forgotten words from coming back, in a file or from an agent: keyed hashes."""

from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath

from memvault.core.sources.blanking import BLANK, LINE_NUMBER, blanked_text, found_in
from memvault.core.vault.vault import OpenVault
from memvault.domain.forgetting import Bar, BarredWords, Purge
from memvault.domain.ids import IdKind, id_from_bytes
from memvault.domain.reading import Reading
from memvault.domain.session import CapturedEvent, EventKind
from memvault.store.keyring import NAMES
from memvault.store.ledger import Ledger, Write
from memvault.text.copies import Found, Phrases, openings, spelling

WORKSPACES_KEPT = 4


@dataclass(frozen=True)
class Screening:
    """What an arriving file holds of the forgotten."""

    found: list[Found]
    is_forgotten_file: bool
    bars: set[str]
    """Lifting these lets it in whole."""


def barred_words(vault: OpenVault, workspace: str, marks: Set[str], file: str | None = None) -> BarredWords:
    """With `file`, the label of the file that they made up."""
    disguise = disguise_for(vault, workspace)
    return BarredWords(
        marks=tuple(sorted(map(disguise, marks))),
        openings=tuple(sorted(map(disguise, openings(marks)))),
        file=file and disguise(_name_mark(file)),
    )


def screen(vault: OpenVault, workspace: str, label: str, reading: Reading) -> Screening:
    """A sentence of a forgotten file may be anyone's, so those count only where enough of them meet."""
    standing, disguise = _standing(vault, workspace), disguise_for(vault, workspace)
    found = found_in(reading, label, Phrases(standing.every_mark, disguise)) if standing.every_mark else []
    barred = {each.mark for each in found} & standing.lines
    bars, is_forgotten_file = set(barred), False
    chars = sum(passage.end - passage.start for passage in reading.passages)
    for name, marks in standing.files if found else ():
        shared = {each.mark for each in found} & marks
        spans = {(each.start, each.end) for each in found if each.mark in shared}
        is_most = 2 * sum(end - start for start, end in spans) >= chars
        is_it = bool(shared) and (is_most or name == disguise(_name_mark(label)))
        if is_it or (shared and 2 * len(shared) >= len(marks)):
            barred, is_forgotten_file = barred | shared, is_forgotten_file or is_it
            bars.add(name)
    cuts = found_in(reading, label, Phrases(barred | standing.openings, disguise)) if barred else []
    return Screening(cuts, is_forgotten_file, bars)


def without_barred_words(vault: OpenVault, event: CapturedEvent) -> CapturedEvent:
    """An agent reads the owner's file again, which still has them. Only the owner may say them anew."""
    if event.kind is EventKind.PROMPT:
        return event
    workspace = vault.store.workspace_id(event.workspace)
    text, command = (
        each and cut_barred_words(vault, workspace, each) for each in (event.text, event.command)
    )
    return event.model_copy(update={"text": text, "command": command})


def cut_barred_words(vault: OpenVault, workspace: str, text: str) -> str:
    if not (marks := _standing(vault, workspace).every_mark):
        return text
    phrases = Phrases(marks, disguise_for(vault, workspace))
    unnumbered = LINE_NUMBER.sub(lambda number: " " * len(number[0]), text)
    return blanked_text(text, {*phrases.find(text), *phrases.find(unnumbered)})


def is_all_barred(vault: OpenVault, workspace: str, words: BarredWords, text: str) -> bool:
    """Whether the text says these words, and nothing else."""
    phrases = Phrases({*words.marks, *words.openings}, disguise_for(vault, workspace))
    found = list(phrases.find(text))
    return bool(found) and not spelling(blanked_text(text, found).replace(BLANK, ""))


def is_barred_file(vault: OpenVault, workspace: str, words: BarredWords, label: str) -> bool:
    return words.file == disguise_for(vault, workspace)(_name_mark(label))


def lift_words(write: Write, workspace: str, bars: Iterable[str]) -> None:
    for bar in sorted(bars):
        write.append(bar, Bar(lifted=True), workspace=workspace)


@dataclass(frozen=True)
class _Standing:
    lines: set[str]
    files: list[tuple[str, set[str]]]
    openings: set[str]
    every_mark: set[str]


def _standing(vault: OpenVault, workspace: str) -> _Standing:
    last = max(vault.ledger.last_of_kind(kind, workspace) for kind in (Purge, Bar))
    return _standing_at(vault.ledger, workspace, last, vault.ledger.head(last).hash)


@lru_cache(WORKSPACES_KEPT)
def _standing_at(ledger: Ledger, workspace: str, position: int, chain_hash: bytes) -> _Standing:
    """The hash tells this history from another of the same length."""
    lifted_at = {e.subject: e.position for e in ledger.current(Bar, workspace, position) if e.record.lifted}
    standing = _Standing(set(), [], set(), set())
    for entry in ledger.current(Purge, workspace, position):
        words = entry.record.words
        if words is None or lifted_at.get(words.file or "", 0) > entry.position:
            continue
        marks = {mark for mark in words.marks if lifted_at.get(mark, 0) < entry.position}
        standing.openings.update(words.openings)
        standing.every_mark.update(marks, words.openings)
        if words.file:
            standing.files.append((words.file, marks))
        else:
            standing.lines.update(marks)
    return standing


def disguise_for(vault: OpenVault, workspace: str) -> Callable[[str], str]:
    key = vault.store.keyring.naming_key(NAMES)
    return lambda mark: id_from_bytes(IdKind.BAR, key.fingerprint("words", workspace, mark))


def _name_mark(label: str) -> str:
    return f"file {PurePosixPath(label).name}"
