"""Correcting, retracting, revoking and forgetting, and deciding on what waits for review."""

from contextlib import suppress
from datetime import time

from fastapi import APIRouter, Response

from memvault.core.forgetting.api import PLAN_PURGE, PURGE, REVOKE, PurgePlan
from memvault.core.memory.api import CORRECT, DECIDE, INSPECT, RETRACT, REVIEW, ReviewVerdict
from memvault.domain.contract import ActionState
from memvault.domain.entry import IdKind
from memvault.domain.forgetting import Certificate
from memvault.errors import InvalidInput, NotFound
from memvault.features.access.api import DECIDE_ACTION, LIST_ACTIONS
from memvault_web.visit import SignedIn, Visit

router = APIRouter()
CHOSEN_MAX = 200
ITEMS_A_GROUP = 10
ITEMS_A_PAGE = 25
_DONE = {ReviewVerdict.APPROVE: "Approved", ReviewVerdict.REJECT: "Rejected", ReviewVerdict.EDIT: "Edited"}


@router.get("/correct")
def offer_corrections(visit: SignedIn) -> Response:
    return visit.page(
        "correct.html", memories=[visit.call(INSPECT, id=each).memory for each in _chosen(visit)]
    )


@router.post("/correct")
def correct(visit: SignedIn) -> Response:
    changes = {}
    for memory_id in _chosen(visit):
        memory, typed = visit.call(INSPECT, id=memory_id).memory, visit[f"new {memory_id}"]
        if typed is None:
            raise InvalidInput("A correction cannot be empty. To say that it never was true, retract it.")
        if typed.strip() != (memory.claim.value if memory.claim else memory.text).strip():
            changes[memory_id] = {"value" if memory.claim else "text": typed}
    if not changes:
        raise InvalidInput("Nothing was changed.")
    start = visit.moment("since", time.min)
    since = start and start.isoformat()
    written = [
        visit.call(
            CORRECT,
            each,
            id=each,
            valid_from=since,
            reason=visit["reason"],
            if_unchanged_since=visit.shown(each),
            **change,
        )
        for each, change in changes.items()
    ]
    after = f"/memory/{written[0].id}" if len(written) == 1 else "/memory"
    return visit.done(f"Corrected {len(written)}.", visit.url(after))


@router.post("/retract")
def retract(visit: SignedIn) -> Response:
    done = [
        visit.call(RETRACT, each, id=each, if_unchanged_since=visit.shown(each)) for each in _chosen(visit)
    ]
    return visit.done(f"Retracted {len(done)}.", visit.url("/memory"))


@router.post("/revoke")
def revoke(visit: SignedIn) -> Response:
    done = [
        visit.call(REVOKE, each, target=each, revoked=not visit["undo"], if_unchanged_since=visit.shown(each))
        for each in _chosen(visit)
    ]
    places = ", ".join(sorted({copy.source for standing in done for copy in standing.copies}))
    told = f"{'Reinstated' if visit['undo'] else 'Revoked'} {len(done)}"
    return visit.done(f"{told}, and the copies in {places}." if places else f"{told}.", visit.url("/memory"))


@router.get("/forget")
def plan_forgetting(visit: SignedIn) -> Response:
    plans = _plans(visit)
    return visit.page("forget.html", plans=plans, name=_name_to_type(plans))


@router.post("/forget")
def forget(visit: SignedIn) -> Response:
    plans = _plans(visit)
    if (visit["confirm"] or "").strip() != _name_to_type(plans):
        raise InvalidInput(f"Nothing was forgotten. To go on, type exactly: {_name_to_type(plans)}")
    if held := sorted({label for plan in plans for label in plan.on_hold}):
        raise InvalidInput(f"Nothing was forgotten: {', '.join(held)} is on legal hold.")
    if visit["plan"] and visit.fields.getlist("plan") != [plan.digest for plan in plans]:
        raise InvalidInput("Nothing was forgotten: the plan has changed since it was shown. Reload the page.")
    certificates: list[Certificate] = []
    for plan in plans:
        digest = None if certificates else plan.digest  # One purge changes the plans of the next.
        with suppress(NotFound):  # It went with an earlier one.
            certificates.append(visit.call(PURGE, plan.id, target=plan.id, confirm=plan.id, plan=digest))
    return visit.page("forgotten.html", certificates=certificates)


def _chosen(visit: Visit) -> list[str]:
    chosen = list(dict.fromkeys(visit.fields.getlist("id")))
    if not 0 < len(chosen) <= CHOSEN_MAX:
        raise InvalidInput(f"Choose at least one, and at most {CHOSEN_MAX}.")
    return chosen


def _plans(visit: Visit) -> list[PurgePlan]:
    return [visit.call(PLAN_PURGE, target=each) for each in _chosen(visit)]


def _name_to_type(plans: list[PurgePlan]) -> str:
    if len(plans) > 1:
        return f"forget {len(plans)}"
    is_typable = plans[0].id.startswith(IdKind.SOURCE) and plans[0].name.isprintable()
    return plans[0].name.strip() if is_typable else plans[0].id


@router.get("/exceptions")
def list_exceptions(visit: SignedIn) -> Response:
    limit = ITEMS_A_PAGE if visit["group"] else ITEMS_A_GROUP
    review = visit.call(REVIEW, group=visit["group"], offset=visit.offset, limit=limit)
    actions = visit.call(LIST_ACTIONS)
    waiting = [each for each in actions.actions if each.state is ActionState.WAITING and not visit["group"]]
    return visit.page(
        "exceptions.html",
        review=review,
        actions=waiting[:ITEMS_A_PAGE],
        actions_waiting=len(waiting),
        elsewhere=actions.waiting_elsewhere,
        per_page=limit,
    )


@router.post("/exceptions/decide")
def decide(visit: SignedIn) -> Response:
    if not (ids := visit.fields.getlist("id")):
        raise InvalidInput("Select at least one item first.")
    edits = {name: visit[name] for name in ("text", "subject", "key", "value", "type")}
    decided = visit.call(DECIDE, verdict=visit["verdict"], ids=ids, **edits).decided
    return visit.done(
        f"{_DONE[ReviewVerdict(visit['verdict'] or '')]} {len(decided)}.", visit.url("/exceptions")
    )


@router.post("/exceptions/action")
def decide_action(visit: SignedIn) -> Response:
    action = visit.call(DECIDE_ACTION, id=visit["id"], sha256=visit["sha256"])
    return visit.done(f"The action is {action.state}.", visit.url("/exceptions"))
