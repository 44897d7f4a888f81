from fastapi import APIRouter, Response

from memvault.features.graph.api import ENTITIES, HOPS, HOPS_MAX, NEIGHBOURS
from memvault_web.picture import draw_neighbourhood
from memvault_web.visit import SignedIn

router = APIRouter()

EDGES_DRAWN, EDGES_DRAWN_MAX = 30, 200
ENTITIES_A_PAGE = 48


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
