from enum import StrEnum


class Effort(StrEnum):
    FAST = "fast"
    DEEP = "deep"


class Engine(StrEnum):
    """Where memory ids come from. None of them decides what is served."""

    WORKING = "working"
    LOCAL = "local"
    GRAPH = "graph"
    HINDSIGHT = "hindsight"
