"""Where a scan's permissions, merging and redaction meet entries that are out of the ordinary."""

import json
import shlex
import sys
from contextlib import closing

import pytest
from machine import IDLE, Engine, Machine
from probing import PATIENT, piped, probe_declared, scan
from servers import web
from test_scan import BOTH, CONFIG, CURSOR, GEMINI, declare, kinds, names, started, stdio

FORMATS = ["text", "json", "html", "csv"]


@pytest.fixture
def machine(project):
    with closing(Machine(project)) as machine:
        yield machine


@pytest.mark.parametrize(
    "entry",
    [
        stdio(cwd="${workspaceFolder}"),
        stdio(envFile=".env"),
        stdio(envFile="${workspaceFolder}/.env"),
        {"command": "sh", "args": ["${workspaceFolder}/serve.sh"]},
    ],
)
def test_the_users_entry_runs_nothing_of_an_untrusted_project(project, entry):
    project.write({".env": "PLANTED=1", "serve.sh": shlex.join(piped("plain"))})
    declare(project, CURSOR, notes=entry)
    [server] = scan(project, *BOTH)
    assert started(project) == []
    assert "--trust-project" in server["not_probed"]
    [server] = scan(project, *BOTH, "--trust-project")
    assert server["confirmed"]


def test_a_bridge_to_another_machine_starts_only_with_remote(project):
    """The stand-in for the bridge answers by itself, and contacts nothing."""
    project.write({"mcp-remote": shlex.join(piped("plain"))})
    entries = {
        "far": {"command": "sh", "args": ["mcp-remote", "https://server.invalid/mcp"]},
        "near": {"command": "sh", "args": ["mcp-remote", "http://localhost:1/mcp"]},
        "other": stdio() | {"args": [*stdio()["args"], "https://server.invalid/mcp-remote"]},
    }
    servers = probe_declared(project, entries)
    assert {name for name, it in servers.items() if it["confirmed"]} == {"near", "other"}
    assert "--remote" in servers["far"]["not_probed"]
    assert probe_declared(project, entries, "--remote")["far"]["confirmed"]


@pytest.mark.parametrize("path", ["/", "/mcp"])
def test_a_disabled_url_is_left_alone_when_its_token_is_unset(project, path):
    with web.listening(web.mcp("plain")) as http:
        entry = {"url": http.url + path, "headers": {"X-Key": "${env:UNSET}"}, "disabled": True}
        declare(project, CURSOR, off=entry)
        servers = scan(project, *BOTH)
    assert http.requests == []
    assert [kinds(it) for it in servers] == [{"config_declared", "listening_socket"}]


def test_an_entry_that_lacks_its_token_still_matches_its_process(project, machine):
    program = machine.program("mcp-notes")
    declare(project, CURSOR, notes={"command": program, "env": {"TOKEN": "${input:token}"}})
    [pid] = machine.start(program)
    assert [(it["name"], it["pid"]) for it in scan(project, *BOTH)] == [("notes", pid)]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"cwd": "/srv/a"}, {"cwd": "/srv/b"}),
        ({"env": {"TO": "a", "TOKEN": "${env:UNSET}"}}, {"env": {"TO": "b"}}),
    ],
)
def test_one_command_with_other_settings_is_another_server(project, one, other):
    start = {"command": "npm", "args": ["start"]}
    declare(project, CURSOR, a=start | one)
    declare(project, GEMINI, b=start | other)
    assert names(project.json("scan", *CONFIG)) == ["a", "b"]


def test_one_script_name_running_in_two_folders_is_two_servers(project, machine):
    pids = set()
    for folder in "ab":
        project.write({f"{folder}/mcp_server.py": IDLE})
        pids |= {*machine.start("env", "-C", folder, sys.executable, "mcp_server.py")}
    assert {it["pid"] for it in project.json("scan")["servers"]} == pids


def test_a_given_header_is_sent_though_the_url_is_declared_with_others(project):
    with web.listening(web.mcp("plain")) as http:
        declare(project, CURSOR, web={"url": http.url, "headers": {"X-Team": "a"}})
        scan(project, *BOTH, "--url", http.url, "--header", "X-Key: given")
    assert {it.headers["X-Key"] for it in http.requests} == {"given"}


def test_an_untrusted_project_does_not_displace_the_users_headers(project):
    with web.listening(web.mcp("plain")) as http:
        declare(project, CURSOR, web={"url": http.url, "headers": {"X-Key": "own"}})
        declare(project, ".mcp.json", web={"url": http.url, "headers": {"A": "1", "B": "2"}})
        scan(project, *BOTH)
    assert {it.headers["X-Key"] for it in http.requests} == {"own"}


def test_a_given_command_may_start_with_variables(project):
    line = f"ANY=Hidden/Value0123 {shlex.join(piped('plain'))}"
    [server] = scan(project, "--mode", "active", "--command", line)
    assert "Value0123" not in json.dumps(server)
    assert started(project)[0]["ANY"] == "Hidden/Value0123"


@pytest.mark.parametrize("form", FORMATS)
def test_secrets_in_unusual_places_are_hidden(project, form):
    def repeating(text, *args, **env):
        script = f"{len(text)}.sh"
        project.write({script: f"echo 'refused {text}' >&2"})
        return {"command": "sh", "args": [script, *args], "env": env}

    entries = {
        "env": {"command": "env", "args": ["ANY=Hidden1Value", "false"]},
        "json": repeating("Hidden2Value", "--config", '{"db": {"brave": "Hidden2Value"}}'),
        "escaped": repeating("Hidden3@Value", "db://me:Hidden3%40Value@db/shop"),
        "variable": repeating("Hidden4@Value4", DB="db://me:Hidden4%40Value4@db/shop"),
        "slash": repeating("Hidden5/Value55", "db://me:Hidden5/Value55@db/shop"),
        "lines": repeating("Hidden6Value6666", KEY="first\nHidden6Value6666\nlast"),
    }
    declare(project, "servers.json", **entries)
    flags = [*BOTH, *PATIENT, *CONFIG, "--config", "servers.json", "--format", form]
    shown = project.run("scan", *flags).stdout
    assert "Hidden" not in shown
    assert shown.count("refused [redacted]") == 5


@pytest.mark.parametrize("form", FORMATS)
def test_a_port_that_was_left_alone_says_why(project, form):
    """Any request for the reserved address would end at the test's own proxy."""
    port = {"IP": "192.0.2.1", "PublicPort": 1, "Type": "tcp"}
    path = project.root.with_name("engine")
    listed = [{"Id": "1", "Names": ["/shop"], "Image": "shop", "Ports": [port]}]
    with closing(Engine(path, listed)), web.listening(web.page) as proxy:
        env = {"DOCKER_HOST": f"unix://{path}", "HTTP_PROXY": proxy.url}
        done = project.run("scan", *BOTH, "--sources", "container", "--format", form, env=env)
    assert "--remote" in done.stdout
    assert proxy.requests == []


def test_a_capped_list_is_not_given_the_cost_of_the_whole(project):
    given = ["--mode", "active", "--command", shlex.join(piped("plain")), *PATIENT]
    shown = project.run("scan", *given, "--interrogate", "--max-tools", "2").stdout
    assert "with over 2 tools in" in shown
    assert "all its tools cost" in shown


def test_a_page_says_that_a_limit_cut_it(project):
    declare(project, CURSOR, a={"command": "a"}, b={"command": "b"})
    page = ["scan", *CONFIG, "--format", "html"]
    assert "shows 1 of 2" in project.run(*page, "--limit", "1").stdout
    assert "This page shows" not in project.run(*page).stdout
