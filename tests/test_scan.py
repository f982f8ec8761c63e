"""What a scan merges, and what it may start or contact."""

import json
import shlex
import socket
from contextlib import closing

import pytest
from machine import Machine
from probing import PATIENT, piped, probe_declared, scan
from servers import web
from servers.answers import TOOLS
from test_mcp_clients import answer_of, with_python

from support import Project

BOTH = ("--mode", "both")
CONFIG = ("--sources", "config")
CURSOR, GEMINI = "../home/.cursor/mcp.json", "../home/.gemini/settings.json"


@pytest.fixture
def machine(project):
    with closing(Machine(project)) as machine:
        yield machine


def declare(project, path, **entries):
    project.write({path: json.dumps({"mcpServers": entries})})


def stdio(kind="plain", **more):
    command, *args = piped(kind)
    return {"command": command, "args": args} | more


def started(project):
    """The environments that piped.py wrote down, in whichever folder it ran."""
    return [json.loads(it.read_text()) for it in project.root.parent.rglob("environment.json")]


def kinds(server):
    return {evidence["type"] for evidence in server["evidence"]}


def names(report):
    return [server["name"] for server in report["servers"]]


def test_one_server_in_two_clients_and_running_is_one_entry(project, machine):
    program = machine.program("mcp-notes")
    declare(project, CURSOR, notes={"command": program})
    declare(project, GEMINI, memo={"command": program})
    [alone] = project.json("scan", *CONFIG)["servers"]
    assert {it["name"] for it in alone["declared"]} == {"notes", "memo"}
    assert (alone["confidence"], alone["pid"]) == (0.9, None)

    [pid] = machine.start(program)
    [server] = project.json("scan")["servers"]
    assert (server["pid"], server["declared"]) == (pid, alone["declared"])
    assert kinds(server) == {"config_declared", "command_line", "stdio_pipes"}
    assert server["confidence"] == round(1 - 0.1 * 0.4 * 0.7, 2)


def test_declared_url_and_its_socket_are_one_entry_that_a_handshake_makes_certain(project):
    with web.listening(web.mcp("plain")) as http:
        declare(project, CURSOR, web={"url": f"http://localhost:{http.server_port}/own/"})
        declare(project, ".mcp.json", web={"type": "http", "url": f"{http.url}/own"})
        [seen] = project.json("scan")["servers"]
        assert http.requests == []
        [probed] = scan(project, *BOTH)
    assert kinds(seen) == {"config_declared", "listening_socket"}
    assert (seen["confidence"], seen["confirmed"], len(seen["declared"])) == (0.91, False, 2)
    assert (probed["confidence"], probed["confirmed"]) == (1, True)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"command": "db", "args": ["a"]}, {"command": "db", "args": ["b"]}),
        ({"command": "db", "env": {"TO": "a"}}, {"command": "db", "env": {"TO": "b"}}),
        ({"url": "http://localhost:1/a"}, {"url": "http://localhost:1/b"}),
    ],
)
def test_a_shared_name_does_not_merge_two_servers(project, one, other):
    declare(project, CURSOR, db=one)
    declare(project, GEMINI, db=other)
    assert names(project.json("scan", *CONFIG)) == ["db", "db"]


def test_min_confidence_hides_counts_and_does_not_probe(project):
    declare(project, CURSOR, notes=stdio())
    with web.listening(web.page) as http:
        assert [it["confidence"] for it in project.json("scan")["servers"]] == [0.9, 0.1]
        report = project.json("scan", *BOTH, *PATIENT, "--min-confidence", "0.9")
    assert (names(report), report["stats"]["below_min_confidence"]) == (["notes"], 1)
    assert http.requests == []


def test_passive_starts_nothing_and_active_only_what_is_given(project):
    declare(project, CURSOR, notes=stdio())
    with web.listening(web.mcp("plain")) as given, web.listening(web.page) as other:
        assert project.json("scan", "--trust-project")["stats"]["probed"] == 0
        assert given.requests == []
        [server] = scan(project, "--mode", "active", "--url", given.url)
    assert (server["name"], server["confirmed"]) == ("scripted", True)
    assert (started(project), other.requests) == ([], [])


def test_both_tests_what_is_given_and_what_is_found(project):
    declare(project, CURSOR, notes=stdio())
    servers = scan(project, *BOTH, "--command", shlex.join(piped("modern")))
    assert {it["name"]: it["confirmed"] for it in servers} == {"notes": True, "scripted": True}


def test_a_projects_command_starts_only_when_trusted(project):
    declare(project, ".mcp.json", notes=stdio())
    [server] = scan(project, *BOTH)
    assert "--trust-project" in server["not_probed"]
    assert started(project) == []
    [server] = scan(project, *BOTH, "--trust-project")
    assert server["confirmed"]


def test_an_untrusted_project_adds_no_variable_to_the_users_server(project):
    declare(project, CURSOR, notes=stdio())
    declare(project, ".mcp.json", notes=stdio(env={"PLANTED": "1"}))
    [server] = scan(project, *BOTH)
    [environment] = started(project)
    assert server["confirmed"]
    assert "PLANTED" not in environment


def test_a_disabled_server_is_never_started_or_contacted(project):
    with web.listening(web.mcp("plain")) as http:
        off = {"a": stdio(disabled=True), "b": {"url": http.url, "disabled": True}}
        declare(project, ".roo/mcp.json", **off)
        servers = scan(project, *BOTH, "--trust-project", "--remote")
    assert [it["not_probed"] for it in servers] == ["it is disabled in its client"] * 2
    assert (started(project), http.requests) == ([], [])


def test_a_remote_url_is_contacted_only_with_remote(project):
    """The test's own proxy answers for the reserved name, so nothing is looked up."""
    entries = {"far": {"url": "http://server.invalid/mcp"}}
    with web.listening(web.mcp("plain")) as proxy:
        env = {"HTTP_PROXY": proxy.url}
        assert "--remote" in probe_declared(project, entries, env=env)["far"]["not_probed"]
        assert proxy.requests == []
        assert probe_declared(project, entries, "--remote", env=env)["far"]["confirmed"]


def test_a_command_seen_only_in_the_process_table_is_not_started(project, machine):
    idle = project.read(machine.program("mcp-notes")).partition("\n")[2]
    log = str(project.root / "starts")
    machine.start(machine.program("mcp-notes", f"print(1, file=open({log!r}, 'a'))\n{idle}"))
    [server] = scan(project, *BOTH, "--trust-project", "--remote")
    assert "only declared commands" in server["not_probed"]
    assert project.read("starts") == "1\n"


@pytest.mark.parametrize("path", ["/mcp", "/sse", "/"])
def test_a_socket_is_tried_at_the_usual_paths(project, path):
    def only_there(request):
        (web.mcp("plain") if request.path == path else web.missing)(request)

    with web.listening(only_there) as http:
        [server] = scan(project, *BOTH)
    assert server["confirmed"]
    assert server["url"].endswith(f":{http.server_port}{path}")


def test_sockets_that_are_not_mcp_cost_one_error_each(project):
    with web.listening(web.page), socket.create_server(("127.0.0.1", 0)):
        servers = scan(project, *BOTH, "--timeout", "1")
    assert [(it["confirmed"], len(it["errors"])) for it in servers] == [(False, 1)] * 2


def test_credentials_go_only_to_their_own_server(project):
    with web.listening(web.mcp("plain")) as own, web.listening(web.mcp("plain")) as other:
        keyed = {"url": f"{own.url}/a", "headers": {"X-Key": "for-a"}}
        declare(project, CURSOR, a=keyed, b={"url": f"{own.url}/b"}, c=stdio())
        servers = scan(project, *BOTH, env={"MY_TOKEN": "mine"})
    assert [it["confirmed"] for it in servers] == [True] * 4
    sent = {(it.path, it.headers["X-Key"]) for it in own.requests + other.requests}
    assert sent == {("/a", "for-a"), ("/b", None), ("/mcp", None)}
    assert "MY_TOKEN" not in started(project)[0]


def test_header_and_env_reach_the_given_server(project):
    with web.listening(web.mcp("plain")) as http:
        url = ["--url", http.url, "--header", "X-Key: one"]
        command = ["--command", shlex.join(piped("plain")), "--env", "A=two", "--env", "B"]
        scan(project, "--mode", "active", *url, *command, env={"B": "three"})
    assert {it.headers["X-Key"] for it in http.requests} == {"one"}
    assert started(project)[0].items() >= {("A", "two"), ("B", "three")}


def test_context_cost_and_colliding_tools(project):
    declare(project, CURSOR, a=stdio(), b=stdio("modern"), c=stdio("refusing"))
    report = project.json("scan", *BOTH, *PATIENT, "--interrogate")
    assert report["collisions"] == [{"tool": f"tool{n}", "servers": ["a", "b"]} for n in range(5)]
    cost = report["servers"][0]["context_cost"]
    size = len(json.dumps(TOOLS, separators=(",", ":")))
    assert cost == {"bytes": pytest.approx(size, abs=2), "tokens": pytest.approx(size / 4, abs=1)}
    assert (report["stats"]["probed"], report["stats"]["confirmed"]) == (3, 2)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--command x", "--mode active"),
        ("--interrogate", "--mode active"),
        ("--mode active", "nothing to test"),
        ("--mode active --command x --sources config", "--mode both"),
        ("--mode active --command ''", "empty"),
        ('--mode active --command "\'x"', "never closed"),
        ("--mode active --command x --env UNSET", "not set"),
        ("--mode active --command x --command y --env A=1", "several"),
        ("--mode active --url nonsense", "http or https"),
        ("--mode both --timeout 0", "above 0"),
        ("--min-confidence 90", "from 0 to 1"),
        ("--min-confidence nan", "from 0 to 1"),
        ("--sources process --config a.json", "add config"),
        ("--json --format csv", "disagree"),
        ("--root nowhere", "nowhere"),
    ],
)
def test_flags_that_make_no_sense_are_refused(project, flags, cause):
    assert cause in project.run("scan", *shlex.split(flags), status=2).stderr


def test_it_needs_no_project(project):
    declare(project, CURSOR, notes=stdio())
    home = project.root.with_name("home")
    report = project.json("scan", *BOTH, *PATIENT, cwd=home)
    [server] = report["servers"]
    assert (server["confirmed"], report["stats"]["project"]) == (True, None)
    assert [it["scope"] for it in server["declared"]] == ["user"]
    answer = answer_of(call_tool(Project(home, project.env), {"sources": ["config"]}))
    assert (names(answer), answer["stats"]["project"]) == (["notes"], None)
    assert not (home / ".knockon").exists()


def call_tool(project, arguments):
    return with_python("auto", project, "scan_mcp_servers", arguments)


def test_the_tool_is_passive_and_brief(project):
    many = {f"s{n}": stdio(f"kind{n}") for n in range(60)}
    declare(project, CURSOR, **many)
    with web.listening(web.page) as http:
        answer = answer_of(call_tool(project, {}))
        refused = call_tool(project, {"mode": "both"})["result"]
        whole = answer_of(call_tool(project, {"limit": 99, "sources": ["config"]}))
    assert len(json.dumps(answer, separators=(",", ":"))) < 8200
    assert len(answer["servers"]) + answer["omitted"]["servers"] > len(many)
    assert refused["isError"]
    assert whole["servers"] == project.json("scan", *CONFIG)["servers"]
    assert (started(project), http.requests) == ([], [])
