"""Review: listing what waits for the owner, and carrying out their decisions."""

from collections import defaultdict

from memvault.core.memory.admission import admit, attest_owner
from memvault.core.memory.api import (
    DECIDE,
    REVIEW,
    DecideReply,
    DecideRequest,
    Queue,
    ReviewGroup,
    ReviewReply,
    ReviewRequest,
    ReviewVerdict,
    RuleRequest,
)
from memvault.core.memory.catalogue import claims_in
from memvault.core.memory.corrections import bare_statement, restate, withdraw
from memvault.core.memory.review_queues import (
    Listings,
    ReviewItem,
    bare,
    choices_of,
    choose,
    open_items,
    open_proposals,
    part_of,
)
from memvault.core.memory.rulings import rule
from memvault.core.memory.views import open_viewer
from memvault.core.memory.write_requests import finish_jobs
from memvault.core.memory.writer import MemoryWriter, memory_writer
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.admission import Outcome
from memvault.domain.claim import (
    MEMORY_KINDS,
    UNADMITTED_KINDS,
    Candidate,
    CandidateState,
    Claim,
    HeldPassage,
    Input,
)
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.entry import Entry, IdKind, Written, new_id
from memvault.domain.freshness import Event, after
from memvault.domain.job import Priority
from memvault.domain.memory import Withdrawal
from memvault.domain.names import RulingState
from memvault.errors import InvalidInput

_STATE_BY_VERDICT = {ReviewVerdict.APPROVE: RulingState.RATIFIED, ReviewVerdict.REJECT: RulingState.DISMISSED}


@handles(REVIEW)
def review(vault: OpenVault, caller: Caller, request: ReviewRequest) -> ReviewReply:
    items, proposals = open_items(vault, request.workspace), open_proposals(vault, request.workspace)
    choices = choices_of(vault, items, proposals)
    wanted = {
        name: each
        for name, each in choices.items()
        if request.queue in (None, each.queue) and bare(request.group or each.group) == bare(each.group)
    }
    by_group = defaultdict(list)
    for item in items:
        if choice := wanted.get(item.entry.subject):
            by_group[choice.group].append(item)
    viewer = open_viewer(vault, caller.contract, request.workspace)
    groups = [each for each in proposals if each.id in wanted]
    shown = [wanted[each.id] for each in groups]
    for group, members in by_group.items():
        numbers = range(len(members))[request.offset :][: request.limit]
        page = [members[number].entry for number in numbers]
        shown += [choices[entry.subject] for entry in page]
        groups.append(
            ReviewGroup(
                id=part_of(group, len(members), numbers),
                **vars(members[0].cause),
                count=len(members),
                items=tuple(map(viewer.view, page)),
                pinned_ids=tuple(choices[entry.subject].id for entry in page),
            )
        )
    if request.limit:
        Listings(vault, caller, request.workspace).note(shown, choices.values())
    positions = claims_in(vault, vault.store.workspace_id(request.workspace)).candidates.values()
    candidates = filter(None, (vault.ledger.at(Candidate, position) for position in positions))
    return ReviewReply(
        groups=tuple(sorted(groups, key=lambda group: (group.queue, -group.count))),
        pending_verification=sum(
            each.record.state is CandidateState.PENDING_VERIFICATION for each in candidates
        ),
    )


@handles(DECIDE)
def decide(vault: OpenVault, caller: Caller, request: DecideRequest) -> DecideReply:
    items, proposals = open_items(vault, request.workspace), open_proposals(vault, request.workspace)
    choices, listings = choices_of(vault, items, proposals), Listings(vault, caller, request.workspace)
    with vault.ledger.writing("decide", request.workspace, request.idempotency_key) as write:
        if not write.is_repeat:
            ids = choose(choices.values(), request.ids, listings.read())
            chosen = [item for item in items if item.entry.subject in ids]
            _require_fitting(vault, chosen, ids, request)
            workspace = vault.store.workspace_id(request.workspace)
            with memory_writer(vault, write, workspace, Priority.AWAITED) as writer:
                for item in chosen:
                    _carry_out(writer, caller, item, request)
                    writer.settle()  # The next item may be in the same slot.
            listings.close(queue for queue in Queue if queue in request.ids)
            write.append(new_id(IdKind.WRITE), Written(memories=tuple(filter(ids.__contains__, choices))))
        decided = vault.ledger.written_with(Written, write)[0].record.memories
    for proposal in proposals:
        if proposal.id in decided:  # Also after a first delivery that was cut short.
            state = _STATE_BY_VERDICT[request.verdict]
            rule(vault, caller, RuleRequest(workspace=request.workspace, id=proposal.id, state=state))
    finish_jobs(vault, request.workspace)
    return DecideReply(decided=decided)


def _require_fitting(
    vault: OpenVault, chosen: list[ReviewItem], ids: set[str], request: DecideRequest
) -> None:
    if request.verdict is ReviewVerdict.EDIT and len(chosen) < len(ids):
        raise InvalidInput("ids: a rename can only be approved or rejected. Propose another instead.")
    if len(chosen) > 1 and request.edits.keys() & {"text", "value"}:
        raise InvalidInput("ids: a text or a value can be given to one item at a time.")
    for entry in (item.entry for item in chosen):  # They were read before the write began.
        admitted = vault.ledger.latest_any(MEMORY_KINDS, entry.subject)
        waiting = vault.ledger.latest_any(UNADMITTED_KINDS, entry.subject)
        if (latest := admitted or waiting) is None or latest.position != entry.position:
            raise InvalidInput(f"ids: {entry.subject} has just changed. Nothing was decided. Look again.")


def _carry_out(writer: MemoryWriter, caller: Caller, item: ReviewItem, request: DecideRequest) -> None:
    ledger, item_id = writer.vault.ledger, item.entry.subject
    if held := ledger.latest(HeldPassage, item_id):
        _decide_passage(writer, caller, held, request.verdict)
        return
    stored, candidate = ledger.latest(Claim, item_id), ledger.latest(Candidate, item_id)
    claim = stored.record if stored else candidate and candidate.record.is_open and candidate.record.claim
    if not claim:  # An earlier decision of this batch settled it.
        return
    successor = None
    if request.verdict is ReviewVerdict.APPROVE:
        approved = _approved(writer, claim, item.cause.queue)
        if stored:
            writer.put(item_id, approved)
        elif candidate:
            _displace(writer, candidate.record.rival, item_id)
            admit(writer, candidate, approved)
        attest_owner(writer, item_id, approved, caller.name)
        return
    if request.verdict is ReviewVerdict.EDIT:
        text = bare_statement(claim, request.value) if request.value else claim.text
        successor = restate(
            writer, caller, claim, {"text": text} | request.edits, claim.valid_from, claim.stated_end, item_id
        )
    if stored is None and candidate:
        writer.write.revise(candidate, candidate.record.but(state=CandidateState.REJECTED))
    elif item.cause.queue is Queue.STALENESS and successor is None:  # It was true once.
        writer.put(item_id, claim.but(stated_end=writer.write.now))
    else:
        writer.put(
            item_id, claim.but(withdrawal=Withdrawal(reason="rejected in review", corrected_by=successor))
        )
    attest_owner(writer, item_id, claim, caller.name, Outcome.DISCARD)


def _decide_passage(
    writer: MemoryWriter, caller: Caller, held: Entry[HeldPassage], verdict: ReviewVerdict
) -> None:
    if verdict is ReviewVerdict.EDIT:
        raise InvalidInput(
            f"ids: {held.subject} is a verbatim passage, which can only be approved or rejected."
        )
    passage = held.record.passage
    if verdict is ReviewVerdict.REJECT:
        writer.write.revise(held, held.record.but(state=CandidateState.REJECTED))
        attest_owner(writer, held.subject, passage, caller.name, Outcome.DISCARD)
    else:
        writer.write.revise(held, held.record.but(state=CandidateState.ADMITTED))
        attest_owner(writer, held.subject, passage, caller.name)
        writer.put_passage(held.subject, passage.evidence[0].source, passage)
        _displace(writer, held.record.rival, held.subject)


def _displace(writer: MemoryWriter, rival_id: str | None, winner_id: str) -> None:
    """A claim held until now. A passage is corrected, so that the winner takes its place on the page."""
    rival = writer.vault.ledger.latest_any(MEMORY_KINDS, rival_id) if rival_id else None
    if rival and not rival.record.has_ended(writer.write.now):
        since = writer.write.now if isinstance(rival.record, Claim) else None
        withdraw(writer, rival, Withdrawal(reason="replaced in review", corrected_by=winner_id), since)


def _approved(writer: MemoryWriter, claim: Claim, queue: Queue) -> Claim:
    if queue is Queue.CONFLICT:
        return claim.but(by_owner=True, reliability=Reliability.OWNER_CORRECTION, learned_at=writer.write.now)
    if claim.derivation:
        inputs = tuple(
            Input(memory=each.memory, accepted_trouble=writer.trouble_with(each.memory))
            for each in claim.derivation.inputs
        )
        claim = claim.but(derivation=claim.derivation.model_copy(update={"inputs": inputs}))
    expires_at = claim.expires_at and writer.write.now + writer.vault.settings.temporary_for
    return claim.but(
        conditions=after(claim.conditions, Event.APPROVED), expires_at=expires_at, evidence_changed_at=None
    )
