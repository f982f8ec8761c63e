"""How the dashboard's files are served, and how `--open` reaches a browser."""

import gzip
import json
import re
import stat
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from support import KNOCKON, TIMEOUT

VIEWS = [
    "/",
    "/graph",
    "/coverage/",
    "/failures",
    "/failures/f1",
    "/artifacts",
    "/servers?show=all",
]
RECORDING_BROWSER = f"""#!{sys.executable}
import json, os, sys
with open("seen.tmp", "w") as file:
    json.dump([sys.argv[1:], dict(os.environ)], file)
os.rename("seen.tmp", "seen.json")
"""


def test_each_view_gets_the_page_without_a_token_and_under_a_strict_policy(server):
    for path in VIEWS:
        reply = server.get(path, token=False)
        assert (reply.status, reply.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
        assert reply.headers["Cache-Control"] == "no-store"
        assert server.token not in reply.text
        policy = dict(
            it.split(" ", 1) for it in reply.headers["Content-Security-Policy"].split("; ")
        )
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert set(policy.values()) == {"'none'", "'self'"}
    assert "react-dom" in server.get("/licenses.md", token=False).text


def test_assets_are_compressed_and_cached(server):
    script = re.search(r'src="(/assets/[^"]+\.js)"', server.get("/").text)[1]
    with closing(server.connect()) as connection:
        connection.request("GET", script, headers={"Accept-Encoding": "gzip"})
        response = connection.getresponse()
        assert gzip.decompress(response.read()).decode() == server.get(script).text
    assert "javascript" in response.headers["Content-Type"]
    assert "immutable" in response.headers["Cache-Control"]


def test_other_addresses_and_hosts_are_refused(server):
    outside = ["/assets/../index.html", "/assets/..%2findex.html", "/assets/..", "/assets/"]
    for path in ["/graphs", "/failures/a/b", "/assets/none.js", "/api/none", *outside]:
        assert server.get(path).refusal == (404, "ROUTE_NOT_FOUND"), path
    assert server.post("/graph", {}).refusal == (404, "ROUTE_NOT_FOUND")
    assert server.get("/", headers={"Host": "example.com"}).refusal == (403, "FORBIDDEN_HOST")


@pytest.mark.parametrize("chosen", [{}, {"KNOCKON_TOKEN": "my-secret"}])
def test_the_printed_link_holds_a_random_token_but_no_chosen_one(project, chosen):
    text = project.run("serve", "--port", "0", "--until-stdin-closes", env=chosen).stdout
    printed = dict(line.split(maxsplit=1) for line in text.splitlines())
    fragment = "" if chosen else f"#token={printed['Token']}"
    assert printed["Page"] == f"{printed['API']}/{fragment}"
    assert "my-secret" not in text


def test_open_hands_the_token_over_in_a_private_file(project, serve, dashboard):
    token = "a \"<b>&+#%20'"
    project.commit({"browser": RECORDING_BROWSER})
    (project.root / "browser").chmod(0o755)
    env = {"BROWSER": str(project.root / "browser"), "KNOCKON_TOKEN": token}
    server = serve("--port", "0", "--open", env=env)
    deadline = time.monotonic() + TIMEOUT
    while not (project.root / "seen.json").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    [argument], environment = json.loads(project.read("seen.json"))
    file = Path(argument)
    assert token not in environment.values()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert file.name not in project.git("status", "--porcelain", "--untracked-files=all")

    tab = dashboard(server)
    tab.allow_errors("a request to file:")
    tab.page.goto(file.as_uri(), wait_until="commit")
    tab.page.get_by_role("status", name="Connection").get_by_text("Live").wait_for()
    assert tab.page.url == server.url + "/"
    tab.page.close()
    server.stop()
    assert not file.exists()


def test_a_browser_that_cannot_start_is_a_warning(project):
    command = [KNOCKON, "serve", "--port", "0", "--open", "--until-stdin-closes"]
    env = project.env | {"BROWSER": "no-such-browser"}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, cwd=project.root, env=env, text=True, **pipes) as process:
        warning = next(line for line in process.stderr if "started at" not in line)
        assert warning.startswith("warning: no browser was opened: no-such-browser")
        assert process.poll() is None
    assert process.returncode == 0
