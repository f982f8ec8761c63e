"""The Test Explorer and the rest of a day's testing, in a real editor.

The Python extension cannot be installed here, so a stand-in with its name and API takes its place.
"""

import json
import re
import sys
import zipfile
from contextlib import closing, suppress

import pytest
from editing import Editor, until
from playwright.sync_api import Error, expect
from test_editor import CART, LINE_START, vsix  # noqa: F401

pytestmark = [pytest.mark.editor, pytest.mark.isolated]

PYTHON_MANIFEST = {
    "name": "python",
    "publisher": "ms-python",
    "version": "1.0.0",
    "engines": {"vscode": "^1.99.0"},
    "main": "main.js",
}
PYTHON_MAIN = """exports.activate = () => ({ environments: {
  getActiveEnvironmentPath: () => ({ path: %s }),
  resolveEnvironment: async ({ path }) => (
    { executable: { uri: require("vscode").Uri.file(path), sysPrefix: %s } }
  ),
} });"""
BROKEN = "return subtotal - self.discount_percent"


@pytest.fixture
def editor(shop, gemini, vsix, chromium):  # noqa: F811
    shop.git("rm", "-r", "web")
    shop.commit()
    shop.run("run", "--suite", "pytest")
    python = shop.root.with_name("python.vsix")
    with zipfile.ZipFile(python, "w") as package:
        package.writestr("extension/package.json", json.dumps(PYTHON_MANIFEST))
        paths = json.dumps(sys.executable), json.dumps(sys.prefix)
        package.writestr("extension/main.js", PYTHON_MAIN % paths)
    # The editor takes PATH from a login shell, so only that interpreter leads to pytest.
    with closing(Editor(shop, [vsix, python], chromium)) as editor:
        editor.open_window()
        yield editor
        with suppress(Error):
            editor.screenshot("testing-last")


def test_a_day_of_testing(editor, gemini):
    recorded_tests_are_listed_and_one_runs_alone(editor)
    a_hover_lists_the_tests_of_a_line_and_runs_them(editor)
    a_save_shows_its_failure_under_continuous_run(editor)
    the_failure_and_the_marks_follow_lines_that_are_added(editor)
    the_cause_is_found_and_undone(editor)
    the_status_bar_notices_what_no_event_tells(editor)
    a_short_chat_keeps_a_message_that_is_sent_while_it_is_busy(editor, gemini)


def item(editor, name, state):
    return editor.page.locator(".test-explorer").get_by_role(
        "treeitem", name=re.compile(rf"^{name} \({state}\)")
    )


def problem(editor):
    return editor.row(re.compile("test_total_with_discount failed.*AssertionError"))


def last_run(editor):
    return editor.project.json("runs", "list")["runs"][0]


def recorded_tests_are_listed_and_one_runs_alone(editor):
    editor.command("Testing: Focus on Test Explorer View")
    item(editor, "tests", "Passed").click(modifiers=["Alt"])
    single = item(editor, "test_total_with_discount", "Passed")
    single.hover()
    single.get_by_role("button", name="Run Test").click()
    until(lambda: last_run(editor)["passed"], 1)
    editor.page.locator(".sidebar .title-actions .codicon-chevron-down").click()
    # The menu ignores a click that comes as it opens.
    editor.page.get_by_role("menuitem", name="All tests").click(delay=300)
    until(lambda: last_run(editor)["passed"], 12)


def a_hover_lists_the_tests_of_a_line_and_runs_them(editor):
    editor.open_file(CART)
    tests = editor.project.json("tests", f"{CART}:22")["total"]
    editor.line("return subtotal - percent_of").hover(position=LINE_START)
    hover = editor.page.locator(".monaco-hover", has_text=f"{tests} tests run this line")
    expect(hover).to_contain_text("tests/test_cart.py::test_total_with_discount")
    editor.screenshot("testing-1-hover")
    hover.get_by_text("Run them").click()
    until(lambda: last_run(editor)["passed"], tests)


def a_save_shows_its_failure_under_continuous_run(editor):
    editor.command("Test: Start Continuous Run")
    editor.project.apply("break-cart.patch")
    editor.line(BROKEN).wait_for()
    expect(item(editor, "test_total_with_discount", "Failed")).to_be_visible()
    editor.open_file("tests/test_cart.py")
    expect(editor.page.locator(".test-error-content-widget")).to_contain_text("4490 == 4050")
    editor.screenshot("testing-2-failure")
    editor.command("Test: Stop Continuous Run")


def the_failure_and_the_marks_follow_lines_that_are_added(editor):
    def add_lines_at_the_top(path):
        editor.open_file(path)
        editor.page.keyboard.press("Control+Home")
        editor.page.keyboard.insert_text("# One.\n# Two.\n")

    editor.command("Problems: Focus on Problems View")
    expect(problem(editor)).to_contain_text("Ln 16")
    add_lines_at_the_top("tests/test_cart.py")
    expect(problem(editor)).to_contain_text("Ln 18")
    editor.page.keyboard.press("Control+s")
    expect(editor.status).not_to_contain_text("unsaved")
    assert editor.project.json("check")["failures"][0]["line_today"] == 18
    expect(problem(editor)).to_contain_text("Ln 18")

    add_lines_at_the_top(CART)
    # Marks are drawn anew when a file comes back into view.
    editor.open_file("README.md")
    editor.open_file(CART)
    editor.row("Most likely broke").click()
    until(editor.marked_lines, [27, 28, 29])
    editor.command("File: Revert File")
    expect(editor.row("Most likely broke")).to_contain_text("Ln 22")


def the_cause_is_found_and_undone(editor):
    problem(editor).click(button="right")
    editor.page.get_by_role("menuitem", name="Find the Cause").click(delay=300)
    proof = editor.page.locator(".notification-toast", has_text=f"the edit at {CART}:22 breaks")
    expect(editor.line("percent_of(subtotal")).to_be_visible()
    editor.pick(">Preferences: Toggle between Light/Dark", "Toggle between")
    editor.screenshot("testing-3-cause")
    proof.get_by_role("button", name="Undo the Edit").click()
    until(lambda: BROKEN not in editor.project.read(CART))
    assert "def remove(" in editor.project.read(CART)
    for name, state in ("test_checkout_adds_vat", "Passed"), ("test_total_with_discount", "Failed"):
        expect(item(editor, name, state).locator(".computed-state.retired")).to_be_visible()
    editor.command("Test: Run All Tests")
    expect(item(editor, "test_total_with_discount", "Passed")).to_be_visible()
    expect(editor.status).to_have_text("knockon: 3 untested lines")


def the_status_bar_notices_what_no_event_tells(editor):
    reader = "def test_key():\n    assert open('../key').read() == 'a'\n"
    editor.project.write({"../key": "a", "tests/test_key.py": reader})
    editor.project.run("run")
    until(lambda: item(editor, "test_key.py", "Passed").count())
    expect(editor.status).not_to_contain_text("not run")
    editor.project.write({"../key": "b"})
    expect(editor.status).to_contain_text("tests not run")


def a_short_chat_keeps_a_message_that_is_sent_while_it_is_busy(editor, gemini):
    editor.open_file(CART)
    editor.command("Artifacts: Generate from Chat")
    editor.page.set_viewport_size({"width": 1280, "height": 380})
    message, log = editor.chat.get_by_label("Message"), editor.chat.get_by_role("log")
    gemini.hold()
    for text in "Summarize this file", "Write a plan for this file":
        message.fill(text)
        message.press("Enter")
    expect(log.get_by_text("Waiting for the message before it")).to_be_in_viewport()
    expect(editor.chat.get_by_role("button", name="Cancel")).to_be_in_viewport(ratio=1)
    editor.screenshot("testing-4-chat")
    gemini.release()
    gemini.wait_for(2)
    assert "Write a plan" in gemini.requests[1].input
