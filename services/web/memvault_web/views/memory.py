from datetime import UTC, datetime

from fastapi import APIRouter, Response

from memvault.core.memory.api import HISTORY, INSPECT, TYPES
from memvault.core.sources.api import BROWSE
from memvault.features.access.api import READERS
from memvault_web.timeline import draw_timeline
from memvault_web.visit import SignedIn

router = APIRouter()

PAGE = 25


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
