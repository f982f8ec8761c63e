"""From a fault to its fix, in one page that is never reloaded."""

from playwright.sync_api import expect

TEST = "tests/test_cart.py::test_total_with_discount"
NOTE = "The discount is a percentage, and total() takes it for cents."


def test_a_failure_appears_is_debugged_and_resolves(shop, server, dashboard):
    shop.run("run", "--suite", "pytest")
    page = dashboard(server).open()
    loads = []
    page.on("load", loads.append)
    verdict = page.get_by_role("status", name="Verdict")
    expect(page.get_by_text("No files changed")).to_be_visible()

    shop.apply("break-cart.patch")
    expect(verdict).to_contain_text("Unknown")
    command = page.get_by_role("region", name="Test commands").locator("code").inner_text()
    shop.shell(command, status=1)
    expect(verdict).to_have_text("Fail 1 failing test")
    expect(page.locator("[data-marked]").first).to_contain_text("subtotal - self.discount_percent")

    page.get_by_role("link", name=TEST).click()
    expect(page.get_by_role("link", name="src/shop/cart.py:22").first).to_be_visible()
    step = page.get_by_role("textbox", name="Understand the system")
    step.fill(NOTE)
    shop.write({"src/shop/notes.py": "seen = True\n"})
    expect(page.get_by_text("src/shop/notes.py").first).to_be_visible()
    expect(step).to_have_value(NOTE)
    page.get_by_role("button", name="Save step").click()
    expect(page.get_by_text("1 of 9 saved")).to_be_visible()
    assert NOTE in shop.run("--json", "failures", "show", page.url.split("/")[-1][:36]).stdout

    right = "subtotal - percent_of(subtotal, self.discount_percent)"
    shop.replace("src/shop/cart.py", "subtotal - self.discount_percent", right)
    shop.shell(command)
    expect(page.get_by_text("Verified by a passing run")).to_be_visible()
    expect(page.get_by_text("Resolved", exact=True).first).to_be_visible()

    page.go_back()
    expect(verdict).to_contain_text("Pass")
    expect(page.get_by_role("link", name=TEST)).to_have_count(0)
    assert loads == []
