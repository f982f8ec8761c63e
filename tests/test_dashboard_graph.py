"""The dashboard's Graph view."""

import re

from playwright.sync_api import expect
from test_graph_pictures import LCOV, SMALL

MARKUP = "<img src=x onerror=alert(1)>.js"


def boxes(page):
    return page.get_by_role("group", name="Picture of the graph").locator("[data-kind]")


def box(page, title):
    return boxes(page).and_(page.get_by_title(title, exact=True))


def pick(page, field, typed):
    page.get_by_role("combobox", name=field, exact=True).fill(typed)
    expect(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(typed)
    page.keyboard.press("Enter")


def test_from_folders_to_a_file_and_back(project, server, dashboard):
    project.commit(SMALL)
    project.write({"lcov.info": LCOV})
    tab = dashboard(server)
    page = tab.open("/graph")
    expect(box(page, "app/")).to_contain_text("50.0% partial")
    expect(box(page, "lib/")).to_contain_text("unknown")
    expect(page.get_by_label("app/ imports lib/")).to_be_attached()
    for theme in ("dark", "light"):
        tab.theme(theme)
        tab.axe()

    box(page, "app/").click()
    expect(page.get_by_role("group").get_by_text("2", exact=True)).to_be_visible()
    expect(page.get_by_role("row", name="app/core/ 2 imports")).to_contain_text("app/main.py")
    page.get_by_role("button", name="app/main.py").press("Enter")
    expect(boxes(page)).to_have_count(5)
    page.get_by_label("Direction").select_option("dependents")
    expect(boxes(page)).to_have_count(2)

    page.get_by_label("Find a file").fill("half typed")
    project.write({"extra.py": "import app.main\n"})
    expect(box(page, "extra.py")).to_be_visible()
    expect(page.get_by_label("Find a file")).to_have_value("half typed")

    page.go_back()
    page.go_back()
    page.get_by_role("button", name="Fold app/").click()
    expect(box(page, "app/")).to_be_visible()


def test_paths_and_cycles(project, server, dashboard):
    project.commit(SMALL)
    page = dashboard(server).open("/graph?show=path")
    hasty = page.get_by_role("combobox", name="From")
    hasty.press_sequentially("test_main\n")
    expect(hasty).to_have_value(re.compile("test_main.py$"))
    pick(page, "To", "lib/b")
    expect(boxes(page).locator("strong")).to_have_text(["test_main.py", "main.py", "a.py", "b.py"])
    page.get_by_role("button", name="Swap").click()
    expect(page.get_by_text("There is one the other way")).to_be_visible()

    page.get_by_role("tab", name="Cycles").click()
    expect(page.get_by_label("lib/b.py imports lib/a.py")).to_be_attached()
    project.write({"lib/b.py": ""})
    expect(page.get_by_text("No cycle was found")).to_be_visible()


def test_an_empty_project_then_a_crowd_with_markup_in_a_name(project, server, dashboard):
    project.commit({"README.md": ""})
    tab = dashboard(server, viewport={"width": 400, "height": 800})
    page = tab.open("/graph")
    expect(page.get_by_text("No source files")).to_be_visible()

    project.write({MARKUP: "", **{f"m{n}.js": f"import './{MARKUP}';\n" for n in range(60)}})
    expect(page.get_by_role("note")).to_contain_text("Dashed boxes join 41 files")
    pick(page, "Find a file", "<img")
    expect(page.get_by_role("note")).to_contain_text("No room for 50 more files")
    expect(box(page, MARKUP)).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    page.get_by_text("Every file that imports it").click()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text(" of 60")).to_contain_text("51")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
