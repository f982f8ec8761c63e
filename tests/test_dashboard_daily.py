"""What keeps the dashboard usable through a day of edits, commits, tabs and restarts."""

import re

import pytest
from playwright.sync_api import expect
from test_dashboard_artifacts import save
from test_dashboard_change import card
from test_dashboard_failures import register
from test_dashboard_shell import APP, connection, view
from test_graph_pictures import LCOV, SMALL

STICKING_OUT = """(frame, selector) => {
    const edge = frame.getBoundingClientRect();
    const isInside = ({left, right, top, bottom}) => left >= edge.left - 1 && top >= edge.top - 1
        && right <= Math.min(edge.right, innerWidth) + 1 && bottom <= edge.bottom + 1;
    const parts = [...frame.querySelectorAll(selector)];
    return parts.length ? parts.filter((it) => !isInside(it.getBoundingClientRect())).length : -1;
}"""


def test_the_page_names_the_branch_and_follows_a_picked_base(project, server, dashboard):
    project.commit(APP)
    project.git("branch", "release")
    project.write({"second.py": ""})
    project.git("add", ".")
    project.git("commit", "--message", "Add <b>the second</b>")
    project.commit({"third.py": ""})
    tab = dashboard(server)
    page = tab.open()
    expect(page.get_by_role("banner")).to_contain_text(f"{project.root.name} · main")
    project.git("switch", "--create", "work")
    expect(page).to_have_title(f"Change · {project.root.name} · work · knockon")

    files, picker = (
        card(page, "Changed files").get_by_role("region"),
        page.get_by_label("Compare with"),
    )
    second = project.git("rev-parse", "HEAD^")[:7]
    picker.select_option(label=f"{second} Add <b>the second</b>")
    expect(files).to_contain_text(["third.py"])
    picker.select_option("release")
    expect(files).to_have_count(2)
    project.git("branch", "--force", "release", "HEAD^")
    expect(files).to_have_count(1)


def test_a_long_diff_is_read_to_its_end_with_few_lines_in_the_page(project, server, dashboard):
    project.commit({"long.py": "".join(f"old_{n} = {n}\n" for n in range(2000))})
    project.write({"long.py": "".join(f"new_{n} = {n}\n" for n in range(2000))})
    lines = dashboard(server).open().get_by_role("group", name="Lines of long.py")
    lines.press("End")
    expect(lines.get_by_text("new_1999")).to_be_in_viewport()
    assert lines.locator("[data-sign]").count() < 200


def test_reasons_a_proof_and_the_audit_are_shown(shop, server, dashboard):
    shop.run("run", "--suite", "pytest")
    shop.apply("break-cart.patch")
    shop.run("run", "--suite", "pytest", status=1)
    tab = dashboard(server)
    page = tab.open()
    expect(card(page, "Selected tests")).to_contain_text("runs Cart.total() in src/shop/cart.py")
    audit = card(page, "How selection has done")
    expect(audit).to_contain_text(re.compile(r"0 failures missed in 1 whole run.*leaves out \d"))
    shop.run("bisect")
    expect(card(page, "Failing tests")).to_contain_text("Proven cause src/shop/cart.py:22")
    tab.axe()
    tab.screenshots("change")
    card(page, "Failing tests").get_by_role("link").click()
    expect(card(page, "Suspects")).to_contain_text("Proven cause src/shop/cart.py:22")


def test_failures_are_found_by_line_and_their_list_stays_as_it_was(project, server, dashboard):
    many = "import pytest\n@pytest.mark.parametrize('n', range(60))\ndef test_n(n):\n    assert 0\n"
    project.commit({"test_a.py": many + "\n" * 35 + "def test_b():\n    raise KeyError\n"})
    project.run("run", "--no-coverage", status=1)
    tab = dashboard(server)
    page = tab.open("/failures")
    tests, search = page.get_by_role("link", name="::test_"), page.get_by_label("Search")
    for typed in "test_a.py:41", f"{project.root}/test_a.py:41:5":
        search.fill(typed)
        expect(tests).to_have_text(["test_a.py::test_b"])
    project.replace("test_a.py", "def test_b", "\n\ndef test_b")
    search.fill("test_a.py:43")
    expect(tests).to_have_text(["test_a.py::test_b"])
    search.fill("test_a.py:4")
    expect(page.get_by_role("status").filter(has_text="recorded")).to_contain_text("60 of 61")

    page.get_by_role("tab", name="Analytics").click()
    page.get_by_label("Group by").select_option("File")
    expect(page.locator("main h2").first).to_have_text("By file")
    page.get_by_role("tab", name="Groups").click()
    expect(page.locator("main h2")).to_have_text(["test_a.py"])
    page.get_by_role("button", name="Show 55 more").click()
    for go_back in page.go_back, page.get_by_role("link", name="All failures").click:
        tests.last.click()
        expect(page.get_by_role("heading", name="The nine steps")).to_be_visible()
        go_back()
        expect(tests).to_have_count(60)
        expect(search).to_have_value("test_a.py:4")
        if go_back == page.go_back:
            expect(tests.last).to_be_in_viewport()


def test_a_link_in_a_new_tab_needs_no_token_and_holds_none(project, server, dashboard):
    project.commit(APP)
    page = dashboard(server).open()
    with page.context.expect_page() as opened:
        view(page, "Graph").click(modifiers=["ControlOrMeta"])
    expect(connection(opened.value)).to_have_text("Live")
    expect(opened.value.get_by_role("heading", level=1)).to_have_text("Graph")
    assert opened.value.url == f"{server.url}/graph"
    assert server.token not in page.content()


def test_a_view_that_is_opened_without_a_server_loads_once_it_is_back(project, serve, dashboard):
    project.commit(APP)
    env = {"KNOCKON_TOKEN": "same"}
    server = serve("--port", "0", env=env)
    tab = dashboard(server)
    tab.allow_errors("ERR_CONNECTION|ERR_EMPTY_RESPONSE|503|dynamically imported|preload")
    page = tab.open()
    server.stop()
    view(page, "Graph").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile("once the server is back"))
    serve("--port", str(server.port), env=env)
    expect(page.get_by_role("group", name="Picture of the graph")).to_contain_text("app.py")
    page.close()


def test_the_most_untested_files_lead_to_one_that_is_then_deleted(project, server, dashboard):
    hits = {"a/small.py": "0", "b/deep/large.py": "1111000", "c.py": "1"}
    project.commit({path: "x = 1\n" * len(it) for path, it in hits.items()})
    sections = (
        f"SF:{path}\n"
        + "".join(f"DA:{n},{hit}\n" for n, hit in enumerate(it, 1))
        + "end_of_record\n"
        for path, it in hits.items()
    )
    project.write({"lcov.info": "".join(sections)})
    tab = dashboard(server)
    tab.allow_errors("status of 4")
    page = tab.open("/coverage")
    page.get_by_role("tab", name="Most untested").click()
    links = page.get_by_role("table").get_by_role("link")
    expect(links).to_have_text(["b/deep/large.py:5", "a/small.py:1"])
    tab.axe()
    tab.screenshots("untested")
    links.first.click()
    expect(page.get_by_role("group", name="Lines of b/deep/large.py")).to_be_visible()
    (project.root / "b/deep/large.py").unlink()
    expect(page.get_by_role("alert")).to_contain_text("has been deleted or moved")
    expect(page.get_by_role("group", name="Lines of b/deep/large.py")).to_have_count(0)


def test_the_fields_of_the_path_search_complete_names_and_keep_their_text(
    project, server, dashboard
):
    project.commit(SMALL)
    tab = dashboard(server)
    tab.allow_errors("status of 4")
    page = tab.open("/graph?show=path")
    start, end = (page.get_by_role("combobox", name=it, exact=True) for it in ("From", "To"))
    start.press_sequentially("test_mai")
    start.press("Tab")
    expect(start).to_have_value(re.compile("test_main.py$"))
    end.fill("half typed")
    page.get_by_role("tab", name="Cycles").click()
    page.get_by_role("tab", name="Path").click()
    page.reload()
    expect(start).to_have_value(re.compile("test_main.py$"))
    expect(end).to_have_value("half typed")


@pytest.mark.parametrize("width", [1280, 800])
def test_no_picture_is_cut_off(project, server, dashboard, width):
    chain = {f"m{n}.py": f"import m{n - 1}\n" for n in range(1, 5)}
    users = {f"user_{n}.py": "import m0\n" for n in range(30)}
    test = f"import m4\ndef test_it():\n    raise KeyError('{'long words ' * 30}')\n"
    project.commit({"m0.py": "", "test_a.py": test} | chain | users | SMALL)
    project.write({"m0.py": "print(1)\n", "lcov.info": LCOV})
    project.run("run", "--no-coverage", "--", "pytest", "test_a.py", status=1)
    tab = dashboard(server, viewport={"width": width, "height": 900})
    graph = '[aria-label="Picture of the graph"]', "[data-kind], .react-flow__edge"
    for name, path, frame, parts in [
        ("ways", "/", '[aria-label="Picture of the ways"]', "[data-changed]"),
        ("folders", "/graph", *graph),
        ("neighbours", "/graph?file=m0.py&depth=3", *graph),
        ("treemap", "/coverage", '[data-testid="treemap"]', "a"),
        ("charts", "/failures?tab=analytics", "main div[role=img]", "text, foreignObject div"),
    ]:
        picture = tab.open(path).locator(frame).first
        expect(picture.locator(parts).first).to_be_visible()
        tab.settle()
        assert picture.evaluate(STICKING_OUT, parts) == 0, name
        tab.screenshots(f"{name}-{width}")


def test_an_older_version_is_superseded_and_a_deleted_artifact_says_so(project, server, dashboard):
    project.commit(APP | {"knockon.toml": '[artifacts]\nconflict = "timestamp"\n'})
    save(server, "app.py", "Old")
    project.append("app.py", "print(2)\n")
    save(server, "app.py", "New")
    tab = dashboard(server)
    tab.allow_errors("status of 4")
    page = tab.open("/artifacts")
    tree = page.get_by_role("navigation", name="Artifacts by source").get_by_role("list").first
    expect(tree).to_contain_text("Superseded")
    expect(tree).not_to_contain_text("Stale")
    expect(page.get_by_role("button", name="Refresh stale")).to_have_count(0)
    tab.screenshots("artifacts")
    listed = project.json("artifacts", "list")["artifacts"]
    [fresh] = [it["artifactPath"] for it in listed if not it.get("superseded")]
    expect(card(page, "notes")).to_contain_text(fresh)
    project.run("artifacts", "delete", fresh)
    expect(page.get_by_text(f"{fresh} was deleted while it was shown")).to_be_visible()


def test_a_double_click_acts_once_and_a_bad_line_is_told_in_words(project, server, dashboard):
    project.commit(SMALL | {"test_a.py": "def test_a():\n    pass\n"})
    project.write({"lcov.info": LCOV})
    register(server)
    tab = dashboard(server)
    page = tab.open("/coverage?tab=snapshots")
    # Slow enough for the first click's answer to come in between.
    page.get_by_role("button", name="Start a snapshot").dblclick(delay=200)
    expect(page.get_by_role("radio")).to_have_count(1)
    assert len(server.call("list_coverage_snapshots").answer["snapshots"]) == 1
    prompt = tab.open("/failures").get_by_role("button", name="Prompt")
    prompt.dblclick()
    expect(prompt).to_have_attribute("aria-expanded", "true")

    line = tab.open("/failures?tab=register").get_by_label("Line")
    for bad in "99999999999", "1.5", "-1":
        line.fill(bad)
        assert line.evaluate("it => it.validationMessage")
    refusal = server.call("get_line_tests", path="test_a.py", line=-1).json["error"]
    assert refusal.endswith("expected a whole number from 0 to 4294967295")
