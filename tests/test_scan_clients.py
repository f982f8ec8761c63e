"""The servers that clients' files declare, as a passive scan reports them."""

import json
import os
import tomllib
from pathlib import Path

import pytest

from support import ROOT

CASES = sorted((ROOT / "crates/discovery/tests/cases/clients").glob("*.toml"))
SCAN = ("scan", "--sources", "config")
ONE = '{"mcpServers": {"good": {"command": "example-mcp"}}}'


def lay_out(project, case, saved=str):
    for path, text in case["files"].items():
        project.write({f"../{path}": saved(text.replace("{project}", str(project.root)))})


def check(report, case):
    found = [
        (entry["client"], entry["name"], server["transport"], entry["disabled"])
        for server in report["servers"]
        for entry in server["declared"]
    ]
    wanted = [(s["client"], s["name"], s["transport"], s["disabled"]) for s in case["servers"]]
    assert sorted(found) == sorted(wanted)
    unread = sorted(error["path"] for error in report["errors"])
    for path, ending in zip(unread, sorted(case.get("problems", [])), strict=True):
        assert path.endswith(ending)


@pytest.fixture(params=CASES, ids=lambda path: path.stem)
def case(request):
    return tomllib.loads(request.param.read_bytes().decode())


def test_declarations_are_found_and_no_format_shows_a_secret(project, case):
    lay_out(project, case)
    check(project.json(*SCAN), case)
    for form in ("text", "json", "html", "csv"):
        done = project.run(*SCAN, "--format", form)
        assert "EXAMPLE-SECRET" not in done.stdout + done.stderr, form


def test_files_saved_on_windows_give_the_same(project, case):
    def saved(text):
        return "\ufeff" + text.lstrip("\ufeff").replace("\r\n", "\n").replace("\n", "\r\n")

    lay_out(project, case, saved)
    check(project.json(*SCAN), case)


def oversized(path):
    with path.open("wb") as file:
        file.truncate(33 << 20)


def crowded(path):
    path.write_text(json.dumps({"mcpServers": {n: {"command": "a"} for n in range(1001)}}))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: os.mkfifo(path), "not a regular file"),
        (Path.mkdir, "not a regular file"),
        (lambda path: path.symlink_to("gone"), "does not exist"),
        (lambda path: path.symlink_to("../outside.json"), "leads out of the project"),
        (lambda path: path.write_text('{"a":' * 100_000), "128 levels"),
        (oversized, "over the limit"),
        (crowded, "over 1000 servers"),
    ],
)
def test_a_refused_file_costs_one_error(project, make, cause):
    project.write({"../home/.claude.json": ONE, "../outside.json": ONE})
    make(project.root / ".mcp.json")
    report = project.json(*SCAN)
    assert [server["name"] for server in report["servers"]] == ["good"]
    [error] = report["errors"]
    assert cause in error["message"]


@pytest.mark.parametrize(
    "text", [ONE, '[mcp_servers.good]\ncommand = "a"', "extensions:\n  good:\n    cmd: a"]
)
def test_a_named_file_may_be_in_any_clients_form(project, text):
    project.write({"servers": text})
    [server] = project.json(*SCAN, "--config", "servers")["servers"]
    assert [(d["client"], d["name"]) for d in server["declared"]] == [("custom", "good")]
