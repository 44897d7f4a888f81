"""Answers and reflections. Every sentence cites memory that was served, and that says it."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from memvault.core.memory.sentence_pairs import is_replaced_for
from memvault.core.memory.views import Viewer, open_viewer
from memvault.core.recall.api import (
    ASK,
    Angle,
    Answer,
    AskRequest,
    RecallReply,
    RecallRequest,
    RecallState,
    Result,
    Sentence,
)
from memvault.core.recall.recall import gravest_state, recall
from memvault.core.vault.dispatch import handles
from memvault.core.vault.provider import MeteredProvider, is_restricted, may_send
from memvault.core.vault.vault import OpenVault
from memvault.domain.admission import SUPPORTED_MIN
from memvault.domain.case import Case
from memvault.domain.claim import MEMORY_KINDS, Claim
from memvault.domain.classification import Sensitivity
from memvault.domain.contract import Caller
from memvault.domain.exchange import Exchange, Label
from memvault.domain.freshness import Freshness
from memvault.domain.memory import Memory, ReplacedBy
from memvault.domain.memory_view import MemoryView
from memvault.errors import Forbidden, Unavailable
from memvault.models.derivation import Purpose, Statements, derive
from memvault.models.providers.base import BadReply
from memvault.models.verifier import Verifier
from memvault.text.phrases import Phrases
from memvault.text.prose import folded, sentences, stems

MEMORIES_READ = 12
ANSWER_SHARE_OF_BEST = 0.8
SENTENCES_MAX = {Angle.ANSWER: 3, Angle.SUMMARY: 6, Angle.DECISIONS: 12, Angle.RISKS: 12, Angle.TIMELINE: 30}
TASK = """\
From the memories alone, answer the `question`, or give that topic's summary, decisions or risks, as the \
`angle` says. Stay close to a memory's wording. No statement at all is a good answer."""

_MARKUP = re.compile(r"\s*(?:$|(?:title|tags|aliases|date|created|sensitivity|domain|reliability):|> ?\[!)")
"""Front matter and the head of a callout name a topic, and say nothing of it."""
_RISK = Phrases(r"(?:risk|risque|danger|warning|cannot|fail|outage|deadline|block|concern|expire)\w*")


@handles(ASK)
def ask(vault: OpenVault, caller: Caller, request: AskRequest) -> Answer:
    wanted = RecallRequest(
        **request.model_dump(exclude={"question", "angle"}), query=request.question, limit=MEMORIES_READ
    )
    try:
        reply = recall(vault, caller, wanted)
    except Forbidden as refusal:
        return Answer(state=RecallState.FORBIDDEN, notices=(str(refusal),))
    results, notices, written_by = list(reply.results), list(reply.notices), "extraction"
    said: list[Sentence] = []
    if request.angle is Angle.TIMELINE:
        results, said = _timeline(vault, caller, request, results)
    elif results and vault.provider and all(_may_send(vault, result) for result in results):
        try:
            said, dropped = _written(vault, request, results)
            written_by = vault.provider.version if said else written_by
            if dropped:
                notices.append(f"{dropped} sentence(s) were dropped, as their citations do not support them.")
        except (Unavailable, BadReply) as failure:
            notices.append(f"The answer is extracted, not written: {str(failure).rstrip('.')}.")
    said = (said or list(_extracted(vault, request, results)))[: SENTENCES_MAX[request.angle]]
    cited = [result for result in results if any(result.id in sentence.cites for sentence in said)]
    shown = tuple({r.id: r for r in (*cited, *(r for r in results[:3] if r.conflicts))}.values())
    return Answer(
        state=_state(reply, shown),
        sentences=(*said, *_other_sides(results, said)),
        memories=shown,
        withheld=reply.withheld,
        written_by=written_by,
        notices=tuple(notices),
        receipt=reply.receipt,
    )


def _state(reply: RecallReply, cited: Sequence[Result]) -> RecallState:
    """An answer is as sound as the least sound memory that it rests on, wherever that ranked."""
    if reply.state is RecallState.RESTRICTED or not reply.results:
        return reply.state
    return gravest_state(cited) if cited else RecallState.NO_EVIDENCE


def _extracted(vault: OpenVault, request: AskRequest, results: Sequence[Result]) -> Iterator[Sentence]:
    """Verbatim sentences, which their citations support by construction."""
    asked, seen = stems(request.question), set()
    served = {result.id for result in results}
    for result in results:
        if result.replaced_by in served and _is_outdated(vault, result, request.question):
            continue
        own = [sentence.strip() for sentence in sentences(result.text) if not _MARKUP.match(sentence)]
        if request.angle is Angle.DECISIONS:
            heading = " ".join(result.context[-1:]).lower()
            is_decision = (result.claim and result.claim.type == "decision") or "decision" in heading
            chosen = own if is_decision else _decisions_in(vault, result.text)
        elif request.angle is Angle.RISKS:
            chosen = [
                sentence
                for sentence in own
                if result.status is not Freshness.FRESH or _RISK.are_in(folded(sentence))
            ]
        elif request.angle is Angle.ANSWER and result.score < ANSWER_SHARE_OF_BEST * results[0].score:
            break
        else:
            chosen = sorted(own, key=lambda sentence: -len(asked & stems(sentence)))[:1]
        yield from (Sentence(text=text, cites=(result.id,)) for text in chosen if text not in seen)
        seen.update(chosen)


def _is_outdated(vault: OpenVault, result: Result, question: str) -> bool:
    passage = vault.ledger.latest(Memory, result.id)
    return passage is None or is_replaced_for(passage.record, question)


def _decisions_in(vault: OpenVault, text: str) -> list[str]:
    marks = vault.session_model.fetch().marks(Exchange(prompt=text))
    return [text[mark.start : mark.end] for mark in marks if mark.label is Label.DECISION]


def _written(vault: OpenVault, request: AskRequest, results: Sequence[Result]) -> tuple[list[Sentence], int]:
    """The provider's sentences that their citations support, and how many others it wrote."""
    provider, purpose = (
        MeteredProvider(vault, "answer"),
        Purpose(Statements, TASK, SENTENCES_MAX[request.angle]),
    )
    shown = [
        each.model_dump(mode="json", include={"text", "context", "speaker", "status"}) for each in results
    ]
    derived = derive(provider, purpose, shown, question=request.question, angle=request.angle)
    verifier, kept = Verifier(vault.entailer, provider), []
    for statement in derived.statements:
        cited = [results[index] for index in statement.cites]
        grounds = "\n".join(result.text for result in cited)
        case = Case(statement.text, "", "", "", grounds, grounds, cited[0].context, cited[0].speaker)
        verdict = verifier.verify(case)
        if verdict.support >= SUPPORTED_MIN and not verdict.mismatches:
            kept.append(Sentence(text=statement.text, cites=tuple(result.id for result in cited)))
    return kept, derived.malformed + len(derived.statements) - len(kept)


def _timeline(
    vault: OpenVault, caller: Caller, request: AskRequest, results: list[Result]
) -> tuple[list[Result], list[Sentence]]:
    """With what each memory replaced, where the use allows history."""
    contract = caller.contract.for_use(request.use)
    found = {result.id: result for result in results if not _MARKUP.match(result.text)}
    for result in results if Freshness.HISTORICAL_ONLY in contract.checks_of(request.use).statuses else ():
        viewer = open_viewer(vault, contract, result.workspace, request.known_at)
        later = [result.id]
        while later:
            for earlier in _replaced_by(vault, viewer, later.pop()):
                if earlier.id not in found:
                    found[earlier.id] = Result(**dict(earlier), workspace=result.workspace, score=0)
                    later.append(earlier.id)
    dates = {each.id: _date_of(vault, each) for each in found.values()}
    ordered = sorted(found.values(), key=lambda result: dates[result.id])
    return ordered, [
        Sentence(text=f"{dates[each.id]:%Y-%m-%d}: {each.text}", cites=(each.id,)) for each in ordered
    ]


def _replaced_by(vault: OpenVault, viewer: Viewer, memory_id: str) -> Iterator[MemoryView]:
    entry = viewer.find(memory_id)
    slot = entry.parent if entry and isinstance(entry.record, Claim) else None
    ids = (
        *vault.ledger.subjects_under(Claim, slot or ""),
        *vault.ledger.subjects_under(ReplacedBy, memory_id),
    )
    for view in map(viewer.view, filter(None, map(viewer.find, ids))):
        is_own_value = not (view.withdrawal or (view.claim and view.claim.merged_into))
        if view.replaced_by and is_own_value and view.status is Freshness.HISTORICAL_ONLY:
            yield view


def _date_of(vault: OpenVault, result: Result) -> datetime:
    """A passage is valid from its import, but belongs to the date that its document gives itself."""
    passage = vault.ledger.latest(Memory, result.id)
    return (passage.record.said_at if passage else None) or result.valid_from


def _other_sides(results: Sequence[Result], said: Sequence[Sentence]) -> Iterator[Sentence]:
    """Both sides of a conflict are shown, whatever was written."""
    cited = {cite for sentence in said for cite in sentence.cites}
    disputed = (
        result
        for index, result in enumerate(results)
        if result.conflicts and (index < 3 or result.id in cited)
    )
    sides = {
        side: text
        for r in disputed
        for side, text in ((r.id, r.text), *((c.id, c.text) for c in r.conflicts))
    }
    return (Sentence(text=text, cites=(side,)) for side, text in sides.items() if side not in cited)


def _may_send(vault: OpenVault, result: Result) -> bool:
    entry = vault.ledger.latest_any(MEMORY_KINDS, result.id)
    return entry is not None and (
        may_send(vault, Sensitivity.RESTRICTED) or not is_restricted(vault, entry.record)
    )
