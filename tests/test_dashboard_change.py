"""The dashboard's home view."""

from playwright.sync_api import expect
from shadow import Shadow

HTML = "<img src=x onerror=alert(1)>"


def card(page, title):
    heading = page.get_by_role("heading", name=title, exact=True)
    return page.locator("section").filter(has=heading)


def test_a_broken_change_has_its_four_answers(shop, server, dashboard):
    Shadow(shop).save("src/shop/cart.py")
    shop.apply("break-cart.patch")
    shop.run("run", "--suite", "pytest", status=1)
    tab = dashboard(server)
    page = tab.open()

    expect(page.get_by_role("status", name="Verdict")).to_have_text("Fail 1 failing test")
    answers = page.get_by_role("region", name="The four answers").locator("dl > div")
    expect(answers).to_contain_text(["3 files", "some failed", "3 of 5 lines", "cart.py:22"])
    diff = page.get_by_role("region", name="src/shop/cart.py")
    expect(diff.locator('[data-sign="-"]')).to_contain_text("percent_of(subtotal")
    expect(diff.locator('[data-state="uncovered"]')).to_contain_text(["25", "26", "27"])
    expect(diff.locator('[data-line="22"][data-state="covered"][data-marked]')).to_be_visible()
    expect(diff).to_contain_text("Suspect 1: changed, and the failing test")
    expect(card(page, "Selected tests").locator("li").first).to_contain_text("with_discount")
    expect(card(page, "Outdated artifacts")).to_contain_text("cart.py")

    for theme in ("dark", "light"):
        tab.theme(theme)
        tab.axe()
    page.get_by_role("button", name="Copy the command").click()
    assert (
        page.evaluate("navigator.clipboard.readText()") == "knockon run --affected --suite pytest"
    )
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_another_base_shows_ways_and_says_what_is_not_known(project, server, dashboard):
    chain = {f"m{n}.py": f"import m{n - 1}\n" for n in range(1, 5)}
    tests = {f"test_{n:02}.py": "import m4\ndef test(): pass\n" for n in range(12)}
    project.commit({"pytest.ini": "", "m0.py": "x = 1\n"} | chain | tests)
    project.commit({"m0.py": "x = 2\n"})
    tab = dashboard(server)
    tab.allow_errors("status of 422")
    page = tab.open()
    expect(page.get_by_text("No files changed since HEAD")).to_be_visible()
    expect(page.get_by_text("knockon run", exact=True)).to_be_visible()

    base = page.get_by_label("Base", exact=True)
    base.fill("HEAD~1")
    base.press("Enter")
    expect(page.get_by_role("status", name="Verdict")).to_contain_text("Unknown")
    expect(page.get_by_text("no coverage is recorded", exact=True)).to_be_visible()
    ways = card(page, "From the change to its tests")
    expect(ways.get_by_role("link")).to_contain_text(["m0.py", "m1.py", "m4.py", "test_00.py"])
    expect(ways).to_contain_text("after 2 more files")
    expect(ways).to_contain_text("Shows 10 of 12 test files")
    selected = card(page, "Selected tests")
    expect(selected).to_contain_text("10 of 12")
    selected.get_by_role("button", name="Show 2 more").click()
    expect(selected.locator("li")).to_have_count(12)
    ways.get_by_role("tab", name="List").click()
    expect(ways).to_contain_text("m0.py → m1.py → m2.py → m3.py → m4.py → test_00.py (Not run)")
    project.append("test_11.py")
    expect(ways.locator("li").first).to_have_text("test_11.py: changed (Not run)")

    base.fill("nowhere")
    base.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("nowhere")
    expect(base).to_be_focused()
    page.go_back()
    expect(base).to_have_value("HEAD~1")
    expect(ways).to_be_visible()


def test_a_pass_names_the_tests_that_were_skipped(project, server, dashboard):
    tests = "import pytest, m\ndef test_a(): m.f()\ndef test_b():\n    m.f()\n    pytest.skip()\n"
    project.commit({"pytest.ini": "", "m.py": "def f():\n    return 1\n", "test_m.py": tests})
    project.run("run", "--", "pytest")
    project.write({"m.py": "def f():\n    return 2\n"})
    project.run("run", "--", "pytest")
    verdict = dashboard(server).open().get_by_role("status", name="Verdict")
    expect(verdict).to_have_text("Pass 1 selected test skipped, and the others passed")


def test_each_kind_of_file_shows_and_html_stays_text(project, server, dashboard):
    project.commit({"a_gone.py": "gone = 1\n", "b_old.py": "moved = 1\n"})
    project.git("rm", "a_gone.py")
    project.git("mv", "b_old.py", "b_new.py")
    project.write({".env": "KEY=hush\n", "c.png": "\0", f"{HTML}.html": HTML, "z.txt": "last\n"})
    page = dashboard(server).open()

    def file(path):
        return page.get_by_role("region", name=path, exact=True)

    expect(file("a_gone.py").locator('[data-sign="-"]')).to_contain_text("gone = 1")
    expect(file("b_new.py")).to_contain_text("renamed from b_old.py")
    expect(file(".env")).to_contain_text("Not shown: may hold secrets")
    expect(file("c.png")).to_contain_text("Not shown: binary")
    expect(file(f"{HTML}.html").locator("code")).to_have_text(HTML)
    expect(page.locator("main img")).to_have_count(0)

    expect(file("z.txt").locator("code")).to_have_count(0)
    file("z.txt").get_by_role("button").press("Enter")
    expect(file("z.txt").locator("code")).to_have_text("last")
    project.write({"z.txt": "saved again\n"})
    expect(file("z.txt").locator("code")).to_have_text("saved again")
