"""`/profile.md`: current memory, as far as the caller may read it, with a citation for each line."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from memvault.app.recall import query
from memvault.app.sieve import Sieve
from memvault.app.vault import OpenVault
from memvault.app.viewing import open_viewer
from memvault.domain.contract import Caller
from memvault.domain.files import PROFILE_MARK
from memvault.domain.framing import quoted
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory
from memvault.domain.paths import PROFILE
from memvault.domain.query import Query
from memvault.projections.search.browsing import newest_first
from memvault.protocol.files import FileContent, FileInfo, FileKind
from memvault.protocol.memories import MemoryView
from memvault.protocol.recall import QueryRequest

CLAIMS_MAX = 100
PASSAGES_MAX = 20
LINE_CHARS_MAX = 320


def profile_memories(vault: OpenVault, caller: Caller, workspace: str) -> list[MemoryView]:
    """The newest claims, then the newest passages."""
    claims = query(vault, caller, QueryRequest(workspace=workspace, query=Query.select(limit=CLAIMS_MAX)))
    viewer = open_viewer(vault, caller.contract.for_use(None), workspace)
    allowed = viewer.gate.allow(viewer.position, viewer.as_of)
    positions = newest_first(allowed, unserved=False, words=None, source_id=None)
    entries = (vault.ledger.at(Memory, int(position)) for position in positions)
    sieve = Sieve(viewer, caller.contract.checks_of(None).statuses, has_folds=False)
    views = (viewer.view(entry) for entry in entries if entry and sieve.passes(entry))
    return [*claims.results, *islice((v for v in views if v.status is Freshness.FRESH), PASSAGES_MAX)]


def profile_of(memories: Sequence[MemoryView]) -> FileContent:
    content = PROFILE_MARK + "".join(f"{line}\n" for line in _lines(memories)).encode()
    info = FileInfo(
        path=PROFILE,
        kind=FileKind.FILE,
        size_bytes=len(content),
        modified_at=max((memory.recorded_at for memory in memories), default=None),
        sha256=hashlib.sha256(content).hexdigest(),
        read_only=True,
    )
    return FileContent(file=info, content=content)


def _lines(memories: Sequence[MemoryView]) -> Iterator[str]:
    sections = defaultdict(list)
    for memory in memories:
        sections[f"Claims: {memory.claim.type}" if memory.claim else "Recently noted"].append(memory)
    yield "# Profile"
    if not sections:
        yield "\nNothing is remembered here yet."
    for heading in sorted(sections):
        yield f"\n## {heading}\n"
        yield from map(_line, sections[heading])


def _line(memory: MemoryView) -> str:
    citation = memory.citations[0]
    notes = (
        memory.speaker and f"said by {quoted(memory.speaker)}",
        quoted(", ".join(filter(None, (citation.source, str(citation.locator))))),
        memory.status is not Freshness.FRESH and memory.status,
    )
    return f"- {quoted(memory.text, LINE_CHARS_MAX)} ({'; '.join(str(n) for n in notes if n)}) [{memory.id}]"
