"""Where the pages and the snapshots are kept."""

from collections.abc import Callable
from pathlib import Path

import yaml

from memvault.client.mcp import catalogue, greeting
from tools.surface import commands, library, mcp_tools, routes, settings
from tools.surface.compatibility import breaks
from tools.surface.model import Surface

_REPOSITORY = Path(__file__).parents[2]
_REFERENCE = _REPOSITORY / "docs" / "reference"
_SNAPSHOTS = _REPOSITORY / "tests" / "surface" / "snapshots"
_NOTICE = "# Written by `make reference`. CONTRIBUTING.md says how this may change.\n"

PAGES: dict[Path, Callable[[], str]] = {
    _REFERENCE / "commands.md": commands.page,
    _REFERENCE / "routes.md": routes.page,
    _REFERENCE / "tools.md": mcp_tools.page,
    _REFERENCE / "settings.md": settings.page,
    greeting.LISTING_FILE: catalogue.listing,
}
SNAPSHOTS: dict[Path, Callable[[], Surface]] = {
    _SNAPSHOTS / "commands.yaml": commands.surface,
    _SNAPSHOTS / "openapi.yaml": routes.surface,
    _SNAPSHOTS / "tools.yaml": mcp_tools.surface,
    _SNAPSHOTS / "settings.yaml": settings.surface,
    _SNAPSHOTS / "library.yaml": library.surface,
}


def breaks_since(snapshot: Path, today: Surface) -> list[str]:
    promised = yaml.load(snapshot.read_text("utf-8"), yaml.CSafeLoader)
    return breaks(Surface(**promised), Surface(**today.snapshot()))


def save(snapshot: Path, today: Surface) -> None:
    text = yaml.dump(
        today.snapshot(), Dumper=yaml.CSafeDumper, default_flow_style=None, sort_keys=False, width=110
    )
    snapshot.write_text(_NOTICE + text, "utf-8")
