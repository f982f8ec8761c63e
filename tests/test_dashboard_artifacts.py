"""The dashboard's Artifacts view, in a browser and against the mock of a model."""

import signal

from gemini import error, filled, says
from playwright.sync_api import expect

FILES = {"a.py": "A = 1\n", "b.py": "B = 1\n", "lib/c.py": "C = 1\n"}
UNTRUSTED = """\
# Plan

<script>alert(1)</script>

<img src=x onerror=alert(1)> ![chart](/chart.png)

[run](javascript:alert(1)) [near](/api/openapi.json) [web](https://example.invalid/)

| Case | Done |
| --- | --- |
| empty | no |

- [x] ticked
"""


def save(server, path, content="Text", **fields):
    assert server.call("save_artifact", path=path, type="notes", content=content, **fields).answer


def states(project):
    listed = project.json("artifacts", "list")["artifacts"]
    return {artifact["sourcePath"]: artifact["state"] for artifact in listed}


def confirm(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name=label).click()


def test_a_document_stays_text_beside_its_source(project, server, dashboard):
    project.commit(FILES)
    save(server, "a.py", UNTRUSTED)
    save(server, "b.py")
    save(server, "lib", '{"name": "lib"}', format="json")
    tab = dashboard(server)
    page = tab.open("/artifacts?source=a.py")
    document = page.locator("section", has=page.get_by_role("heading", name="Plan"))
    expect(document).to_contain_text("<script>alert(1)</script>")
    expect(document).to_contain_text("[image not loaded: chart]")
    expect(document.locator("img, script")).to_have_count(0)
    expect(document.locator("a")).to_have_text(["web"])
    expect(document.get_by_role("cell", name="empty")).to_be_visible()
    expect(page.get_by_role("group", name="Lines of a.py")).to_contain_text("A = 1")

    project.append("a.py", "MORE = 2\n")
    (project.root / "b.py").unlink()
    expect(document).to_contain_text("a.py changed")
    tree = page.get_by_role("navigation", name="Artifacts by source")
    expect(tree.get_by_role("button", name="notes")).to_contain_text(["Stale", "Orphaned", "Fresh"])
    for theme in ("dark", "light"):
        tab.theme(theme)
        tab.axe()

    confirm(page, "Delete orphans")
    expect(tree.get_by_role("button", name="notes")).to_have_count(2)
    tree.get_by_role("button", name="notes.json").click()
    expect(page.get_by_role("link", name="lib/c.py")).to_be_visible()
    expect(page.get_by_text('"name": "lib"')).to_be_visible()
    project.commit()
    confirm(page, "Delete")
    expect(tree.get_by_role("button", name="notes")).to_have_count(1)
    expect(page.get_by_text(".artifacts/.backups/lib/notes-")).to_be_visible()
    assert states(project) == {"a.py": "stale"}
    project.git("restore", ".artifacts")
    expect(page.get_by_role("button", name="Delete", exact=True)).to_be_enabled()
    expect(page.get_by_text('"name": "lib"')).to_be_visible()


def test_generating_shows_what_failed_and_can_be_cancelled(project, gemini, serve, dashboard):
    project.commit(FILES)
    server = serve("--port", "0")
    tab = dashboard(server)
    page = tab.open("/artifacts")
    expect(page.get_by_text("knockon artifacts generate .")).to_be_visible()
    page.get_by_role("button", name="Generate…").click()
    page.get_by_label("Prompt").fill("Write a summary")
    page.get_by_label("Paths").fill("a.py\nb.py\n")
    page.get_by_role("button", name="Preview the request").click()
    expect(page.get_by_text("Nothing was sent")).to_be_visible()
    assert gemini.requests == []

    refusal = error(400, "invalid_request", "Not this one.")
    gemini.answer = lambda it: refusal if "B = 1" in it.input else says(filled(it.schema, it.input))
    generate = page.get_by_role("button", name="Generate", exact=True)
    generate.click()
    expect(page.get_by_text("1 written, 1 failed")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("b.py")
    expect(page.get_by_text("Written by the mock.").last).to_be_visible()
    tab.axe()

    save(server, "lib/c.py")
    project.append("a.py", "MORE = 2\n")
    project.append("lib/c.py", "MORE = 2\n")
    page.get_by_role("button", name="Refresh stale").click()
    expect(page.get_by_text("1 written, 1 skipped")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("lib/c.py/notes.md")

    gemini.hold()
    asked = len(gemini.requests)
    page.get_by_label("Paths").fill("lib")
    generate.click()
    gemini.wait_for(asked + 1)
    page.get_by_role("link", name="Failures").click()
    expect(page.get_by_text("No failures are recorded")).to_be_visible()
    page.go_back()
    expect(generate).to_be_disabled()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    gemini.release()
    expect(page.get_by_label("Prompt")).to_have_value("Write a summary")
    assert states(project) == {"a.py": "fresh", "lib/c.py": "stale"}


def start_generating(tab, gemini):
    """Returns the page once the model has a request for notes on a.py, which it holds back."""
    gemini.hold()
    page = tab.open("/artifacts?generate=1&source=a.py")
    page.get_by_label("Prompt").fill("Write notes")
    page.get_by_label("Types").fill("notes")
    page.get_by_role("button", name="Generate", exact=True).click()
    gemini.wait_for(1)
    expect(page.get_by_text("Waiting for the model")).to_be_visible()
    return page


def test_a_generation_outlives_a_reload_and_its_tab(project, gemini, serve, dashboard):
    project.commit(FILES)
    server = serve("--port", "0")
    save(server, "a.py", "My own words")
    page = start_generating(dashboard(server), gemini)
    page.reload()
    expect(page.get_by_text("Waiting for the model")).to_be_visible()
    expect(page.get_by_role("button", name="Generate", exact=True)).to_be_disabled()
    page.close()

    page = dashboard(server).open("/artifacts")
    expect(page.get_by_text("Waiting for the model")).to_be_visible()
    gemini.release()
    expect(page.get_by_text("1 written")).to_be_visible()
    page.reload()
    backup = page.get_by_text(".artifacts/.backups/a.py/notes-").inner_text()
    assert (project.read(backup), len(gemini.requests)) == ("My own words", 1)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("1 written")).to_have_count(0)


def test_cancel_works_after_a_reload(project, gemini, serve, dashboard):
    project.commit(FILES)
    page = start_generating(dashboard(serve("--port", "0")), gemini)
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Cancelled.")).to_be_visible()
    gemini.release()
    assert states(project) == {}


def test_a_generation_that_a_restart_ended_says_so(project, gemini, serve, dashboard):
    project.commit(FILES)
    project.env["KNOCKON_TOKEN"] = "kept-over-a-restart"
    server = serve("--port", "0")
    tab = dashboard(server)
    tab.allow_errors("net::ERR_|status of 503")
    page = start_generating(tab, gemini)
    while server.process.poll() is None:
        # The second one stops it at once.
        server.process.send_signal(signal.SIGINT)
        page.wait_for_timeout(300)
    serve("--port", str(server.port))
    expect(page.get_by_text("The server stopped during the generation")).to_be_visible()
