"""With SCREENSHOTS set to a folder, this also saves a picture of each view there."""

import os
from pathlib import Path

from memvault_web.service import ROUTERS
from tests.support import showcase

NO_PAGES = ("/sign-in", "/signed-out", "/alive", "/picture", "/original", "/import/{import_id}")
LOOKS = (("light", 1280), ("dark", 1280), ("light", 375))


def test_each_view_is_accessible_in_light_and_dark_and_fits_a_phone(tab, owner, notes, url, entailer):
    views, faults = showcase.fill(owner, notes), []
    for name, address in (*views.items(), ("sign-in", "/signed-out")):
        assert tab.page.goto(url + address).ok, name
        assert tab.page.evaluate("[...document.images].every(image => image.naturalWidth)"), name
        for scheme, width in LOOKS:
            tab.page.emulate_media(color_scheme=scheme)
            tab.page.set_viewport_size({"width": width, "height": 800})
            if width > 375:
                faults += [(name, scheme, *fault) for fault in tab.accessibility_faults()]
            if tab.page.evaluate("document.documentElement.scrollWidth") > width:
                faults.append((name, "is wider than", width))
            if folder := os.environ.get("SCREENSHOTS"):
                tab.page.screenshot(path=Path(folder, f"{name}-{scheme}-{width}.png"), full_page=True)
    assert faults == []
    paths = [address.partition("?")[0] for address in views.values()]
    for route in (route for router in ROUTERS for route in router.routes if "GET" in route.methods):
        assert route.path.endswith(NO_PAGES) or any(map(route.path_regex.match, paths)), route.path
