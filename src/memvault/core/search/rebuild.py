"""Throwing the projections away and making them again from the ledger, with no parser or model."""

from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.vault.api import (
    REBUILD,
    RebuildReply,
)
from memvault.core.vault.dispatch import handles
from memvault.core.vault.registry import features
from memvault.core.vault.state import discard_followers
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.workspaces import workspace_names
from memvault.domain.contract import OWNER_CONTRACT, Caller
from memvault.domain.operation import Request


def recallable_count(vault: OpenVault, workspace: str) -> int:
    position, now = vault.ledger.head().position, vault.ledger.now()
    return Gate(corpus_of(vault, workspace), OWNER_CONTRACT).allow(position, now).count


@handles(REBUILD)
def rebuild(vault: OpenVault, caller: Caller, request: Request) -> RebuildReply:
    discard_followers(vault)
    for feature in features():
        feature.discard(vault)
    counts = [recallable_count(vault, workspace) for workspace in workspace_names(vault)]
    return RebuildReply(workspaces=len(counts), memories=sum(counts))
