"""The dashboard's Coverage view."""

from playwright.sync_api import expect

CART = "src/shop/cart.py"
MARKUP = "<img src=x onerror=alert(1)>"


def test_from_the_treemap_to_the_tests_of_a_line(shop, server, dashboard):
    shop.append(
        "tests/test_cart.py",
        f'\n\n@pytest.mark.parametrize("sku", ["{MARKUP}"])\ndef test_odd(sku):\n'
        "    with pytest.raises(ValueError):\n        Cart().add(sku)\n",
    )
    shop.append(CART, f"# {MARKUP}\n")
    shop.run("run", "--", "pytest", "tests/test_cart.py")
    tab = dashboard(server)
    page = tab.open("/coverage")
    for theme in ("dark", "light"):
        tab.theme(theme)
        tab.axe()

    treemap, table = page.get_by_test_id("treemap"), page.get_by_role("table")
    expect(table.get_by_role("row", name="web/src/")).to_contain_text("3 files not measured")
    treemap.get_by_text("src/shop/", exact=True).click()
    table.get_by_role("button", name="Name").click()
    table.get_by_role("button", name="Name").click()
    expect(table.get_by_role("link").first).to_have_text("tax.py")
    page.get_by_label("Filter files").press_sequentially("CART")
    expect(table.get_by_role("link")).to_have_text(["cart.py"])
    table.get_by_role("link").click()

    page.get_by_role("button", name="Line 13", exact=True).click()
    page.keyboard.press("ArrowDown")
    tests = page.get_by_role("list", name="Tests that ran the line").get_by_role("link")
    expect(tests).to_contain_text([f"test_odd[{MARKUP}]", "test_unknown_product_is_refused"])
    expect(tests).to_have_count(2)
    expect(page.locator('[data-line="23"]')).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    for theme in ("dark", "light"):
        tab.theme(theme)
        tab.axe()

    state = page.locator('[data-line="14"]').get_by_role("img")
    expect(state).to_have_accessible_name("covered")
    shop.replace(CART, "no such product", "unknown")
    expect(state).to_have_accessible_name("stale")
    expect(page.get_by_text("It was edited since a run")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Filter files")).to_have_value("CART")


def test_a_snapshot_and_the_trend_follow_a_new_run(project, server, dashboard):
    def record(hit):
        junit = f'<testsuite><testcase classname="t" name="t" time="{hit}"/></testsuite>'
        project.write({"junit.xml": junit, "lcov.info": f"SF:a.py\nDA:1,1\nDA:800,{hit}\nLF:2\n"})
        project.run("failures", "import", "junit.xml", "--coverage", "lcov.info")

    project.commit({"a.py": "a = 1\n" * 1000})
    tab = dashboard(server)
    page = tab.open("/coverage")
    expect(page.get_by_text("No coverage yet")).to_be_visible()
    expect(page.locator("main").get_by_text("knockon run")).to_be_visible()
    page.get_by_role("tab", name="Trend").click()
    expect(page.get_by_text("No recent run measured this")).to_be_visible()
    page.get_by_role("tab", name="Snapshots").click()
    expect(page.get_by_text("knockon coverage snapshot start")).to_be_visible()

    record(1)
    page.get_by_role("button", name="Start a snapshot").click()
    expect(page.get_by_text("100% → 100%")).to_be_visible()
    project.write({"a.py": "b = 2\n" + "a = 1\n" * 1000})
    expect(page.get_by_text("1 line not measured")).to_be_visible()
    project.write({"a.py": "a = 1\n" * 1000})
    record(0)
    expect(page.get_by_role("row", name="a.py")).to_contain_text("50.0 points")
    tab.axe()
    page.get_by_role("link", name="800").click()
    expect(page.locator('[data-line="800"][data-state="uncovered"]')).to_be_in_viewport()
    assert page.locator("[data-line]").count() < 400

    page.get_by_role("tab", name="Trend").click()
    expect(page.get_by_role("row")).to_contain_text(["Run", "50.0%", "100%"])
    expect(page.locator(".recharts-line-dot")).to_have_count(2)
    tab.theme("dark")
    tab.axe()
