"""Paging through a workspace's memories, for the owner. Only a page is ever unsealed."""

from dataclasses import replace

import numpy as np

from memvault.core.memory.catalogue import claims_in
from memvault.core.memory.views import open_viewer
from memvault.core.search.gate import newest_first
from memvault.core.sources.api import (
    BROWSE,
    BrowseReply,
    BrowseRequest,
    MemoryKind,
)
from memvault.core.sources.catalogue import find_source
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.claim import MEMORY_KINDS
from memvault.domain.contract import Caller
from memvault.domain.entry import id_number
from memvault.domain.names import plain_name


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
