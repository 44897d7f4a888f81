"""The geometry of the two pictures: an entity's neighbourhood, and a fact's values over time."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memvault.domain.memory_view import MemoryView
from memvault.features.graph.api import Edge, Entity

ROW = 46
BOX_HEIGHT = 36
BOX_PADDING = 11
MARGIN = 4
BEND = 30
NAME_LETTER, LABEL_LETTER = 8, 6.4
"""A generous width for one letter, since the server cannot measure the browser's font."""
NAME_LETTERS_MAX, LABEL_LETTERS_MAX = 20, 18
AXIS_MARGIN = 2
SPAN_MIN = timedelta(minutes=1)
BAR_MIN = 0.6


@dataclass
class Box:
    """An entity in the picture, with the line that leads to it."""

    entity: Entity
    edge: Edge | None = None
    """The one that leads to it."""
    is_echo: bool = False
    children: list["Box"] = field(default_factory=list)
    x: float = 0
    y: float = 0
    width: float = 0
    line: str = ""
    """As SVG path data, from its parent."""
    label_x: float = 0

    @property
    def hop(self) -> int:
        return self.edge.hop if self.edge else 0

    @property
    def name(self) -> str:
        return _shortened(self.entity.name, NAME_LETTERS_MAX)

    @property
    def label(self) -> str:
        return _shortened(self.edge.label.replace("_", " "), LABEL_LETTERS_MAX) if self.edge else ""

    @property
    def is_object(self) -> bool:
        return self.edge is not None and self.edge.object == self.entity


@dataclass(frozen=True)
class GraphPicture:
    """A neighbourhood, from left to right, with a column for each hop.

    Every edge has a line of its own, so no label ever covers another. An entity that is reached a second time
    is therefore drawn a second time, as an echo.
    """

    boxes: list[Box]
    width: float
    height: float
    box_height: int = BOX_HEIGHT
    padding: int = BOX_PADDING


def draw_neighbourhood(centre: Entity, edges: Sequence[Edge]) -> GraphPicture:
    """`edges` come the nearest first."""
    root = _tree(centre, edges)
    boxes = list(_descent(root))
    leaves = [box for box in boxes if not box.children]
    for row, leaf in enumerate(leaves):
        leaf.y = MARGIN + ROW * (row + 0.5)
    for box in reversed(boxes):
        if box.children:
            box.y = (box.children[0].y + box.children[-1].y) / 2
    right_edge = _set_columns(boxes)
    for parent in boxes:
        for box in parent.children:
            _connect(parent, box)
    return GraphPicture(boxes, right_edge + MARGIN, 2 * MARGIN + ROW * len(leaves))


def _tree(centre: Entity, edges: Sequence[Edge]) -> Box:
    placed = {centre: Box(centre)}
    for edge in edges:
        for near, far in ((edge.subject, edge.object), (edge.object, edge.subject)):
            if near in placed and placed[near].hop == edge.hop - 1:
                box = Box(far, edge, is_echo=far in placed and not far.is_value)
                placed[near].children.append(box)
                placed.setdefault(far, box)
                break
    return placed[centre]


def _descent(box: Box) -> Iterator[Box]:
    yield box
    for child in box.children:
        yield from _descent(child)


def _set_columns(boxes: Sequence[Box]) -> float:
    x: float = MARGIN
    for hop in range(max(box.hop for box in boxes) + 1):
        column = [box for box in boxes if box.hop == hop]
        if hop:
            x += BEND + 14 + round(LABEL_LETTER * max(_letters(box.label) for box in column))
        longest = max(max(_letters(box.name), 0.8 * _letters(box.entity.type)) for box in column)
        width = 2 * BOX_PADDING + round(NAME_LETTER * min(longest, NAME_LETTERS_MAX))
        for box in column:
            box.x, box.width = x, width
        x += width
    return x


def _connect(parent: Box, box: Box) -> None:
    start = parent.x + parent.width
    middle, box.label_x = start + BEND / 2, start + BEND
    box.line = f"M{start} {parent.y}C{middle} {parent.y} {middle} {box.y} {box.label_x} {box.y}H{box.x}"


def _letters(text: str) -> float:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _shortened(text: str, letters_max: int) -> str:
    text = " ".join(text.split())
    if _letters(text) <= letters_max:
        return text
    text = text[: letters_max - 1]
    while _letters(text) >= letters_max:
        text = text[:-1]
    return f"{text.rstrip()}…"


@dataclass(frozen=True)
class TimelineRow:
    """Where one value lies on the axis, in percent of its width."""

    memory: MemoryView
    start: float
    width: float
    learned: float


@dataclass(frozen=True)
class Timeline:
    """A fact's values on one axis of time."""

    rows: list[TimelineRow]
    first: datetime
    last: datetime


def draw_timeline(values: Sequence[MemoryView], now: datetime) -> Timeline:
    moments = [at for each in values for at in (each.valid_from, each.valid_to, each.recorded_at) if at]
    first, last = min(moments, default=now), max((*moments, now))

    def place(moment: datetime) -> float:
        return round(
            AXIS_MARGIN + (100 - 2 * AXIS_MARGIN) * ((moment - first) / max(last - first, SPAN_MIN)), 2
        )

    def row(memory: MemoryView) -> TimelineRow:
        start, end = place(memory.valid_from), place(memory.valid_to) if memory.valid_to else 100
        return TimelineRow(memory, start, round(max(end - start, BAR_MIN), 2), place(memory.recorded_at))

    return Timeline(list(map(row, values)), first, last)
