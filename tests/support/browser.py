"""A real Chromium in front of a real `memvault serve`."""

import json
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import lacking
from tests.support.npm import npm_package

AXE_VERSION = "4.14.1"
PATIENCE_MS = 90_000
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--no-first-run"]
_WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        lacking("Chromium on the path")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@contextmanager
def serving(cli, port=0):
    with cli.started("serve", "--port", str(port), "--json") as process:
        yield json.loads("".join(process.stdout.readline() for _ in range(3)))["url"]


class Tab:
    """A page that keeps its console's errors, and every address that it asks for."""

    def __init__(self, browser, **options):
        self.context = browser.new_context(**{"timezone_id": "Europe/Paris"} | options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.page, self.errors, self.requests = self.context.new_page(), [], []
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def follow(self, link):
        self.page.goto(link)
        expect(self.page.locator(".foot")).to_contain_text("Europe/Paris")

    def go(self, section):
        self.page.get_by_role("navigation", name="Main").get_by_role("link", name=section).click()
        expect(self.page.locator(".side [aria-current]")).to_contain_text(section)
        self.page.wait_for_load_state()

    def press(self, name, role="button"):
        self.page.wait_for_load_state()
        self.page.get_by_role(role, name=name, exact=True).first.click()

    def fill(self, label, text):
        self.page.wait_for_load_state()
        self.page.get_by_label(label).first.fill(text)

    def sees(self, text, within="main"):
        expect(self.page.locator(within).first).to_contain_text(text)

    def refused_with(self, text):
        """The browser logs each refusal, and this one was meant."""
        self.sees(text, "[role=alert]")
        assert "Failed to load resource" in self.errors.pop()

    def accessibility_faults(self):
        axe = npm_package("axe-core", AXE_VERSION) / "node_modules/axe-core/axe.min.js"
        self.page.evaluate(axe.read_text() + ";0")
        found = self.page.evaluate("tags => axe.run({runOnly: tags, preload: false})", _WCAG_AA)["violations"]
        return [(each["id"], each["nodes"][0]["html"]) for each in found]
