"""Looking through a workspace as its owner: sources, their lineage, bytes, text and changes, and memories.

Everything comes a page at a time, and only that page is unsealed.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, islice, pairwise

import numpy as np

from memvault.core.memory.catalogue import claims_in
from memvault.core.memory.passages import standing_passages
from memvault.core.memory.views import open_viewer
from memvault.core.search.gate import newest_first
from memvault.core.sources.api import (
    BROWSE,
    DIFF,
    FIND_SOURCES,
    LIST_SOURCES,
    PICTURE,
    READ_SOURCE,
    SHOW_SOURCE,
    Block,
    BrowseReply,
    BrowseRequest,
    Change,
    Cited,
    DiffLine,
    DiffReply,
    DiffRequest,
    FindSourcesReply,
    FindSourcesRequest,
    ListSourcesReply,
    ListSourcesRequest,
    MarkedStretch,
    MemoryKind,
    OriginalRequest,
    Picture,
    PictureRequest,
    ReadSourceRequest,
    SourceReply,
    SourceRequest,
    SourceText,
)
from memvault.core.sources.catalogue import (
    find_snapshot,
    find_source,
    snapshot_info,
    source_info,
    sources_in,
)
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Caller, Right
from memvault.domain.entry import Entry, id_number
from memvault.domain.forgetting import section_withheld
from memvault.domain.names import plain_name
from memvault.domain.reading import Format, Locator, Reading
from memvault.domain.source import Snapshot, Source
from memvault.errors import InvalidInput, TooLarge
from memvault.store.database import explained_storage_errors

Span = tuple[int, int]

BLOCKS_BEFORE_MARK = 12
CONTEXT_LINES = 3
COMPARED_LINES_MAX = 20_000
"""Comparing takes quadratic time at worst."""


@handles(LIST_SOURCES)
def list_sources(vault: OpenVault, caller: Caller, request: ListSourcesRequest) -> ListSourcesReply:
    entries = vault.ledger.current(Source, vault.store.workspace_id(request.workspace), after=request.after)
    page = list(islice(entries, request.limit))
    return ListSourcesReply(
        sources=tuple(source_info(vault, entry) for entry in page),
        next=page[-1].position if len(page) == request.limit else None,
    )


@handles(SHOW_SOURCE)
def show_source(vault: OpenVault, caller: Caller, request: SourceRequest) -> SourceReply:
    source = find_source(vault, request.workspace, request.source)
    return SourceReply(
        source=source_info(vault, source),
        snapshots=tuple(snapshot_info(vault, entry) for entry in _lineage(vault, source)),
        passages=len(standing_passages(vault, source.subject)),
    )


def original(vault: OpenVault, caller: Caller, request: OriginalRequest) -> bytes:
    caller.contract.require(Right.MANAGE)  # An original still holds its secrets.
    with explained_storage_errors():
        source = find_source(vault, request.workspace, request.source)
        snapshot = find_snapshot(vault, source, request.snapshot)
        return vault.store.snapshots.original(source.subject, snapshot.sha256)


@handles(READ_SOURCE)
def read_source(vault: OpenVault, caller: Caller, request: ReadSourceRequest) -> SourceText:
    source = find_source(vault, request.workspace, request.source)
    snapshot = find_snapshot(vault, source, request.snapshot)
    reading = vault.store.snapshots.reading(source.subject, snapshot.sha256, snapshot.reader)
    by_line = snapshot.format in (Format.MARKDOWN, Format.TEXT)
    spans = _line_spans(reading.text) if by_line else [(each.start, each.end) for each in reading.passages]
    marks = sorted(span for cited in request.cited if (span := _find(reading, cited)))
    first_marked = bisect_right(spans, marks[0][0], key=lambda span: span[0]) - 1 if marks else 0
    offset = max(0, first_marked - BLOCKS_BEFORE_MARK) if request.offset is None else request.offset
    blocks = (
        Block(
            locator=Locator(lines=(index + 1, index + 1)) if by_line else reading.passages[index].locator,
            speaker=None if by_line else reading.passages[index].speaker,
            pieces=tuple(_pieces(reading, spans[index], marks)),
        )
        for index in range(offset, min(offset + request.limit, len(spans)))
    )
    return SourceText(
        source=source_info(vault, source),
        snapshot=snapshot,
        blocks=tuple(blocks),
        offset=offset,
        total=len(spans),
    )


@handles(PICTURE)
def draw_page(vault: OpenVault, caller: Caller, request: PictureRequest) -> Picture:
    source = find_source(vault, request.workspace, request.source)
    snapshot = find_snapshot(vault, source, request.snapshot)
    if snapshot.format is not Format.PDF:
        raise InvalidInput(f"source: {source.record.label} is not a PDF file.")
    content = vault.store.snapshots.original(source.subject, snapshot.sha256)
    reading = vault.store.snapshots.reading(source.subject, snapshot.sha256, snapshot.reader)
    secrets = [reading.text[each.start : each.end] for each in reading.secrets]
    return Picture(png=vault.sandbox.draw_page(content, request.page, request.quotes, secrets))


@handles(DIFF)
def diff_snapshots(vault: OpenVault, caller: Caller, request: DiffRequest) -> DiffReply:
    source = find_source(vault, request.workspace, request.source)

    def lines_of(sha256: str | None) -> list[str]:
        snapshot = find_snapshot(vault, source, sha256)
        reading = vault.store.snapshots.reading(source.subject, snapshot.sha256, snapshot.reader)
        return [reading.shown(*span) for span in _line_spans(reading.text)]

    lines = list(_differences(lines_of(request.earlier), lines_of(request.snapshot)))
    return DiffReply(lines=tuple(lines[request.offset :][: request.limit]), total=len(lines))


@handles(FIND_SOURCES)
def find_sources(vault: OpenVault, caller: Caller, request: FindSourcesRequest) -> FindSourcesReply:
    known, part = (
        sources_in(vault, vault.store.workspace_id(request.workspace)),
        (request.label or "").casefold(),
    )
    matching = [
        each.id
        for each in known.in_order
        if part in each.folded_label and (request.standing is None or request.standing in each.standings)
    ]
    page = (vault.ledger.latest(Source, each) for each in matching[request.offset :][: request.limit])
    return FindSourcesReply(
        sources=tuple(source_info(vault, entry) for entry in page if entry),
        total=len(matching),
        counts=known.counts,
    )


@handles(BROWSE)
def browse(vault: OpenVault, caller: Caller, request: BrowseRequest) -> BrowseReply:
    viewer = open_viewer(vault, caller.contract, request.workspace, request.known_at)
    viewer = replace(viewer, as_of=request.as_of or viewer.clock)
    source = request.source_id and find_source(vault, request.workspace, request.source_id).subject
    allowed = viewer.gate.allow(viewer.position, viewer.as_of)
    positions = newest_first(allowed, unserved=request.ended, words=request.words, source_id=source)
    if request.kind or request.type:
        claims = claims_in(vault, vault.store.workspace_id(request.workspace)).claims
        wanted = request.type and plain_name(request.type)
        ids = [id_number(i) for i, each in claims.items() if not wanted or plain_name(each.type) == wanted]
        memories = allowed.corpus.memories
        is_claim = np.isin(
            memories.memory[memories.position.searchsorted(positions)], np.array(ids, np.uint64)
        )
        positions = positions[~is_claim if request.kind is MemoryKind.PASSAGE else is_claim]
    page = positions[request.offset : request.offset + request.limit]
    entries = (vault.ledger.at_any(MEMORY_KINDS, int(position)) for position in page)
    return BrowseReply(memories=tuple(viewer.view(entry) for entry in entries if entry), total=len(positions))


def _lineage(vault: OpenVault, source: Entry[Source]) -> list[Entry[Snapshot]]:
    """A file that was changed back appears twice, with one snapshot."""
    snapshots = vault.ledger.children(Snapshot, source.subject)
    versions = (version for entry in snapshots for version in vault.ledger.history(Snapshot, entry.subject))
    return sorted(versions, key=lambda entry: entry.position)


def _line_spans(text: str) -> list[Span]:
    starts = accumulate((len(line) + 1 for line in text.removesuffix("\n").split("\n")), initial=0)
    return [(start, following - 1) for start, following in pairwise(starts)]


def _find(reading: Reading, cited: Cited) -> Span | None:
    """At its locator, since the same words may stand elsewhere too."""
    places = [
        (p.start, p.end)
        for p in reading.passages
        if cited.locator in (p.locator, section_withheld(p.locator))
    ]
    starts = (reading.text.find(cited.quote, *place) for place in places)
    return next(((start, start + len(cited.quote)) for start in starts if start >= 0), None)


def _pieces(reading: Reading, block: Span, marks: Sequence[Span]) -> Iterator[MarkedStretch]:
    cuts = sorted({*block, *(edge for mark in marks for edge in mark if block[0] < edge < block[1])})
    for start, end in pairwise(cuts):
        yield MarkedStretch(text=reading.shown(start, end), marked=any(a <= start < b for a, b in marks))


def _differences(earlier: list[str], later: list[str]) -> Iterator[DiffLine]:
    # A long file that only grew is cheap to compare once its unchanged start is set aside.
    same = next((i for i, (a, b) in enumerate(zip(earlier, later, strict=False)) if a != b), None)
    skip = max(0, (min(len(earlier), len(later)) if same is None else same) - CONTEXT_LINES)
    if min(len(earlier), len(later)) - skip > COMPARED_LINES_MAX:
        raise TooLarge(f"These differ over more than {COMPARED_LINES_MAX:,} lines. Download both to compare.")
    for group in SequenceMatcher(None, earlier[skip:], later[skip:]).get_grouped_opcodes(CONTEXT_LINES):
        if skip + group[0][1]:
            yield DiffLine(change=Change.SKIPPED)
        for tag, *bounds in group:
            a, a_end, b, b_end = (skip + bound for bound in bounds)
            if tag == "equal":
                for i in range(a, a_end):
                    yield DiffLine(change=Change.SAME, earlier=i + 1, later=b + i - a + 1, text=earlier[i])
            else:
                yield from (
                    DiffLine(change=Change.REMOVED, earlier=i + 1, text=earlier[i]) for i in range(a, a_end)
                )
                yield from (
                    DiffLine(change=Change.ADDED, later=i + 1, text=later[i]) for i in range(b, b_end)
                )
