"""The extract job: the provider proposes claims for a batch of passages. None is admitted here."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain

from pydantic import ValidationError

from memvault.core.memory.admission import propose
from memvault.core.memory.catalogue import live_names
from memvault.core.memory.drafts import ClaimDraft, claim_from_passage, find_quote
from memvault.core.memory.revocations import RevokedWords
from memvault.core.memory.takeaways import takeaways_in
from memvault.core.memory.writer import memory_writer
from memvault.core.search.gate import Gate
from memvault.core.search.index import corpus_of
from memvault.core.vault.provider import may_send, required_provider
from memvault.core.vault.tasks import ExtractTask
from memvault.core.vault.vault import OpenVault
from memvault.core.vault.work import Commit, Work, nothing
from memvault.domain.claim import MEMORY_KINDS, Candidate, Extracted
from memvault.domain.classification import Sensitivity
from memvault.domain.contract import reading_up_to
from memvault.domain.entry import Entry
from memvault.domain.job import Job, JobKind, Priority
from memvault.domain.memory import Memory
from memvault.domain.session import Session
from memvault.domain.source import Source
from memvault.errors import InvalidInput
from memvault.models.extraction import (
    PROMPT_VERSION,
    Excerpt,
    Extraction,
    ProposedClaim,
    batches,
    names_that_fit,
)
from memvault.store.ledger import Write
from memvault.text.prose import stems
from memvault.text.relative_dates import if_said_in, resolve_time
from memvault.text.strings import estimate_tokens

STANDING_TOKENS_MAX = 1_500


def schedule_extraction(
    vault: OpenVault, workspace: str, passages: Sequence[Entry[Memory]], priority: Priority
) -> None:
    for batch in batches([excerpt_of(entry.record) for entry in passages]):
        vault.store.jobs.schedule(JobKind.EXTRACT, workspace, [passages[i].position for i in batch], priority)


def excerpt_of(passage: Memory) -> Excerpt:
    return Excerpt(passage.text, passage.context, passage.speaker, passage.said_at)


def is_unextracted(vault: OpenVault, passage: Entry[Memory]) -> bool:
    return vault.ledger.latest(Extracted, passage.subject) is None


def extract_claims(vault: OpenVault, job: Job) -> Work[Extraction] | Commit:
    passages = [entry for position in job.positions if (entry := _still_wanted(vault, position))]
    if not passages:
        return nothing
    extractor = f"{required_provider(vault).version} {PROMPT_VERSION}"
    standing = _standing_rulings(vault, job.workspace, passages)
    revoked = RevokedWords(vault, job.workspace)
    task = ExtractTask(
        excerpts=tuple(excerpt_of(revoked.without_headings(entry.record)) for entry in passages),
        known_names=_known_names(vault, job.workspace, (entry.record for entry in passages)),
        standing=tuple(standing.values()),
    )

    def commit(write: Write, extraction: Extraction) -> None:
        candidates = []
        for index, sent in enumerate(passages):
            if passage := _still_wanted(vault, sent.position):
                own = [proposal for proposal in extraction.claims if proposal.excerpt == index]
                usable = [
                    _replacing(candidate, proposal, list(standing))
                    for proposal in own
                    if (candidate := _candidate(vault, passage, proposal, extractor, write.now))
                ]
                write.revise(
                    passage,
                    Extracted(extractor=extractor, proposed=len(own), discarded=len(own) - len(usable)),
                )
                candidates += usable
        with memory_writer(vault, write, job.workspace, job.priority) as writer:
            propose(writer, candidates)

    return Work(task, commit)


def _still_wanted(vault: OpenVault, position: int) -> Entry[Memory] | None:
    """The owner may have edited, restricted or opted out since the job was scheduled."""
    scheduled = vault.ledger.at(Memory, position)
    passage = scheduled and vault.ledger.latest(Memory, scheduled.subject)
    if passage is None or passage.record.has_ended(vault.ledger.now()) or not is_unextracted(vault, passage):
        return None
    source = vault.ledger.latest(Source, passage.record.evidence[0].source)
    wanted = (
        source
        and source.record.extract
        and not source.record.missing_since
        and may_send(vault, source.record.sensitivity)
    )
    return passage if wanted else None


def _providers_gate(vault: OpenVault, workspace: str) -> Gate:
    limit = Sensitivity.RESTRICTED if may_send(vault, Sensitivity.RESTRICTED) else Sensitivity.HIGH
    return Gate(corpus_of(vault, workspace), reading_up_to(limit))


def _standing_rulings(vault: OpenVault, workspace: str, passages: Sequence[Entry[Memory]]) -> dict[str, str]:
    """By id, the takeaways that stood when a session said these passages.

    Not all may fit, so those that share words with the passages come first, and then the newest.
    """
    if not vault.ledger.has(Session, passages[0].record.evidence[0].source):
        return {}
    said_at = min(entry.record.valid_from for entry in passages)
    allowed = _providers_gate(vault, workspace).allow(vault.ledger.head().position, said_at)
    newest = (
        vault.ledger.latest_any(MEMORY_KINDS, each) for each in reversed(takeaways_in(vault, workspace).by_id)
    )
    texts = {
        entry.subject: entry.record.text
        for entry in newest
        if entry and entry.record.valid_from < said_at and allowed.holds(entry.position)
    }
    said = {stem for entry in passages for stem in stems(entry.record.text)}
    shared = {memory_id: said.intersection(stems(text)) for memory_id, text in texts.items()}
    holders = Counter(chain(*shared.values()))  # A word that many hold tells little.
    standing, room = {}, STANDING_TOKENS_MAX
    for memory_id in sorted(texts, key=lambda each: -sum(1 / holders[stem] for stem in shared[each])):
        if (tokens := estimate_tokens(texts[memory_id])) <= room:
            standing[memory_id], room = texts[memory_id], room - tokens
    return standing


def _replacing(candidate: Candidate, proposal: ProposedClaim, standing: Sequence[str]) -> Candidate:
    """It takes effect only if the verifier admits the claim."""
    named = tuple(standing[index] for index in dict.fromkeys(proposal.replaces) if 0 <= index < len(standing))
    return candidate.but(claim=candidate.claim.but(replaces=named))


def _known_names(vault: OpenVault, workspace: str, passages: Iterable[Memory]) -> dict[str, list[str]]:
    """Those that the passages mention come first, since not all will fit."""
    names = live_names(vault, workspace, _providers_gate(vault, workspace))
    text = " ".join(passage.indexed_text for passage in passages).casefold()
    order = sorted(names, key=lambda subject: (subject.casefold() not in text, -sum(names[subject].values())))
    return names_that_fit({subject: list(names[subject]) for subject in order})


def _candidate(
    vault: OpenVault, passage: Entry[Memory], proposal: ProposedClaim, extractor: str, now: datetime
) -> Candidate | None:
    record = passage.record
    quote = find_quote(proposal.quote, record.text)
    versions = vault.ledger.history(Source, record.evidence[0].source)
    try:
        draft = ClaimDraft.model_validate(
            proposal.model_dump(
                include={"subject", "key", "value", "statement", "entities", "relations", "uncertainty"}
            )
            | {"type": re.sub(r"\W+", "_", proposal.type.strip().lower())}
        )
    except ValidationError:
        return None
    if quote is None:
        return None
    anchor = record.said_at or record.valid_from
    # A document's own date says nothing about a line that was edited in later.
    is_dated = record.evidence[0].locator.message or record.valid_from <= versions[0].recorded_at
    valid_from = _time(proposal.valid_from, record.text, anchor) or (
        anchor if is_dated else record.valid_from
    )
    valid_to = _time(proposal.valid_to, record.text, anchor)
    claim = claim_from_passage(draft, passage, versions[-1].record, quote, valid_from, now).but(
        stated_end=valid_to if valid_to and valid_to > valid_from else None, may_coexist=proposal.many_values
    )
    return Candidate(claim=claim, proposer=extractor, temporary=proposal.temporary)


def _time(words: str | None, text: str, anchor: datetime) -> datetime | None:
    try:
        return resolve_time(own, anchor) if (own := if_said_in(text, words)) else None
    except InvalidInput:  # The claim is kept, from its evidence's own time.
        return None
