"""The dashboard's Failures view, in a browser."""

import re
import sqlite3
from contextlib import closing

from playwright.sync_api import expect

HTML = "<img src=x onerror=alert(1)>"
CASES = f"""\
import pytest
from prices import price

@pytest.mark.parametrize("fruit", ["pear", "{HTML}"])
def test_price(fruit):
    price(fruit)

def test_sum():
    assert 1 + 1 == 3
"""
PRICES = "def price(fruit):\n    return {'apple': 1}[fruit]\n"


def register(server, test="test_a"):
    fields = {"file_path": "test_a.py", "line_number": 2, "traceback": ""}
    reply = server.call("register_pytest_failure", test_name=test, error_message="No", **fields)
    return reply.answer["failureId"]


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def axe_in_both_themes(tab):
    for theme in ("dark", "light"):
        tab.theme(theme)
        tab.axe()


def test_failures_are_grouped_filtered_charted_and_shown_as_text(project, server, dashboard):
    project.commit({"prices.py": PRICES, "test_a.py": CASES})
    project.run("run", "--", "pytest", status=1)
    with closing(sqlite3.connect(project.root / ".knockon/history.db")) as history, history:
        history.execute("UPDATE failures SET last_seen = 0 WHERE test LIKE '%[pear]'")
    tab = dashboard(server)
    page = tab.open("/failures")
    groups, tests = page.locator("main h2"), page.get_by_role("link", name="::test_")
    expect(groups).to_contain_text(["KeyError", "AssertionError"])
    expect(tests).to_have_count(3)
    page.get_by_role("button", name="Prompt").first.click()
    expect(page.locator("pre")).to_contain_text("test_price[pear]")
    axe_in_both_themes(tab)

    page.get_by_label("Group by").select_option("File")
    expect(groups).to_have_text(["prices.py", "test_a.py"])
    page.get_by_label("Last seen").select_option("Last 7 days")
    expect(tests).to_have_text([f"test_a.py::test_price[{HTML}]", "test_a.py::test_sum"])
    page.get_by_label("Search").fill("KEYERROR")
    expect(page.get_by_text("The filters hide 2 open.")).to_be_visible()

    tests.click()
    expect(page.locator("pre").first).to_have_text(f"KeyError: '{HTML}'")
    expect(page.get_by_role("group", name="Lines of prices.py")).to_contain_text("[fruit]")
    expect(page.get_by_role("row", name="fruit")).to_contain_text(HTML)
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_role("button", name="Show prompt").click()
    page.get_by_role("tab", name="Root cause").click()
    page.get_by_role("button", name="Copy the prompt").click()
    expect(page.get_by_role("button", name="Copied: Copy the prompt")).to_be_visible()
    assert "Find the root cause" in clipboard(page)
    axe_in_both_themes(tab)

    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("KEYERROR")
    page.get_by_role("tab", name="Analytics").click()
    expect(page.get_by_text("The range leaves out 1 open")).to_be_visible()
    page.get_by_label("Last seen").select_option("Any time")
    expect(page.locator("svg foreignObject", has_text="2 open · prices.py")).to_be_visible()
    page.get_by_role("tab", name="Table").first.click()
    expect(page.locator("tbody td")).to_have_text(["prices.py", "2", "0", "test_a.py", "1", "0"])
    tab.axe()


def test_drafts_survive_and_nine_notes_verify_nothing(project, server, dashboard):
    project.commit({"test_a.py": "def test_a():\n    assert False\n"})
    failure = register(server)
    page = dashboard(server).open(f"/failures/{failure}")
    first = page.get_by_label("Understand the system")
    first.fill(f"It reads {HTML}")
    server.call("debug_with_principle", failure_id=failure, analysis="An agent's note")
    expect(page.get_by_text("1 of 9 saved")).to_be_visible()
    expect(first).to_be_focused()
    page.get_by_role("link", name="All failures").click()
    page.go_back()
    page.reload()
    expect(first).to_have_value(f"It reads {HTML}")
    page.get_by_role("button", name="Save step").press("Enter")
    expect(page.get_by_role("textbox", name="Make it fail")).to_be_focused()

    step = server.call("get_failure_info", failure_id=failure).answer["next_principle"]
    while step:
        field = page.get_by_label(step["name"])
        expect(field).to_have_accessible_description(step["guidance"])
        expect(field).to_have_value("")
        reply = server.call("debug_with_principle", failure_id=failure, analysis="Done")
        step = reply.answer["next_principle"]
        if step:
            page.get_by_role("button", name=step["name"]).click()
    expect(page.get_by_text("Complete", exact=True)).to_be_visible()
    expect(page.get_by_text(f"It reads {HTML}")).to_be_visible()
    page.get_by_role("button", name="Understand the system").click()
    expect(first).to_have_value("")
    understand = project.json("failures", "debug", failure, "--principle", "1")["next_principle"]
    expect(first).to_have_accessible_description(understand["guidance"])

    page.get_by_role("button", name="Resolve").click()
    page.get_by_role("dialog").get_by_role("button", name="Resolve").click()
    expect(page.get_by_text("No passing run", exact=True)).to_be_visible()
    expect(page.get_by_text("Verified")).to_have_count(0)


def test_an_empty_view_has_the_command_a_guide_and_a_form(project, server, dashboard):
    project.commit({"test_a.py": "def test_a():\n    assert False\n"})
    tab = dashboard(server, viewport={"width": 400, "height": 800})
    tab.allow_errors("400.*register_pytest_failure")
    page = tab.open("/failures")
    expect(page.get_by_text("knockon run -- pytest")).to_be_visible()
    page.get_by_role("tab", name="pytest guide").click()
    page.get_by_role("tab", name="mocking").click()
    expect(page.locator("li code", has_text="monkeypatch").first).to_be_visible()

    page.get_by_role("tab", name="Register").click()
    typed = {
        "Test": " ",
        "File": "test_a.py",
        "Line": "2",
        "Error message": "ValueError: no",
        "Locals": "rows = [1,\n  2]\npassword = hunter2",
    }
    for label, text in typed.items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Register failure").click()
    expect(page.get_by_role("alert")).to_contain_text("is empty")
    tab.axe()
    page.get_by_label("Test", exact=True).fill("test_a")
    page.get_by_role("button", name="Register failure").click()
    expect(page).to_have_url(re.compile("/failures/[0-9a-f]"))
    expect(page.locator("tbody td")).to_have_text(["[redacted]", "[1, 2]"])
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    [record] = project.json("failures", "list")["failures"]
    assert (record["test_name"], record["error_type"]) == ("test_a.py::test_a", "ValueError")


def test_the_form_keeps_a_recorded_failure_and_offers_the_nearest_test(project, server, dashboard):
    project.commit({"test_a.py": "def test_total():\n    rate = 17\n    assert not rate\n"})
    project.run("run", "--", "pytest", status=1)
    tab = dashboard(server)
    page = tab.open("/failures")

    def submit(test):
        page.get_by_role("tab", name="Register").click()
        typed = {"Test": test, "File": "test_a.py", "Line": "3", "Error message": "Typed in"}
        for label, text in (typed | {"Locals": "seen = by hand"}).items():
            page.get_by_label(label, exact=True).fill(text)
        page.get_by_role("button", name="Register failure").click()

    submit("test_total")
    expect(page.locator("tbody td")).to_have_text(["17", "by hand"])
    expect(page.get_by_text("Typed in")).to_be_visible()
    tab.axe()
    page.get_by_role("link", name="All failures").click()
    submit("test_totl")
    notice = page.get_by_role("status").filter(has_text="Fits no known test")
    expect(notice).to_contain_text("test_a.py::test_total")
    tab.axe()
