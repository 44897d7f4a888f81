from contextlib import suppress
from datetime import timedelta

from fastapi import APIRouter, Response

from memvault.core.memory.api import INSPECT
from memvault.errors import NotFound
from memvault.features.journal.api import JOURNAL
from memvault.features.journal.periods import Span
from memvault.features.sessions.api import SESSIONS, WORKING_MAP, WORKING_OPEN, WORKING_SEARCH
from memvault_web.visit import SignedIn

router = APIRouter()

PAGE = 25
INJECTED_SHOWN = 20


@router.get("/sessions")
def list_sessions(visit: SignedIn) -> Response:
    sessions = visit.call(SESSIONS, offset=visit.offset, limit=PAGE + 1).sessions
    return visit.page(
        "sessions.html", sessions=sessions[:PAGE], total=visit.offset + len(sessions), per_page=PAGE
    )


@router.get("/sessions/{session_id}")
def show_session(visit: SignedIn, session_id: str) -> Response:
    about = {"working_set_id": session_id}
    active_map = visit.call(WORKING_MAP, **about).text
    (session,) = visit.call(SESSIONS, session=session_id).sessions
    injected = []
    for memory_id in session.injected[-INJECTED_SHOWN:]:
        with suppress(NotFound):  # It was forgotten since, or came from a shared workspace.
            injected.append(visit.call(INSPECT, id=memory_id).memory)
    found = visit.call(WORKING_SEARCH, **about, query=visit["q"], offset=visit.offset, limit=PAGE)
    return visit.page(
        "session.html", session=session, active_map=active_map, injected=injected, found=found, per_page=PAGE
    )


@router.get("/sessions/{session_id}/{event_id}")
def show_event(visit: SignedIn, session_id: str, event_id: str) -> Response:
    event = visit.call(WORKING_OPEN, working_set_id=session_id, event=event_id, offset=visit.offset)
    return visit.page("event.html", event=event, session_id=session_id)


@router.get("/journal")
def journal(visit: SignedIn) -> Response:
    period = visit.call(JOURNAL, span=visit["span"], date=visit["date"], zone=visit.zone_name, limit=100)
    return visit.page("journal.html", period=period, spans=Span, day=timedelta(days=1))
