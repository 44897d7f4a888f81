"""What comes before a commit: staging a file, and saying what committing it would do. No entry is written."""

import hashlib
from itertools import islice

from memvault.core.memory.extraction import excerpt_of, is_unextracted
from memvault.core.memory.passages import masked_passages, standing_passages
from memvault.core.sources.api import (
    DESCRIBE,
    DISCARD,
    ESTIMATE,
    LIMITS,
    SCREEN,
    CommitRequest,
    CommittedFile,
    Described,
    DescribeReply,
    DiscardRequest,
    ExtractionEstimate,
    LimitsReply,
    Preview,
    ScreenReply,
    SecretPreview,
)
from memvault.core.sources.class_rules import front_matter_warnings
from memvault.core.sources.importing import Arrival, arrivals_of, require_a_provider, tombstones_on
from memvault.core.sources.reading_desk import read_file
from memvault.core.vault.dispatch import handles
from memvault.core.vault.provider import may_send
from memvault.core.vault.vault import OpenVault
from memvault.domain.admission import Reason
from memvault.domain.contract import Caller, Right
from memvault.domain.operation import Reply, Request
from memvault.domain.reading import Format, Reading
from memvault.errors import TooLarge
from memvault.models.extraction import estimate
from memvault.models.risks import risks_in
from memvault.store.database import explained_storage_errors
from memvault.store.staging import Staged
from memvault.text.secrets.finding import MASK

FLAGGED = (Reason.MEDICAL, Reason.LEGAL, Reason.FINANCIAL)
FLAGGED_CHARS_READ = 20_000
SECRETS_SHOWN = 5
SECRET_LEAD_CHARS = 40

BLANKED = "what was forgotten of it is left out; `--let-in` imports that too"


@handles(LIMITS)
def limits(vault: OpenVault, caller: Caller, request: Request) -> LimitsReply:
    return LimitsReply(limits=vault.settings.limits, rules=vault.policy.rules)


def stage(vault: OpenVault, caller: Caller, content: bytes, file_format: Format) -> Preview:
    caller.contract.require(Right.MANAGE)
    if cause := vault.settings.limits.oversize(file_format, len(content)):
        raise TooLarge(cause)
    sha256 = hashlib.sha256(content).hexdigest()
    with explained_storage_errors():
        staged = vault.store.staging.get(sha256, file_format)
        if staged is None:
            staged = Staged(content, read_file(vault, content, file_format))
            vault.store.staging.put(sha256, file_format, staged)
    return _preview(sha256, staged.reading)


@handles(DISCARD)
def discard(vault: OpenVault, caller: Caller, request: DiscardRequest) -> Reply:
    for file in request.files:
        vault.store.staging.discard(file.sha256, file.format)
    return Reply()


def _preview(sha256: str, reading: Reading) -> Preview:
    passages = list(masked_passages(reading))
    masked = (item for item in passages if reading.secrets and MASK in item[1])
    shown, risks = [], risks_in(reading.text[:FLAGGED_CHARS_READ])
    for passage, text in islice(masked, SECRETS_SHOWN):
        kinds = (s.kind for s in reading.secrets if s.end > passage.start and s.start < passage.end)
        if kind := next(kinds, None):
            lead = text.partition(MASK)[0].rpartition("\n")[2][-SECRET_LEAD_CHARS:]
            shown.append(SecretPreview(kind=kind, where=str(passage.locator), masked=lead + MASK))
    return Preview(
        sha256=sha256,
        passages=len(passages),
        secret_count=len(reading.secrets),
        secrets=tuple(shown),
        warnings=(*reading.warnings, *front_matter_warnings(reading)),
        flags=tuple(flag for flag in FLAGGED if flag in risks),
    )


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
