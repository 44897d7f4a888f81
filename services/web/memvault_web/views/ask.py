from fastapi import APIRouter, Response

from memvault.core.recall.api import ASK, RECALL
from memvault.domain.memory_view import Conflict, MemoryView
from memvault_web.visit import SignedIn

router = APIRouter()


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
