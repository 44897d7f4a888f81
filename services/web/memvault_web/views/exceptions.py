from fastapi import APIRouter, Response

from memvault.core.memory.api import DECIDE, REVIEW, Verdict
from memvault.domain.contract import ActionState
from memvault.errors import InvalidInput
from memvault.features.access.api import DECIDE_ACTION, LIST_ACTIONS
from memvault_web.visit import SignedIn

router = APIRouter(prefix="/exceptions")

ITEMS_A_GROUP = 10
ITEMS_A_PAGE = 25
_DONE = {Verdict.APPROVE: "Approved", Verdict.REJECT: "Rejected", Verdict.EDIT: "Edited"}


@router.get("")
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


@router.post("/decide")
def decide(visit: SignedIn) -> Response:
    if not (ids := visit.fields.getlist("id")):
        raise InvalidInput("Select at least one item first.")
    edits = {name: visit[name] for name in ("text", "subject", "key", "value", "type")}
    decided = visit.call(DECIDE, verdict=visit["verdict"], ids=ids, **edits).decided
    return visit.done(f"{_DONE[Verdict(visit['verdict'] or '')]} {len(decided)}.", visit.url("/exceptions"))


@router.post("/action")
def decide_action(visit: SignedIn) -> Response:
    action = visit.call(DECIDE_ACTION, id=visit["id"], sha256=visit["sha256"])
    return visit.done(f"The action is {action.state}.", visit.url("/exceptions"))
