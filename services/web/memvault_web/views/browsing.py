"""The pages that only read: asking, memories, the graph, sessions and the journal."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Response

from memvault.core.memory.api import HISTORY, INSPECT, TYPES
from memvault.core.recall.api import ASK, RECALL
from memvault.core.sources.api import BROWSE
from memvault.domain.memory_view import Conflict, MemoryView
from memvault.errors import NotFound
from memvault.features.access.api import READERS
from memvault.features.graph.api import ENTITIES, HOPS, HOPS_MAX, NEIGHBOURS
from memvault.features.journal.api import JOURNAL
from memvault.features.journal.periods import Span
from memvault.features.sessions.api import SESSIONS, WORKING_MAP, WORKING_OPEN, WORKING_SEARCH
from memvault_web.drawing import draw_neighbourhood, draw_timeline
from memvault_web.visit import SignedIn

router = APIRouter()
PAGE = 25
EDGES_DRAWN, EDGES_DRAWN_MAX = 30, 200
ENTITIES_A_PAGE = 48
INJECTED_SHOWN = 20


@router.get("/")
def ask(visit: SignedIn) -> Response:
    """Results come with every keystroke. An answer may cost a model's call, so it waits for Enter."""
    question = visit["q"]
    found = question and visit.call(RECALL, query=question, explain=True, **visit.times)
    answer = question and visit["answer"] and visit.call(ASK, question=question, **visit.times)
    cited: dict[str, Conflict | MemoryView] = {}
    if answer:
        cited = {rival.id: rival for memory in answer.memories for rival in memory.conflicts}
        cited |= {memory.id: memory for memory in answer.memories}
    return visit.page("ask.html", found=found, answer=answer, cited=cited)


@router.get("/memory")
def browse(visit: SignedIn) -> Response:
    filters = {name: visit[name] for name in ("words", "kind", "type", "source_id", "ended")}
    listed = visit.call(BROWSE, **filters, **visit.times, offset=visit.offset, limit=PAGE)
    is_filtered = any(filters.values()) or any(visit.times.values())
    return visit.page(
        "memories.html", listed=listed, per_page=PAGE, types=visit.call(TYPES).types, is_filtered=is_filtered
    )


@router.get("/memory/{memory_id}")
def show_memory(visit: SignedIn, memory_id: str) -> Response:
    details = visit.call(INSPECT, id=memory_id)
    values = visit.call(HISTORY, id=memory_id).memories if details.versions else ()
    place = next((index for index, each in enumerate(values) if each.id == memory_id), 0)
    offset = visit.offset if visit["offset"] else place - place % PAGE
    return visit.page(
        "memory.html",
        details=details,
        timeline=draw_timeline(values[offset : offset + PAGE], datetime.now(UTC)),
        values=len(values),
        offset=offset,
        per_page=PAGE,
        readers=visit.call(READERS, id=memory_id).readers,
    )


@router.get("/graph")
def show_graph(visit: SignedIn) -> Response:
    """A neighbourhood; or, until a name is given that has one, the entities to start from."""
    hops, limit = visit["hops"] or str(HOPS), EDGES_DRAWN_MAX if visit["more"] else EDGES_DRAWN
    near = picture = listed = None
    if entity := visit["entity"]:
        near = visit.call(NEIGHBOURS, entity=entity, hops=hops, limit=limit, **visit.times)
    if near and near.entity:
        picture = draw_neighbourhood(near.entity, near.edges)
    else:
        listed = visit.call(ENTITIES, offset=visit.offset, limit=ENTITIES_A_PAGE, **visit.times)
    return visit.page(
        "graph.html",
        near=near,
        picture=picture,
        listed=listed,
        per_page=ENTITIES_A_PAGE,
        hops=hops,
        hop_choices=[str(each) for each in range(1, HOPS_MAX + 1)],
    )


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
