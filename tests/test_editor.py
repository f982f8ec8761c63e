"""The .vsix in a real editor. Starting one is slow, so one test walks through it all."""

import os
import re
import signal
import subprocess
import sys
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import pytest
from editing import QUERY_PORT, Editor, fetch, until
from playwright.sync_api import Error, expect

from support import KNOCKON, ROOT, need, need_node_modules

pytestmark = [pytest.mark.editor, pytest.mark.isolated]

CART = "src/shop/cart.py"
# A line is wider than its editor, and a click in its middle would scroll the window.
LINE_START = {"x": 120, "y": 8}


@pytest.fixture(scope="module")
def vsix(tmp_path_factory):
    need_node_modules(ROOT / "editor")
    folder = tmp_path_factory.mktemp("vsix")
    # Most of a debug binary is symbols, which are slow to pack.
    subprocess.run([need("strip"), "-o", folder / "knockon", KNOCKON], check=True)
    command = [ROOT / "scripts/extension", "--binary", "knockon", "--out", "knockon.vsix"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "knockon.vsix"


@pytest.fixture
def editor(shop, gemini, vsix, chromium):
    shop.apply("break-cart.patch")
    # The editor takes PATH from a login shell, so the task must find pytest in the project.
    shop.write({".venv/pyvenv.cfg": "", ".venv/.gitignore": "*\n"})
    (shop.root / ".venv/bin").symlink_to(Path(sys.executable).parent)
    with closing(Editor(shop, [vsix], chromium)) as editor:
        editor.open_window()
        yield editor
        with suppress(Error):
            editor.screenshot("last")


def test_the_package_holds_the_binary_and_no_source(vsix):
    with zipfile.ZipFile(vsix) as package:
        names = {name.removeprefix("extension/") for name in package.namelist()}
        assert package.getinfo("extension/bin/knockon").external_attr >> 16 & 0o111
        assert "TargetPlatform=" in package.read("extension.vsixmanifest").decode()
    assert {"dist/extension.js", "LICENSE.txt", "readme.md"} <= names
    assert {name.split("/")[0] for name in names if "/" in name} <= {"bin", "dist", "media"}


def test_a_working_day(editor, gemini):
    a_run_shows_untested_lines_the_failure_and_its_suspect(editor)
    marks_follow_an_edit_and_a_mended_test_leaves_problems(editor)
    chat_makes_an_artifact_that_an_edit_outdates(editor, gemini)
    the_tree_remakes_it_and_a_folder_s_generation_is_cancelled(editor, gemini)
    chat_asks_about_a_mistyped_folder_and_beside_a_preview(editor, gemini)
    a_query_finds_a_newly_saved_file(editor)
    a_killed_server_comes_back(editor)
    the_server_ends_with_the_window(editor)
    the_server_ends_with_a_crashed_editor(editor)


def a_run_shows_untested_lines_the_failure_and_its_suspect(editor):
    expect(editor.status).to_have_text("knockon: tests not run, no coverage recorded")
    editor.open_file(CART)
    editor.command("knockon: Run Affected Tests")
    expect(editor.status).to_have_text("knockon: 1 failing test, 3 untested lines")
    editor.screenshot("1-run")

    editor.command("Problems: Focus on Problems View")
    failure = "test_total_with_discount failed: AssertionError: assert 4490 == 4050"
    expect(editor.row(failure)).to_contain_text("Ln 16")
    suspect = editor.row("Most likely broke tests/test_cart.py::test_total_with_discount")
    expect(suspect).to_contain_text("Ln 22")
    suspect.click()
    until(editor.marked_lines, [25, 26, 27])
    editor.screenshot("2-problems")
    editor.line("del self.items").hover(position=LINE_START)
    expect(editor.page.get_by_text("this line changed, and no test ran it")).to_be_visible()


def marks_follow_an_edit_and_a_mended_test_leaves_problems(editor):
    keyboard = editor.page.keyboard
    editor.line("return subtotal - self.discount_percent").click(position=LINE_START)
    keyboard.press("End")
    keyboard.press("Shift+Home")
    keyboard.insert_text("return subtotal - percent_of(subtotal, self.discount_percent)")
    keyboard.press("Control+Enter")
    expect(editor.status).to_contain_text("1 unsaved file")
    until(editor.marked_lines, [26, 27, 28])

    keyboard.press("Control+s")
    expect(editor.status).to_contain_text("tests not run")
    expect(editor.row("failed before the latest edits")).to_be_visible()
    editor.status.hover()
    expect(editor.page.get_by_text("1 file changed since HEAD")).to_be_visible()
    editor.screenshot("3-edited")
    editor.page.mouse.move(640, 300)
    editor.command("knockon: Run Affected Tests")
    expect(editor.status).to_have_text("knockon: 3 untested lines")
    editor.command("Problems: Focus on Problems View")
    expect(editor.page.get_by_text("No problems have been detected").first).to_be_visible()
    editor.command("View: Toggle Panel Visibility")


def chat_makes_an_artifact_that_an_edit_outdates(editor, gemini):
    editor.command("Artifacts: Generate from Chat")
    editor.chat.get_by_label("Message").fill("Summarize this file")
    editor.chat.get_by_role("button", name="Send").click()
    link = editor.chat.get_by_role("log").get_by_role("link", name=re.compile(r"summary.*\.md"))
    link.click()
    expect(editor.line("Written by the mock.")).to_be_visible()
    [request] = gemini.requests
    assert "def remove(self, sku" in request.input
    artifact = editor.row("summary")
    expect(artifact).to_be_visible()
    expect(artifact).not_to_contain_text("stale")
    editor.screenshot("4-artifact")

    # The source is still in view, beside the artifact.
    editor.line("del self.items").click(position=LINE_START)
    editor.page.keyboard.press("Control+End")
    editor.page.keyboard.insert_text("LIMIT = 10\n")
    editor.page.keyboard.press("Control+s")
    expect(artifact).to_contain_text("stale")
    editor.screenshot("5-stale")


def the_tree_remakes_it_and_a_folder_s_generation_is_cancelled(editor, gemini):
    artifact = editor.row("summary")
    artifact.hover()
    artifact.get_by_role("button", name="Regenerate").click()
    expect(artifact).not_to_contain_text("stale")
    assert "LIMIT = 10" in gemini.requests[1].input

    editor.command("View: Show Explorer")
    editor.page.get_by_role("treeitem", name="tests", exact=True).click(button="right")
    # The menu ignores a click that comes as it opens.
    editor.page.get_by_role("menuitem", name="Generate Artifacts for Folder").click(delay=300)
    editor.chat.get_by_role("log").get_by_text("Summarize this file").wait_for()
    gemini.hold()
    editor.chat.get_by_label("Message").fill("Write a test plan for <b>these</b>")
    editor.chat.get_by_role("button", name="Send").click()
    gemini.wait_for(3)
    assert "def test_total_with_discount" in gemini.requests[2].input
    expect(editor.chat.get_by_role("progressbar")).to_be_in_viewport()
    editor.screenshot("6-writing")
    editor.chat.get_by_role("button", name="Cancel").click()
    expect(editor.chat.get_by_role("log")).to_contain_text(re.compile("<b>these</b>.*Cancelled"))
    editor.screenshot("7-cancelled")


def chat_asks_about_a_mistyped_folder_and_beside_a_preview(editor, gemini):
    editor.open_file("README.md")
    expect(editor.chat.locator("#target")).to_contain_text("README.md")
    editor.command("Markdown: Open Preview")
    expect(editor.page.get_by_role("tab", name=re.compile("Preview README.md"))).to_be_visible()
    expect(editor.chat.locator("#target")).to_contain_text("no file of the workspace is active")
    editor.chat.get_by_label("Message").fill("Summarize src/shpo")
    editor.chat.get_by_role("button", name="Send").click()
    choice = editor.chat.get_by_role("button", name="src/shop", exact=True)
    expect(choice).to_be_in_viewport()
    editor.screenshot("8-question")
    assert len(gemini.requests) == 3
    choice.click()
    gemini.wait_for(4)
    assert "def test_total_with_discount" not in gemini.requests[3].input
    editor.chat.get_by_role("button", name="Cancel").click()


def a_query_finds_a_newly_saved_file(editor):
    def matches():
        return fetch(QUERY_PORT, "/query", {"query": "wishlist"})["matches"]

    assert matches() == []
    editor.command("File: New Untitled Text File")
    expect(editor.page.locator('.monaco-editor.focused[data-uri^="untitled"]')).to_be_visible()
    editor.page.keyboard.insert_text("WISHES = []\n")
    editor.page.keyboard.press("Control+s")
    dialog = editor.page.locator(".quick-input-widget input[type=text]")
    expect(dialog).to_have_value(re.compile("WISHES"))
    dialog.fill(f"{editor.project.root}/src/shop/wishlist.py")

    def has_closed():
        # The dialog ignores Enter while it lists the folder.
        with suppress(Error):
            dialog.press("Enter", timeout=1000)
            dialog.wait_for(state="hidden", timeout=2000)
        return not dialog.is_visible()

    until(has_closed)
    until(matches, ["src/shop/wishlist.py"])
    # No run has measured it, which is not the same as fine.
    expect(editor.status).to_contain_text("not measured")


def a_killed_server_comes_back(editor):
    [first] = editor.servers()
    os.kill(first, signal.SIGKILL)
    until(lambda: set(editor.servers()) - {first})
    editor.project.git("stash", "--include-untracked")
    expect(editor.status).to_have_text("knockon: tests not run")
    assert len(editor.servers()) == 1


def the_server_ends_with_the_window(editor):
    editor.page.close(run_before_unload=True)
    until(editor.servers, {})
    assert fetch(QUERY_PORT, "/health") is None


def the_server_ends_with_a_crashed_editor(editor):
    editor.open_window()
    expect(editor.status).to_have_text("knockon: tests not run")
    [(server, extension_host)] = editor.servers().items()
    os.kill(extension_host, signal.SIGKILL)
    until(lambda: server not in editor.servers())
