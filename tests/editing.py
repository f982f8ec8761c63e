"""Drives the packed extension in a real code-server, through Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import urllib.request
from contextlib import suppress
from pathlib import Path

from browser import PATIENCE_MS
from isolation import living_processes
from playwright.sync_api import expect

from support import ROOT, TIMEOUT, lacking

# scripts/isolated gives the tests a network of their own, so every port is free.
EDITOR_PORT = 8080
QUERY_PORT = 6170
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "telemetry.telemetryLevel": "off",
    "terminal.integrated.gpuAcceleration": "off",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}


class Editor:
    """A code-server with these extensions installed, and a window on the project."""

    def __init__(self, project, packages, chromium):
        self.project = project
        self.context = chromium.new_context(viewport={"width": 1280, "height": 800})
        self.context.set_default_timeout(PATIENCE_MS)
        self.data = project.root.with_name("editor")
        (self.data / "User").mkdir(parents=True)
        (self.data / "User/settings.json").write_text(json.dumps(SETTINGS))
        program = code_server()
        # conda-forge's launcher takes `node` from PATH, and needs the one beside it.
        path = os.pathsep.join([str(program.parent), project.env["PATH"]])
        # Without the binary's folder on PATH, only the packed binary can be found.
        folders = [it for it in path.split(os.pathsep) if not shutil.which("knockon", path=it)]
        env = project.env | {"PATH": os.pathsep.join(folders), "EXTENSIONS_GALLERY": "{}"}
        command = [program, "--user-data-dir", self.data, "--extensions-dir", self.data / "added"]
        project.spawn([*command, *(f"--install-extension={it}" for it in packages)], env=env)
        command += ["--auth", "none", "--bind-addr", f"127.0.0.1:{EDITOR_PORT}"]
        command += ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"]
        self.process = subprocess.Popen(
            command, env=env, stdin=subprocess.DEVNULL, start_new_session=True
        )
        until(lambda: fetch(EDITOR_PORT, "/healthz"))

    def open_window(self):
        self.page = self.context.new_page()
        address = f"http://127.0.0.1:{EDITOR_PORT}/?folder={self.project.root}"
        self.page.goto(address, timeout=TIMEOUT * 1000)
        self.status = self.page.locator('.statusbar-item[id="knockon.knockon.change"]')
        self.status.wait_for(timeout=TIMEOUT * 1000)
        return self.page

    def command(self, title):
        self.pick(f">{title}", title)

    def open_file(self, path):
        name = path.rpartition("/")[2]
        self.pick(path, name)
        expect(self.page.locator(f'.monaco-editor.focused[data-uri$="{path}"]')).to_be_visible()

    def pick(self, typed, label):
        self.page.keyboard.press("F1")
        widget = self.page.locator(".quick-input-widget")
        widget.locator("input[type=text]").fill(typed)
        widget.locator(".monaco-list-row").filter(has_text=label).first.click()

    def line(self, text):
        return self.page.locator(".view-line").filter(has_text=spaced(text)).first

    def marked_lines(self):
        """The numbers of the lines that have an icon in the gutter."""
        return self.page.evaluate("""() => {
            const top = (element) => Math.round(element.getBoundingClientRect().top);
            const icons = document.querySelectorAll(".glyph-margin-widgets [class*=TextEditorDecorationType]");
            const tops = new Set([...icons].map(top));
            const numbers = [...document.querySelectorAll(".line-numbers")];
            return numbers.filter((it) => tops.has(top(it))).map((it) => Number(it.textContent)).sort((a, b) => a - b);
        }""")  # noqa: E501

    def row(self, text):
        """A row of a tree, such as Problems or Artifacts."""
        return self.page.get_by_role("treeitem").filter(has_text=text)

    @property
    def chat(self):
        view = self.page.frame_locator('iframe.webview[src*="extensionId=knockon"]')
        return view.frame_locator("#active-frame")

    def screenshot(self, name):
        folder = os.environ.get("KNOCKON_SCREENSHOTS") or self.data
        self.page.screenshot(path=Path(folder) / f"{name}.png")

    def servers(self):
        """`{pid: parent}` of the packed binary's servers."""
        packed = str(self.data / "added")
        found = {
            pid: parent
            for pid, parent, words in processes()
            if words[0].startswith(packed) and "serve" in words
        }
        # A child looks like its parent until it has become git.
        return {pid: parent for pid, parent in found.items() if parent not in found}

    def close(self):
        self.context.close()
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def code_server():
    installed = ROOT / "target/code-server/bin"
    program = shutil.which("code-server", path=installed) or shutil.which("code-server")
    return Path(program or lacking("code-server is missing; scripts/try-extension installs it"))


def spaced(text):
    """The editor draws spaces as no-break spaces."""
    return re.compile(r"\s".join(map(re.escape, text.split())))


def processes():
    for pid in living_processes():
        with suppress(OSError):
            parent = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1]
            yield pid, int(parent), Path(f"/proc/{pid}/cmdline").read_text().split("\0")


def fetch(port, path, body=None):
    """The JSON answer, or None if nothing answers."""
    data = body and json.dumps(body).encode()
    address = f"http://127.0.0.1:{port}{path}"
    with suppress(OSError), urllib.request.urlopen(address, data, TIMEOUT) as reply:
        return json.load(reply)


def until(look, wanted=...):
    """Waits for `look` to give `wanted`, or else anything true, and returns that."""
    deadline = time.monotonic() + TIMEOUT / 2
    while True:
        seen = look()
        if seen if wanted is ... else seen == wanted:
            return seen
        assert time.monotonic() < deadline, f"still {seen!r}"
        time.sleep(0.2)
