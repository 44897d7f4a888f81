"""Keeping a note or a claim. The owner's word is admitted at once; anyone else's goes through admission."""

from memvault.app.claims.admitting import propose
from memvault.app.claims.attesting import attest_owner
from memvault.app.claims.book import ClaimBook
from memvault.app.deriving import Grounds
from memvault.app.dispatch import handles
from memvault.app.names import reconcile
from memvault.app.note_classes import require_usual_guard
from memvault.app.notes import Byline, record_note
from memvault.app.recording import record_passages
from memvault.app.sessions.turns import owners_turn
from memvault.app.vault import OpenVault
from memvault.app.viewing import find_memory, open_viewer
from memvault.app.writing import write_memories
from memvault.domain.claim import Candidate
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller
from memvault.domain.drafting import ClaimDraft, claim_from_passage, find_quote
from memvault.domain.entry import Entry, Written
from memvault.domain.errors import Forbidden, InvalidInput, NotFound
from memvault.domain.fields import checked_input
from memvault.domain.ids import IdKind, new_id
from memvault.domain.memory import Memory
from memvault.domain.relative_dates import past_time_in
from memvault.domain.source import Source
from memvault.domain.validity import if_said_in, stated_interval
from memvault.protocol.names import ReconcileRequest
from memvault.protocol.remembering import DERIVE, REMEMBER, DeriveRequest, RememberRequest, WriteReply

INPUTS_MAX = 20


@handles(REMEMBER)
def remember(vault: OpenVault, caller: Caller, request: RememberRequest) -> WriteReply:
    caller = caller.as_agent(request.workspace) if request.as_agent else caller
    is_owner = caller.contract.is_owner
    if not is_owner and (request.reliability or request.subject is None):
        raise Forbidden(
            "Only the owner keeps plain notes or sets reliability. Give a subject, key and value."
        )
    if not is_owner:
        require_usual_guard(vault.settings, request)
    if request.subject is None:
        return write_memories(vault, caller, request, lambda book: _keep_note(book, caller, request))
    with checked_input():
        draft = ClaimDraft.model_validate(
            request.model_dump(include={"subject", "key", "value", "type"}) | {"statement": request.text}
        )
    cited = _cited_passage(vault, caller, request, draft)
    doubts = _doubts_about_names(vault, caller, request.workspace, draft)

    def act(book: ClaimBook) -> Written:
        candidate = (
            _from_passage(book, caller, request, draft, cited)
            if cited
            else _from_note(book, caller, request, draft)
        )
        return Written(memories=(_submit(book, caller, candidate),))

    return write_memories(vault, caller, request, act, doubts)


@handles(DERIVE)
def derive(vault: OpenVault, caller: Caller, request: DeriveRequest) -> WriteReply:
    with checked_input():
        draft = ClaimDraft.model_validate(
            request.model_dump(include={"subject", "key", "value", "type"}) | {"statement": request.text}
        )
    grounds = Grounds.of(vault, caller, request.workspace, request.query)
    if not 0 < (count := len(grounds.answer.results)) <= INPUTS_MAX:
        raise InvalidInput(f"query: it gives {count} memories, and a claim rests on 1 to {INPUTS_MAX}.")

    def act(book: ClaimBook) -> Written:
        claim = grounds.claim(book, draft)
        return Written(memories=(_submit(book, caller, Candidate(claim=claim, proposer=caller.name)),))

    return write_memories(vault, caller, request, act)


def _cited_passage(
    vault: OpenVault, caller: Caller, request: RememberRequest, draft: ClaimDraft
) -> Entry[Memory] | None:
    viewer = open_viewer(vault, caller.contract, request.workspace)
    if request.cites:
        return find_memory(viewer, request.cites)
    if caller.contract.is_owner:
        return None
    return owners_turn(vault, viewer, vault.store.workspace_id(request.workspace), request.session, draft)


def _keep_note(book: ClaimBook, caller: Caller, request: RememberRequest) -> Written:
    said_at = request.said_at or book.write.now.astimezone(request.zone)
    start, end = stated_interval(request.valid_from, request.valid_to, said_at, said_at)
    reliability = request.reliability or Reliability.DIRECT_NOTE
    byline = Byline(caller.name, reliability, request.sensitivity, request.domain)
    note = record_note(book, request.text, byline, start)
    added, _ = record_passages(
        book, note.source.subject, [passage.but(valid_to=end) for passage in note.passages]
    )
    return Written(memories=tuple(entry.subject for entry in added), secrets=note.secrets)


def _from_note(book: ClaimBook, caller: Caller, request: RememberRequest, draft: ClaimDraft) -> Candidate:
    said_at = request.said_at or book.write.now.astimezone(request.zone)
    start, end = stated_interval(
        request.valid_from, request.valid_to, said_at, past_time_in(request.text, said_at) or said_at
    )
    reliability = request.reliability or (
        Reliability.DIRECT_NOTE if caller.contract.is_owner else Reliability.INFERENCE
    )
    byline = Byline(caller.name, reliability, request.sensitivity, request.domain)
    note = record_note(book, request.text, byline, start)
    claim = draft.as_claim(note.evidence, note.source.record, start, book.write.now).but(
        stated_end=end, said_at=said_at
    )
    return Candidate(claim=claim, proposer=caller.name, self_attested=True)


def _from_passage(
    book: ClaimBook, caller: Caller, request: RememberRequest, draft: ClaimDraft, cited: Entry[Memory]
) -> Candidate:
    passage = book.vault.ledger.latest(Memory, cited.subject)
    if passage is None or passage.record.has_ended(book.write.now):
        raise InvalidInput(f"cites: {cited.subject} is not a passage that still stands.")
    record = passage.record
    quote = find_quote(request.quote or record.text, record.text)
    if quote is None:
        raise InvalidInput(f"quote: it is not in the passage {cited.subject}.")
    said_at = min(record.said_at or record.valid_from, book.write.now)
    since, until = (
        words if caller.contract.is_owner else if_said_in(record.text, words)
        for words in (request.valid_from, request.valid_to)
    )
    start, end = stated_interval(since, until, said_at, past_time_in(quote, said_at) or said_at)
    source = _source(book.vault, record.evidence[0].source)
    claim = claim_from_passage(draft, passage, source, quote, start, book.write.now)
    claim = claim.but(stated_end=end, reliability=request.reliability or claim.reliability)
    return Candidate(claim=claim, proposer=caller.name)


def _submit(book: ClaimBook, caller: Caller, candidate: Candidate) -> str:
    if not caller.contract.is_owner:
        return propose(book, [candidate])[0]
    claim_id = new_id(IdKind.MEMORY)
    book.put(claim_id, candidate.claim.but(by_owner=True))
    attest_owner(book, claim_id, candidate.claim, caller.name)
    return claim_id


def _doubts_about_names(vault: OpenVault, caller: Caller, workspace: str, draft: ClaimDraft) -> list[str]:
    """Only a sure match is remapped. A likely one is pointed out."""
    names = reconcile(
        vault, caller, ReconcileRequest(workspace=workspace, subject=draft.subject, key=draft.key)
    )
    return [
        f"The {field} {name.name!r} is new, and resembles {name.similar[0]!r}. See `memvault audit`."
        for field, name in (("subject", names.subject), ("key", names.key))
        if name and name.similar
    ]


def _source(vault: OpenVault, source_id: str) -> Source:
    entry = vault.ledger.latest(Source, source_id)
    if entry is None:
        raise NotFound(f"The source {source_id} is gone.")
    return entry.record
