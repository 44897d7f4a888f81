"""A file as a token may read it: without its secrets, and without what recall would withhold."""

from collections.abc import Iterable
from typing import NamedTuple

from memvault.core.memory.passages import masked_passages
from memvault.core.memory.revocations import RevokedWords
from memvault.core.memory.views import open_viewer
from memvault.core.recall.filters import Filter
from memvault.core.sources.catalogue import find_snapshot
from memvault.domain.claim import CandidateState, HeldPassage
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry
from memvault.domain.files import Author
from memvault.domain.forgetting import WITHHELD
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.reading import Format, Reading
from memvault.domain.source import Source
from memvault.errors import Forbidden
from memvault.features.files.tree import FileTree, content_of, is_partly_purged, joined, state_of
from memvault.text.copies import Occurrence
from memvault.text.secrets.finding import MASK, find_secrets


class ShownFile(NamedTuple):
    """A file's content for one caller."""

    content: bytes
    is_masked: bool
    passages: list[Entry[Memory]]
    """The memories in it."""


def shown(tree: FileTree, caller: Caller, file: Entry[Source]) -> ShownFile:
    """In a write, call it before appending."""
    vault, content = tree.vault, content_of(tree.vault, file)
    passages = list(vault.ledger.children(Memory, file.subject))
    withheld = set() if caller.contract.is_owner else _withheld_texts(tree, caller, file, passages)
    served = [e for e in passages if e.record.in_source and e.record.text not in withheld]
    if caller.contract.is_owner:
        return ShownFile(content, False, served)
    if is_partly_purged(vault, file):
        return ShownFile(joined(served), joined(served) != content, served)
    snapshot = find_snapshot(vault, file, None)
    reading = vault.store.snapshots.reading(file.subject, snapshot.sha256, snapshot.reader)
    if state_of(file).is_memory and not _is_writer(caller, file):  # Not admitted, for whatever reason.
        withheld |= {text for _, text in masked_passages(reading)} - {e.record.text for e in served}
    revoked = [] if _is_writer(caller, file) else list(RevokedWords(vault, tree.workspace).find(reading.text))
    if state_of(file).is_memory:  # Each passage goes by its own standing, which leaves the headings.
        revoked = [
            f for f in revoked if not any(p.start < f.end and f.start < p.end for p in reading.passages)
        ]
    text = _masked(reading, withheld, revoked)
    if snapshot.format in (Format.MARKDOWN, Format.TEXT):
        return (
            ShownFile(content, False, served)
            if text == reading.text
            else ShownFile(text.encode(), True, served)
        )
    # A conversation's reading leaves out the fields that it does not know.
    has_more = snapshot.format is Format.CONVERSATION and find_secrets(content.decode(errors="replace"))
    if has_more or text != reading.text:
        raise Forbidden(f"{state_of(file).path} holds what this token may not read, and cannot be masked.")
    return ShownFile(content, False, served)


def holds_masks(content: bytes) -> bool:
    return MASK.encode() in content or WITHHELD.encode() in content


def _withheld_texts(
    tree: FileTree, caller: Caller, file: Entry[Source], passages: list[Entry[Memory]]
) -> set[str]:
    """Ended passages count too: moving a file out of the memory paths must uncover nothing."""
    viewer = open_viewer(tree.vault, tree.contract, tree.workspace_name)
    statuses = tree.contract.checks_of(None).statuses
    fit = Filter(viewer, statuses)

    def is_withheld(entry: Entry[Memory]) -> bool:
        if entry.record.withdrawal or not viewer.gate.permits(entry.position):
            return True
        is_particular = entry.record.in_source and statuses != frozenset(Freshness)
        return is_particular and not fit.passes(entry)

    is_writer = _is_writer(caller, file)
    held = (entry.record for entry in tree.vault.ledger.children(HeldPassage, file.subject))
    return {entry.record.text for entry in passages if is_withheld(entry)} | {
        each.passage.text
        for each in held
        if each.state is CandidateState.REJECTED or (each.is_open and not is_writer)
    }


def _is_writer(caller: Caller, file: Entry[Source]) -> bool:
    """On a local vault, the owner and the agents share one id."""
    return state_of(file).writer == caller.id and state_of(file).author is not Author.OWNER


def _masked(reading: Reading, withheld: set[str], revoked: Iterable[Occurrence]) -> str:
    """Each line keeps its number."""
    spans = [(secret.start, secret.end, MASK) for secret in reading.secrets]
    spans += ((p.start, p.end, WITHHELD) for p, text in masked_passages(reading) if text in withheld)
    spans += ((each.start, each.end, WITHHELD) for each in revoked)
    parts, cursor = [], 0
    for start, end, mark in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > cursor:
            parts += [
                reading.text[cursor:start],
                mark,
                "\n" * reading.text.count("\n", max(start, cursor), end),
            ]
            cursor = end
    return "".join(parts) + reading.text[cursor:]
