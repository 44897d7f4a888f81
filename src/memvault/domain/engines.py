"""How hard a recall searches, and where. It loads no Pydantic, since `memvault recall` does without."""

from enum import StrEnum


class Effort(StrEnum):
    """How hard a recall searches."""

    FAST = "fast"
    DEEP = "deep"


class Engine(StrEnum):
    """Where memory ids come from. None of them decides what is served."""

    WORKING = "working"
    LOCAL = "local"
    GRAPH = "graph"
    HINDSIGHT = "hindsight"
