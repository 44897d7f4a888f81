"""What committing staged files would do, for the plan. Nothing is written."""

from memvault.core.memory.extraction import excerpt_of, is_unextracted
from memvault.core.memory.passages import standing_passages
from memvault.core.sources.api import (
    DESCRIBE,
    ESTIMATE,
    SCREEN,
    CommitRequest,
    CommittedFile,
    Described,
    DescribeReply,
    ExtractionEstimate,
    ScreenReply,
)
from memvault.core.sources.importing import Arrival, arrivals_of, require_a_provider, tombstones_on
from memvault.core.vault.dispatch import handles
from memvault.core.vault.provider import may_send
from memvault.core.vault.vault import OpenVault
from memvault.domain.contract import Caller
from memvault.models.extraction import estimate

BLANKED = "what was forgotten of it is left out; `--let-in` imports that too"


@handles(DESCRIBE)
def describe(vault: OpenVault, caller: Caller, request: CommitRequest) -> DescribeReply:
    def described(arrival: Arrival | CommittedFile) -> Described:
        if isinstance(arrival, CommittedFile):
            return Described(outcome=arrival.outcome)
        source = arrival.source
        to_provider = source.extract and may_send(vault, source.sensitivity)
        return Described(
            sensitivity=source.sensitivity,
            domain=source.domain,
            reliability=source.reliability,
            to_provider=to_provider,
            kept_sha256=source.snapshot if arrival.blanked else None,
            reasons=(*arrival.reasons, BLANKED) if arrival.blanked else arrival.reasons,
        )

    return DescribeReply(files=tuple(map(described, arrivals_of(vault, request))))


@handles(SCREEN)
def find_forgotten(vault: OpenVault, caller: Caller, request: CommitRequest) -> ScreenReply:
    workspace = vault.store.workspace_id(request.workspace)
    return ScreenReply(forgotten=tuple(bool(tombstones_on(vault, workspace, file)) for file in request.files))


@handles(ESTIMATE)
def estimate_extraction(vault: OpenVault, caller: Caller, request: CommitRequest) -> ExtractionEstimate:
    require_a_provider(vault, request)
    excerpts, restricted = [], 0
    for arrival in arrivals_of(vault, request):
        if isinstance(arrival, CommittedFile) or not arrival.source.extract:
            continue
        if not may_send(vault, arrival.source.sensitivity):
            restricted += 1
            continue
        done = {e.record.text for e in standing_passages(vault, arrival.id) if not is_unextracted(vault, e)}
        excerpts += [
            excerpt_of(passage) for passage in arrival.passages(vault.clock()) if passage.text not in done
        ]
    provider = vault.provider.version if vault.provider else None
    return ExtractionEstimate(
        provider=provider, passages=len(excerpts), restricted_files=restricted, **estimate(excerpts)._asdict()
    )
