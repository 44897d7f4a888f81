"""Keeping a note or a claim. The owner's word is admitted at once; anyone else's goes through admission."""

from contextlib import suppress

from memvault.core.memory.admission import admit_passage, decide, propose, propose_verified, submit
from memvault.core.memory.api import (
    REMEMBER,
    ReconcileRequest,
    RememberRequest,
    WriteOutcome,
    WriteReply,
)
from memvault.core.memory.dialogue.archive import SPEAKERS
from memvault.core.memory.dialogue.hearing import Heard, heard_in_any, recent_sessions
from memvault.core.memory.dialogue.sessions import tie_to_session
from memvault.core.memory.dialogue.speech import Quote, quotes_for
from memvault.core.memory.drafts import ClaimDraft, claim_from_passage, find_quote, sentence_draft
from memvault.core.memory.names import reconcile
from memvault.core.memory.notes import Byline, record_note, usual_guards
from memvault.core.memory.passages import record_passages
from memvault.core.memory.views import find_memory, open_viewer
from memvault.core.memory.write_requests import write_memories
from memvault.core.memory.writer import MemoryWriter
from memvault.core.vault.dispatch import handles
from memvault.core.vault.vault import OpenVault
from memvault.domain.admission import Outcome, Signals, Verification
from memvault.domain.case import QUOTE_CHARS_MAX, narrowed
from memvault.domain.claim import MEMORY_KINDS, Candidate, Claim
from memvault.domain.classification import Reliability
from memvault.domain.contract import Caller, Contract
from memvault.domain.entry import Entry, Written
from memvault.domain.fields import VALUE_CHARS_MAX, checked_input
from memvault.domain.memory import Memory
from memvault.domain.policy import Policy
from memvault.domain.session import EventKind, Session
from memvault.domain.source import Source
from memvault.errors import Forbidden, InvalidInput, NotFound, Unavailable
from memvault.models.dialogue_check import refusals
from memvault.models.verifier import Verifier, needs_provider
from memvault.text.relative_dates import if_said_in, past_time_in, stated_interval

LESSON = "lesson"
OWN_WORDS = (
    "The user was not heard to say this, so it is kept as your own words and not as their rule. "
    "If they confirm it, call again."
)
NOT_REPLACED = "Your own words replace only an agent's. Ask the user whether what they said still holds."
OWN_FINDING = "If this is your own finding and not the user's word, call again with the type `lesson`."


@handles(REMEMBER)
def remember(vault: OpenVault, caller: Caller, request: RememberRequest) -> WriteReply:
    caller = caller.as_agent(request.workspace) if request.as_agent else caller
    is_owner = caller.contract.is_owner
    if not is_owner:
        request = _guarded(vault.policy, caller.contract, request)
    cited = _checked_references(vault, caller, request)
    if not is_owner and cited is None:
        return _remember_what_was_heard(vault, caller, request)
    if request.subject is None and cited is None:
        return write_memories(vault, caller, request, lambda writer: _keep_note(writer, caller, request))
    draft = _draft(request)

    def act(writer: MemoryWriter) -> Written:
        candidate = (
            _from_passage(writer, caller, request, draft, cited)
            if cited
            else _from_note(writer, caller, request, draft)
        )
        return Written(memories=(submit(writer, caller, candidate),))

    return write_memories(vault, caller, request, act, _doubts_about_names(vault, caller, request, draft))


def _guarded(policy: Policy, contract: Contract, request: RememberRequest) -> RememberRequest:
    """An agent may guard its note more than it must, never less."""
    if request.reliability:
        raise Forbidden("reliability: only the owner sets it. Leave it out.")
    least = usual_guards(policy, contract)
    for name, level in least.items():
        if (given := getattr(request, name)) and given.rank < level.rank:
            raise Forbidden(
                f"{name}: only the owner can guard a note less than the default, or than what its writer "
                f"may read. Give at least {level}, or leave it out."
            )
    return request.model_copy(update={name: getattr(request, name) or least[name] for name in least})


def _checked_references(vault: OpenVault, caller: Caller, request: RememberRequest) -> Entry[Memory] | None:
    """The passage that it cites. What it cites or replaces must be there for the caller to see."""
    if not (request.cites or request.replaces):
        return None
    viewer = open_viewer(vault, caller.contract, request.workspace)
    if unknown := [memory_id for memory_id in request.replaces if viewer.find(memory_id) is None]:
        raise NotFound(f"replaces: this workspace has no memory {unknown[0]}. A recall shows the ids.")
    return find_memory(viewer, request.cites) if request.cites else None


def _draft(request: RememberRequest) -> ClaimDraft:
    if request.subject is None and len(request.text.strip()) > VALUE_CHARS_MAX:
        raise InvalidInput(f"text: give one statement of at most {VALUE_CHARS_MAX} characters a call.")
    with checked_input():
        if request.subject is None:
            return sentence_draft(request.text, request.type)
        fields = request.model_dump(include={"subject", "key", "value", "type"})
        return ClaimDraft.model_validate(fields | {"statement": request.text})


def _doubts_about_names(
    vault: OpenVault, caller: Caller, request: RememberRequest, draft: ClaimDraft
) -> list[str]:
    """Only a sure match is remapped. A likely one is pointed out."""
    if request.subject is None:
        return []
    asked = ReconcileRequest(workspace=request.workspace, subject=draft.subject, key=draft.key)
    names = reconcile(vault, caller, asked)
    return [
        f"The {field} {name.name!r} is new, and resembles {name.similar[0]!r}. See `memvault audit`."
        for field, name in (("subject", names.subject), ("key", names.key))
        if name and name.similar
    ]


def _keep_note(writer: MemoryWriter, caller: Caller, request: RememberRequest) -> Written:
    said_at = request.said_at or writer.write.now.astimezone(request.zone)
    start, end = stated_interval(request.valid_from, request.valid_to, said_at, said_at)
    reliability = request.reliability or Reliability.DIRECT_NOTE
    byline = Byline(caller.name, reliability, request.sensitivity, request.domain)
    note = record_note(writer, request.text, byline, start)
    passages = [passage.but(valid_to=end, replaces=request.replaces) for passage in note.passages]
    added, _ = record_passages(writer, note.source.subject, passages)
    return Written(memories=tuple(entry.subject for entry in added), secrets=note.secrets)


def _from_note(
    writer: MemoryWriter,
    caller: Caller,
    request: RememberRequest,
    draft: ClaimDraft,
    session: Entry[Session] | None = None,
) -> Candidate:
    said_at = request.said_at or writer.write.now.astimezone(request.zone)
    start, end = stated_interval(
        request.valid_from, request.valid_to, said_at, past_time_in(request.text, said_at) or said_at
    )
    reliability = request.reliability or (
        Reliability.DIRECT_NOTE if caller.contract.is_owner else Reliability.INFERENCE
    )
    byline = Byline(caller.name, reliability, request.sensitivity, request.domain)
    note = record_note(writer, request.text, byline, start)
    if session:
        tie_to_session(writer, note.source.subject, session.subject)
    claim = draft.as_claim(note.evidence, note.source.record, start, writer.write.now).but(
        stated_end=end, said_at=said_at, replaces=request.replaces
    )
    return Candidate(claim=claim, proposer=caller.name, self_attested=True)


def _from_passage(
    writer: MemoryWriter, caller: Caller, request: RememberRequest, draft: ClaimDraft, cited: Entry[Memory]
) -> Candidate:
    passage = writer.vault.ledger.latest(Memory, cited.subject)
    if passage is None or passage.record.has_ended(writer.write.now):
        raise InvalidInput(f"cites: {cited.subject} is not a passage that still stands.")
    quote = find_quote(request.quote or passage.record.text, passage.record.text)
    if quote is None:
        raise InvalidInput(f"quote: it is not in the passage {cited.subject}.")
    return Candidate(claim=_quoting(writer, caller, request, draft, [(passage, quote)]), proposer=caller.name)


def _quoting(
    writer: MemoryWriter, caller: Caller, request: RememberRequest, draft: ClaimDraft, quotes: list[Quote]
) -> Claim:
    """It is dated and attributed by the first quote. All are of one source."""
    record, quote = quotes[0][0].record, quotes[0][1]
    said_at = min(record.said_at or record.valid_from, writer.write.now)
    since, until = (
        words if caller.contract.is_owner else if_said_in(record.text, words)
        for words in (request.valid_from, request.valid_to)
    )
    start, end = stated_interval(since, until, said_at, past_time_in(quote, said_at) or said_at)
    source, now = writer.vault.ledger.latest(Source, record.evidence[0].source), writer.write.now
    if source is None:
        raise NotFound(f"The source {record.evidence[0].source} is gone.")
    claims = [claim_from_passage(draft, each, source.record, words, start, now) for each, words in quotes]
    return claims[0].but(
        evidence=tuple(claim.evidence[0] for claim in claims),
        stated_end=end,
        reliability=request.reliability or claims[0].reliability,
        replaces=request.replaces,
    )


def _remember_what_was_heard(vault: OpenVault, caller: Caller, request: RememberRequest) -> WriteReply:
    """An agent's statement: a claim if the owner said it, else a refusal or the agent's own words."""
    draft = _draft(request)
    sessions = recent_sessions(
        vault, caller.contract, vault.store.workspace_id(request.workspace), request.session
    )
    heard = heard_in_any(vault, sessions, draft.statement)
    verification = _verified_now(vault, heard, draft) if heard else None
    is_said = (
        verification is not None and decide(Signals(verification=verification)).outcome is not Outcome.DISCARD
    )
    is_refused = verification is not None and not is_said
    if heard and not is_said and (not heard.is_on_the_matter or (is_refused and request.type == LESSON)):
        heard = None
    session = heard.session if heard else next(iter(sessions), None)
    if heard is None and (request.subject is None or request.type == LESSON):
        own = request.model_copy(update={"replaces": _agents_own(vault, request.replaces)})
        notices = [OWN_WORDS, *[NOT_REPLACED] * (own.replaces != request.replaces)]
        return write_memories(
            vault, caller, request, lambda writer: _keep_own_words(writer, caller, own, session), notices
        )

    def act(writer: MemoryWriter) -> Written:
        quotes = quotes_for(writer, heard, draft.statement, keeping=not is_refused) if heard else []
        if quotes:
            claim = _quoting(writer, caller, request, draft, quotes)
            candidate = Candidate(claim=claim, proposer=caller.name, from_dialogue=True)
        else:
            candidate = _from_note(writer, caller, request, draft, session)
        if heard and verification:
            return Written(memories=(propose_verified(writer, candidate, verification),))
        return Written(memories=tuple(propose(writer, [candidate])))

    reply = write_memories(vault, caller, request, act, _doubts_about_names(vault, caller, request, draft))
    if reply.outcome is WriteOutcome.REJECTED and heard:
        return reply.model_copy(
            update={"reasons": (*reply.reasons, *_particulars(heard, draft), OWN_FINDING)}
        )
    is_unheard = heard is None and reply.outcome is WriteOutcome.WAITING
    return reply.model_copy(update={"notices": (*reply.notices, OWN_FINDING)}) if is_unheard else reply


def _verified_now(vault: OpenVault, heard: Heard, draft: ClaimDraft) -> Verification | None:
    """Before the write, since what is written depends on it. None where a job must do it later."""
    case = heard.case(draft.statement, draft.subject, draft.key, draft.value)
    if not (vault.provider and needs_provider(case)):
        with suppress(Unavailable):
            return Verifier(vault.entailer, None, vault.session_model).verify(case)
    return None


def _particulars(heard: Heard, draft: ClaimDraft) -> list[str]:
    case = heard.case(draft.statement, draft.subject, draft.key, draft.value)
    unsaid = [word for at_fault in refusals(case, heard.dialogue).values() for word in at_fault]
    turns = (turn.said + f" (choosing: {turn.chosen})" * bool(turn.chosen) for turn in heard.dialogue.turns)
    said = narrowed("\n".join(turns), draft.statement, QUOTE_CHARS_MAX)
    return [f"Nobody said: {', '.join(unsaid)}."] * bool(unsaid) + [f"The user's words: {said}"]


def _agents_own(vault: OpenVault, memory_ids: tuple[str, ...]) -> tuple[str, ...]:
    entries = (vault.ledger.latest_any(MEMORY_KINDS, memory_id) for memory_id in memory_ids)
    return tuple(e.subject for e in entries if e and e.record.speaker == SPEAKERS[EventKind.REPLY])


def _keep_own_words(
    writer: MemoryWriter, caller: Caller, request: RememberRequest, session: Entry[Session] | None
) -> Written:
    byline = Byline(caller.name, Reliability.INFERENCE, request.sensitivity, request.domain)
    note = record_note(writer, request.text, byline, writer.write.now)
    if session:
        tie_to_session(writer, note.source.subject, session.subject)
    agent_session = session.record.agent_session if session else None
    said = {"speaker": SPEAKERS[EventKind.REPLY], "session": agent_session, "said_at": writer.write.now}
    passages = (passage.but(**said, replaces=request.replaces) for passage in note.passages)
    kept = tuple(admit_passage(writer, note.source.subject, passage).subject for passage in passages)
    return Written(memories=kept, secrets=note.secrets)
