"""`knockon init`, in a home folder of the test's own."""

import json
import os
import pty
import re
import subprocess
import tomllib

import pytest

from support import KNOCKON, ROOT, TIMEOUT

pytestmark = pytest.mark.isolated

CASES = ROOT / "crates/discovery/tests/cases/clients"
TABLE = (ROOT / "crates/discovery/src/clients/table.rs").read_text().partition("CUSTOM")[0]
CLIENTS = re.findall(r'id: "(.+?)"', TABLE)


def init(project, client, *args, **options):
    [change] = project.json("init", "--client", client, *args, **options)["changes"]
    return change


def declared(project):
    report = project.json("scan", "--sources", "config")
    assert report["errors"] == []
    return {
        (entry["client"], entry["name"], entry["path"]): [server["command"], *server["args"]]
        for server in report["servers"]
        for entry in server["declared"]
    }


def files(project):
    return {path: path.read_bytes() for path in project.root.parent.rglob("*") if path.is_file()}


@pytest.mark.parametrize("client", CLIENTS)
def test_a_scan_finds_the_entry_and_all_else_stays(project, client):
    case = tomllib.loads((CASES / f"{client}.toml").read_text())
    for path, text in case["files"].items():
        text = text.replace("{project}", str(project.root)).replace("\n", "\r\n")
        project.write({f"../{path}": "\ufeff" + text})
    others, before = declared(project), files(project)
    for scope in ([], ["--user"]):
        shown = init(project, client, "--dry-run", *scope)["diff"]
        assert "EXAMPLE-SECRET" not in shown
        assert scope or (files(project) == before and str(KNOCKON) in shown)
        change = init(project, client, *scope)
        found = declared(project)
        command = found[client, "knockon", change["path"]]
        assert (command[0], command[-1]) == (str(KNOCKON), "mcp")
        written = files(project)
        assert init(project, client, *scope)["status"] == "unchanged"
        assert files(project) == written
    assert {key: it for key, it in found.items() if key[1] != "knockon"} == others
    for path, old in before.items():
        rest = iter(written[path])
        assert all(byte in rest for byte in old), path
        assert written[path].count(b"\n") == written[path].count(b"\r\n")


def test_new_files_start_a_server_that_finds_the_project_from_elsewhere(project):
    project.write({"needle.py": ""})
    changes = project.json("init", "--client", ",".join(CLIENTS))["changes"]
    assert {change["status"] for change in changes} == {"added"}
    commands = {key[0]: command for key, command in declared(project).items()}
    assert sorted(commands) == sorted(CLIENTS)
    assert commands["claude-code"][1:] == ["mcp"]
    entry = json.loads(project.read(".vscode/mcp.json"))["servers"]["knockon"]
    assert entry["args"] == ["--root", "${workspaceFolder}", "mcp"]
    command = [*commands["claude-desktop"][:-1], "--json", "graph", "search", "needle"]
    assert "needle.py" in project.spawn(command, cwd="/").stdout
    probed = project.json("scan", "--mode", "both", "--sources", "config", "--interrogate")
    assert "check_change" in json.dumps(probed)


def test_an_entry_keeps_the_users_own_fields_and_a_wrapper_is_left(project):
    entry = {"command": "/old/knockon", "args": ["mcp", "--toolsets", "graph"], "env": {"A": "b"}}
    project.write({"real.json": json.dumps({"mcpServers": {"knockon": entry}})})
    (project.root / "real.json").chmod(0o640)
    (project.root / ".mcp.json").symlink_to("real.json")
    assert init(project, "claude-code")["status"] == "updated"
    new = json.loads(project.read("real.json"))["mcpServers"]["knockon"]
    assert new == entry | {"command": str(KNOCKON)}
    assert (project.root / "real.json").stat().st_mode & 0o777 == 0o640
    project.replace("real.json", str(KNOCKON), "docker")
    assert init(project, "claude-code")["status"] == "skipped"


def test_comments_among_arguments_stay_and_no_diff_shows_them(project):
    root, note = json.dumps(str(project.root)), "was hush-1"
    goose = "extensions:\r\n  knockon:\r\n    type: stdio\r\n    cmd: BIN\r\n    args:\r\n"
    kiro = '{"mcpServers": {"knockon": {"command": BIN, "args": [@\n"mcp" /* a\nNOTE */]}}}'
    codex = '[mcp_servers.knockon]\ncommand = BIN\nargs = [ # NOTE\n"--root", "/old", "mcp"]\n'
    yaml = "../home/.config/goose/config.yaml"
    first = f'- "--root"\r\n    - {root}\r\n    '
    for client, path, text, old, new in [
        ("goose", yaml, goose + "    - --root # /old NOTE\r\n    - @\r\n    - mcp", "/old", root),
        ("goose", yaml, goose + "    @- mcp\r\n    # NOTE\r\n    - --quiet\r\n", "", first),
        ("kiro", ".kiro/settings/mcp.json", kiro, "", f'"--root", {root}, '),
        ("codex", ".codex/config.toml", codex, "", None),
    ]:
        text = text.replace("NOTE", note).replace("BIN", json.dumps(str(KNOCKON)))
        project.write({path: text.replace("@", old)})
        change = init(project, client, status=0 if new else 2)
        assert "hush" not in str(change)
        assert (project.root / path).read_bytes().decode() == text.replace("@", new or old)


def test_what_cannot_be_edited_is_left_and_the_rest_is_done(project):
    project.write({".mcp.json": '{"a": 1 "b": 2}', "../outside/mcp.json": "{}"})
    (project.root / ".cursor").symlink_to("../outside")
    before = files(project)
    changes = project.json("init", "--client", "claude-code,cursor,zed", status=2)["changes"]
    assert [change["status"] for change in changes] == ["failed", "failed", "added"]
    assert "line 1" in changes[0]["note"]
    assert "out of the project" in changes[1]["note"]
    assert before.items() <= files(project).items()


def test_clients_are_chosen_on_a_terminal_and_named_without_one(project):
    assert project.json("init", status=2)["code"] == "NO_CLIENT"
    assert "did you mean cursor?" in project.run("init", "--client", "curser", status=2).stderr
    project.write({"../home/.cursor/a": "", "../home/.kiro/a": ""})
    assert "installed: cursor, kiro" in project.run("init", status=2).stderr
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"3\n2\n")
    streams = {"stdin": terminal, "stderr": terminal}
    options = {"cwd": project.root, "env": project.env, "timeout": TIMEOUT}
    subprocess.run([KNOCKON, "init"], check=True, **options, **streams)
    os.close(keyboard)
    os.close(terminal)
    assert [key[0] for key in declared(project)] == ["kiro"]
