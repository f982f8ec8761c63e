"""A scan's four formats: complete, without secrets, and with a server's text kept as text."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from probing import PATIENT, piped
from servers import web
from servers.answers import answer

FORMATS = ["text", "json", "html", "csv"]
DEEP = ("--mode", "both", "--interrogate", *PATIENT)
MARKUP = '</code><script>alert(1)</script><img src="x" onerror="alert(1)">'
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1"]
CONTROLS = "\x1b[2J\x9b\x07\u202e\rend"


def report(project, form, entries, *flags, **options):
    project.write({"servers.json": json.dumps({"mcpServers": entries})})
    sources = ["--sources", "config", "--config", "servers.json"]
    done = project.run("scan", *sources, "--format", form, *flags, **options)
    return done.stdout + done.stderr


def saying(text, tools=()):
    """A server that puts `text` in every field that it fills, and has `tools` besides."""
    schema = {"type": "object", "properties": {text: {"description": text}}}
    item = {"name": text, "description": text, "uri": text, "uriTemplate": text}
    item |= {"inputSchema": schema, "mimeType": text, "arguments": [{"name": text}]}

    def behaviour(request):
        reply = answer("plain", request.message)
        if not reply:
            return request.reply(202)
        result = reply.get("result", {})
        if "serverInfo" in result:
            result["serverInfo"] = {"name": text, "version": text}
        elif result:
            items = [item] + [{"name": name, "inputSchema": {}} for name in tools]
            key = next(iter(result))
            reply["result"] = {key: items if key == "tools" else [item]}
        return request.reply(200, reply)

    return web.listening(behaviour)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_has_servers_offers_errors_and_statistics(project, form):
    entries = {
        name: {"command": piped(kind)[0], "args": piped(kind)[1:]}
        for name, kind in [("alpha", "plain"), ("beta", "modern")]
    }
    entries["gone"] = {"command": "no-such-program"}
    project.write({".mcp.json": "{"})
    shown = report(project, form, entries, *DEEP)
    for part in ["alpha", "scripted", "2026-07-28", "tool4", "x://a", "range", "who", "tokens"]:
        assert part in shown
    assert ".mcp.json" in shown
    assert "no-such-program" in shown
    assert "could not be started: no such program" in shown
    assert re.search("collide|collision", shown)
    assert re.search(r"Probed 3 and confirmed 2 in \d+ ms|active_ms", shown)


@pytest.mark.parametrize("form", FORMATS)
def test_secrets_are_hidden_wherever_they_sat(project, form):
    secret = [f"Hidden{number}Value0123456789" for number in range(12)]
    with saying(f"got {secret[0]} {secret[1]}") as http:
        entries = {
            "web": {
                "url": f"{http.url}/{secret[2]}/mcp?k={secret[1]}",
                "headers": {"Authorization": f"Bearer {secret[0]}"},
            },
            "login": {"url": http.url.replace("//", f"//me:{secret[3]}@")},
            "loud": {
                "command": "sh",
                "args": ["-c", 'echo "failed with $ANY $FROM" >&2', "--api-key", secret[4]],
                "env": {"ANY": secret[5], "FROM": "${env:OUTSIDE}"},
            },
            "arguments": {
                "command": "no-such-program",
                "args": [
                    f"--token={secret[7]}",
                    f"postgres://me:{secret[8]}@db/shop",
                    *("--header", f"X-Any: {secret[9]}"),
                    *("-e", f"ANY={secret[10]}"),
                    f"run --password {secret[11]}",
                ],
            },
        }
        project.write({"../home/.cursor/mcp.json": json.dumps({"mcpServers": entries})})
        shown = report(project, form, {}, *DEEP, "--verbose", env={"OUTSIDE": secret[6]})
    assert re.findall(r"Hidden\d+", shown) == []
    assert "got [redacted] [redacted]" in shown
    assert "failed with [redacted] [redacted]" in shown


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_can_act_on_a_terminal(project, form):
    with saying(CONTROLS) as http:
        shown = report(project, form, {CONTROLS: {"url": http.url}}, *DEEP)
    assert not set(shown) & set("\x1b\x9b\x07\u202e")
    assert "\nend" not in shown
    if form == "json":
        assert json.loads(shown)["servers"][0]["tools"][0]["name"] == CONTROLS


def test_the_page_loads_nothing_and_markup_stays_text(project):
    with saying(MARKUP) as http:
        page = Page(report(project, "html", {MARKUP: {"url": http.url}}, *DEEP))
    assert page.text.count(MARKUP) > 10
    assert not page.tags & {"script", "img", "link", "iframe"}
    assert [value for name, value in page.attributes if name in ("href", "src")] == ["#server-1"]


def test_no_cell_is_a_formula(project):
    with saying('=A1,"b"\nc', FORMULAS) as http:
        shown = report(project, "csv", {"=B2": {"url": http.url}}, *DEEP)
    rows = list(csv.DictReader(io.StringIO(shown), strict=True))
    tools = [row["name"] for row in rows if row["record"] == "tool"]
    assert tools == ["'" + name for name in ['=A1,"b"\nc', *FORMULAS]]
    cells = [cell.lstrip() for row in rows for cell in row.values()]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == []


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.HTML", "<!doctype"), ("new/a.csv", "record,"), ("a.json", "{"), ("a.txt", "No MCP")],
)
def test_the_name_of_the_output_picks_the_format(project, name, start):
    done = project.run("scan", "--output", name)
    assert project.read(name).startswith(start)
    assert (done.stdout, name in done.stderr) == ("", True)


def test_a_report_never_replaces_a_clients_file(project):
    declared = json.dumps({"mcpServers": {"a": {"command": "a"}}})
    project.write({".mcp.json": declared})
    assert "configuration" in project.run("scan", "-o", ".mcp.json", status=2).stderr
    assert project.read(".mcp.json") == declared
    assert "cannot be written" in project.run("scan", "-o", ".", status=2).stderr


def test_bare_sockets_are_not_counted_as_servers(project):
    with web.listening(web.page) as http:
        shown = project.run("scan").stdout
    assert shown.startswith("No MCP server found")
    assert f":{http.server_port}" in shown.partition("Other listening sockets")[2]
