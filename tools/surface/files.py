"""Where the pages and the snapshots are kept."""

from collections.abc import Callable
from pathlib import Path

import yaml

from memvault.client.mcp import catalogue, greeting
from tools.surface import commands, library, mcp_tools, routes, settings
from tools.surface.model import Surface
from tools.surface.promises import breaks, promises_of, without_repeats

_REPOSITORY = Path(__file__).parents[2]
_REFERENCE = _REPOSITORY / "docs" / "reference"
_SNAPSHOTS = _REPOSITORY / "tests" / "surface" / "snapshots"
_NOTICE = "# Written by `make reference`. tools/surface/promises.py says how to read it.\n"

PAGES: dict[Path, Callable[[], str]] = {
    _REFERENCE / "commands.md": commands.page,
    _REFERENCE / "routes.md": routes.page,
    _REFERENCE / "tools.md": mcp_tools.page,
    _REFERENCE / "settings.md": settings.page,
    greeting.LISTING_FILE: catalogue.listing,
}
SNAPSHOTS: dict[Path, Callable[[], Surface]] = {
    _SNAPSHOTS / "commands.yaml": commands.surface,
    _SNAPSHOTS / "routes.yaml": routes.surface,
    _SNAPSHOTS / "tools.yaml": mcp_tools.surface,
    _SNAPSHOTS / "settings.yaml": settings.surface,
    _SNAPSHOTS / "library.yaml": library.surface,
}


def breaks_since(snapshot: Path, today: Surface) -> list[str]:
    return breaks(yaml.load(snapshot.read_text("utf-8"), yaml.CSafeLoader), promises_of(today))


def save(snapshot: Path, today: Surface) -> None:
    text = yaml.dump(without_repeats(promises_of(today)), Dumper=yaml.CSafeDumper, sort_keys=False, width=110)
    snapshot.write_text(_NOTICE + text, "utf-8")
