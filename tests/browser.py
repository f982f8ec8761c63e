"""Drives the dashboard of a real server in Chromium."""

import os
import re
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright

from support import ROOT, lacking, need_node_modules

# Only ends a hang; no test depends on how long a page takes.
PATIENCE_MS = 40_000
REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`))"""
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Dashboard:
    """A tab, which notes each error and each request that leaves the server."""

    def __init__(self, context, server):
        self.server = server
        self.faults = []
        self.allowed = []
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(REPORT_VIOLATIONS)
        context.on("console", self.note_message)
        context.on("request", self.note_request)
        context.on("weberror", lambda fault: self.faults.append(f"uncaught: {fault.error}"))
        self.page = context.new_page()

    def open(self, path="/", *, token=True):
        """Loads an address as the server's link does, and returns the page once it is usable."""
        with_token = token and self.server.token
        fragment = f"#token={quote(self.server.token, safe='')}" if with_token else ""
        self.page.goto(self.server.url + path + fragment)
        self.settle()
        return self.page

    def settle(self):
        """Waits until nothing is loading."""
        busy = self.page.locator('[aria-busy="true"]')
        self.page.locator("h1").first.wait_for(state="attached")
        # An answer may bring a part that asks for more.
        while True:
            expect(busy).to_have_count(0)
            self.page.evaluate(TWO_FRAMES)
            if not busy.count():
                return

    def theme(self, name):
        """Sets the system's theme, `light` or `dark`."""
        self.page.emulate_media(color_scheme=name)
        expect(self.page.locator("html")).to_have_attribute("data-theme", name)

    def axe(self):
        """Asserts that axe finds no serious or critical violation."""
        need_node_modules(ROOT / "web")
        if not self.page.evaluate("'axe' in window"):
            axe = (ROOT / "web/node_modules/axe-core/axe.min.js").read_text(encoding="utf-8")
            self.page.evaluate(axe)
        report = self.page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        serious = [
            f"{violation['id']}: {node['html']}\n{node['failureSummary']}"
            for violation in report["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not serious, "\n".join(serious)

    def screenshots(self, name):
        """In both themes, if KNOCKON_SCREENSHOTS names a folder for them."""
        for theme in ("dark", "light") if (folder := os.environ.get("KNOCKON_SCREENSHOTS")) else ():
            self.theme(theme)
            self.page.screenshot(path=f"{folder}/{name}-{theme}.png", full_page=True)

    def allow_errors(self, pattern):
        """Expects errors that match, such as Chromium's note of a refused request."""
        self.allowed.append(pattern)

    def unexpected(self):
        return [it for it in self.faults if not any(re.search(ok, it) for ok in self.allowed)]

    def note_message(self, message):
        if message.type == "error":
            self.faults.append(f"{message.text} ({message.location['url']})")

    def note_request(self, request):
        if not request.url.startswith(self.server.url + "/"):
            self.faults.append(f"a request to {request.url}")


@pytest.fixture(scope="module")
def chromium():
    """Not for the session: while Playwright runs, no other test can call `asyncio.run`."""
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    program = program or lacking("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def dashboard(chromium, serve):
    """Gives a `Dashboard` for a server. It takes `serve` so as to close before the servers do."""
    tabs = []

    def start(server, **options):
        defaults = {
            "viewport": {"width": 1280, "height": 900},
            "permissions": ["clipboard-read", "clipboard-write"],
            "reduced_motion": "reduce",
        }
        tabs.append(Dashboard(chromium.new_context(**defaults | options), server))
        return tabs[-1]

    yield start
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.unexpected()] == []
