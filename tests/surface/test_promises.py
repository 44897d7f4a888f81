"""Today's surface against the committed snapshots and reference pages."""

import pytest

from tools.surface.files import PAGES, SNAPSHOTS, breaks_since

pytestmark = pytest.mark.xdist_group("surface")  # They share the OpenAPI document, which is slow to make.


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)
def test_nothing_public_was_removed_or_narrowed(snapshot):
    problems = breaks_since(snapshot, SNAPSHOTS[snapshot]())
    assert not problems, "CONTRIBUTING.md says when to run: make reference BREAKING=1"


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.stem)
def test_the_reference_is_current(page):
    is_current = page.read_text("utf-8") == PAGES[page]()
    assert is_current, "Run `make reference`."


def test_every_setting_is_explained():
    (page,) = (path for path in PAGES if path.stem == "settings")
    rows = [line.split("|") for line in page.read_text("utf-8").splitlines() if line.startswith("| `")]
    assert rows
    assert [name for _, name, meaning, *_ in rows if not meaning.strip()] == []
