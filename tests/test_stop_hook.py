"""`knockon hook stop`, with the messages of each client."""

import json
import subprocess

import pytest

from support import KNOCKON, TIMEOUT

LIB = "def fee(kg):\n    base = 2\n    return base * kg\n\n\ndef tax(price):\n    return price // 10\n"
TESTS = """\
from pathlib import Path

from lib import fee, tax

with Path("../starts").open("a") as log:
    log.write("x")


def test_fee():
    assert fee(2) == 4


def test_tax():
    assert tax(100) == 10
"""
FILES = {".gitignore": ".pytest_cache\n", "lib.py": LIB, "test_lib.py": TESTS}


@pytest.fixture
def recorded(project):
    project.commit(FILES)
    project.run("run")
    return project


def stop(project, client="claude-code", *arguments, text=None, **fields):
    """The hook's answer, or None if it is silent. Like some clients, this starts it elsewhere."""
    root = str(project.root)
    places = {"cursor": {"workspace_roots": [root]}, "antigravity": {"workspacePaths": [root]}}
    done = subprocess.run(
        [KNOCKON, "hook", "stop", "--client", client, *arguments],
        input=text or json.dumps(places.get(client, {"cwd": root}) | fields),
        cwd=project.env["HOME"],
        env=project.env,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert (done.returncode, "" if client == "cursor" else done.stderr) == (0, "")
    return json.loads(done.stdout) if done.stdout else None


def starts(project):
    return len(project.read("../starts"))


@pytest.mark.parametrize(
    ("client", "field", "decision", "release"),
    [
        ("claude-code", "reason", "block", None),
        ("codex", "reason", "block", None),
        ("gemini-cli", "reason", "deny", None),
        ("cursor", "followup_message", None, {}),
        ("antigravity", "reason", "continue", {"decision": "stop"}),
    ],
)
def test_a_failure_holds_the_agent_once_and_its_mending_lets_go(
    recorded, client, field, decision, release
):
    assert (stop(recorded, client), starts(recorded)) == (release, 1)
    recorded.replace("lib.py", "// 10", "// 5")
    held = stop(recorded, client)
    assert held.get("decision") == decision
    for part in "test_lib.py::test_tax", "assert 20 == 10", "lib.py:7 in tax()":
        assert part in held[field]
    before = starts(recorded)
    assert (stop(recorded, client), starts(recorded)) == (release, before)
    recorded.replace("lib.py", "price // 5", "int(price / 10)")
    assert stop(recorded, client, stop_hook_active=True) == release
    assert recorded.json("check")["verdict"] == "pass"
    assert (stop(recorded, client), starts(recorded)) == (release, before + 1)


def test_lines_that_tie_are_settled_by_a_proof(recorded):
    recorded.write({"lib.py": LIB.replace("= 2", "= 1 + 1").replace("base * kg", "base * kg + 1")})
    assert "proven cause: lib.py:3 in fee()" in stop(recorded)["reason"]


def test_a_failure_that_the_agent_has_seen_itself_holds_it_too(recorded):
    recorded.replace("lib.py", "// 10", "// 5")
    recorded.run("run", status=1)
    before = starts(recorded)
    assert (stop(recorded)["decision"], starts(recorded)) == ("block", before)


def test_untested_lines_are_mentioned_and_hold_nobody(recorded):
    recorded.replace("lib.py", "    base", "    if kg < 0:\n        return 0\n    base")
    assert stop(recorded) == {"systemMessage": "knockon: Changed lines that no test runs: lib.py:3."}
    assert stop(recorded) is None


@pytest.mark.parametrize("was_seen", [True, False])
def test_a_failure_that_is_older_than_the_change_holds_nobody(recorded, was_seen):
    recorded.commit({"lib.py": LIB.replace("// 10", "// 5")})
    if was_seen:
        recorded.run("run", status=1)
    recorded.replace("lib.py", "price //", "abs(price) //")
    assert "older than the change: test_lib.py::test_tax" in stop(recorded)["systemMessage"]
    assert stop(recorded) is None
    recorded.replace("lib.py", "= 2", "= 3")
    reason = stop(recorded)["reason"]
    assert "breaks 1 test.\n- test_lib.py::test_fee" in reason


def test_tests_that_no_longer_start_hold_the_agent(recorded):
    recorded.write({"conftest.py": "import nowhere\n"})
    assert "No module named 'nowhere'" in stop(recorded)["reason"]


def test_it_keeps_to_its_time_and_says_what_did_not_run(recorded):
    recorded.replace("lib.py", "    base", f"    __import__('time').sleep({TIMEOUT * 2})\n    base")
    said = stop(recorded, "claude-code", "--timeout", "8")["systemMessage"]
    assert "Not run, as the time ran out: test_lib.py::test_fee" in said
    assert stop(recorded) is None
    recorded.git("restore", ".")
    assert recorded.json("check")["verdict"] == "pass"


@pytest.mark.parametrize(
    ("client", "fields"), [("cursor", {"status": "aborted"}), ("antigravity", {"fullyIdle": False})]
)
def test_an_agent_that_is_not_done_is_left_alone(recorded, client, fields):
    recorded.replace("lib.py", "// 10", "// 5")
    assert "breaks" not in str(stop(recorded, client, **fields))
    assert starts(recorded) == 1


def test_no_fault_of_its_own_holds_the_agent(project):
    assert stop(project) is None
    assert "not JSON" in stop(project, text="{")["systemMessage"]
    project.commit(FILES | {"knockon.toml": "nonsense"})
    assert "knockon.toml" in stop(project)["systemMessage"]
    for words in ["stop"], ["stop", "--client", "nobody"], ["stop", "--new-option"], []:
        project.run("hook", *words, status=1)
