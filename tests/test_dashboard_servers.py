"""The Servers view, which scans the machine."""

import json
from contextlib import closing

import pytest
from machine import Machine
from playwright.sync_api import expect

pytestmark = pytest.mark.isolated

HTML = "<img src=x onerror=alert(1)>"
SECRET = "hunter2-hunter2-hunter2"


@pytest.fixture
def machine(project):
    with closing(Machine(project)) as machine:
        yield machine


def test_a_scan_shows_its_evidence_and_runs_only_when_asked(project, machine, server, dashboard):
    project.commit({"app.py": ""})
    tab = dashboard(server)
    scans = []
    tab.page.on("request", lambda it: it.url.endswith("scan_mcp_servers") and scans.append(it))
    tab.allow_errors("401")
    page = tab.open("/servers?show=declared", token=False)
    page.get_by_label("Token or link").fill(server.token)
    page.keyboard.press("Enter")
    main = page.get_by_role("main")
    expect(main).to_contain_text("No MCP server was found")
    page.get_by_role("tab", name="Declared only").press("ArrowLeft")
    expect(main).to_contain_text(server.url)
    asked = len(scans)

    program = machine.program("mcp-notes")
    entries = {
        "notes": {"command": program},
        HTML: {"command": "missing", "args": [HTML, "--api-key", SECRET]},
    }
    project.write({"../home/.cursor/mcp.json": json.dumps({"mcpServers": entries})})
    machine.start(machine.program("database"), HOSTS="127.0.0.1", PORT="5432")
    project.write({"../home/.gemini/settings.json": "{"})
    [pid] = machine.start(program)
    page.get_by_role("button", name="Scan again").click()

    notes = page.locator("section", has=page.get_by_role("heading", name="notes"))
    expect(notes).to_contain_text(f"Running, pid {pid}")
    expect(notes.get_by_role("row").filter(has_text="0.90")).to_contain_text("mcp.json")
    assert len(scans) == asked + 1
    expect(page.get_by_role("list", name="Warnings")).to_contain_text("settings.json")
    expect(page.get_by_role("heading", name=HTML)).to_be_visible()
    expect(main.locator("img")).to_have_count(0)
    expect(main).not_to_contain_text(SECRET)
    for theme in ("light", "dark"):
        tab.theme(theme)
        tab.axe()

    page.get_by_role("tab", name="Likely servers").press("End")
    expect(main).to_contain_text("127.0.0.1:5432")
    assert page.url.endswith("/servers?show=all")
    page.go_back()
    expect(main).to_contain_text("Left out: 1 bare port")
