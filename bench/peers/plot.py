"""Recall against time, as a picture."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

OURS, OTHERS = "#0b6e4f", "#6b7280"


class Point(NamedTuple):
    name: str
    p95_ms: float
    recall: float


def draw(points: Sequence[Point], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, p95_ms, recall in points:
        colour = OURS if name.startswith("memvault") else OTHERS
        axes.scatter(p95_ms, recall, color=colour, zorder=2)
        axes.annotate(name, (p95_ms, recall), (0, 7), textcoords="offset points", ha="center", color=colour)
    axes.set(xscale="log", xlabel="95th percentile, ms", ylabel="Recall@10", ylim=(0, 1))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
