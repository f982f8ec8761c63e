"""`knockon bisect` on Python projects."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import pytest
from bisecting import assert_proven, bisect, break_after_pass, copies, lines, state, undo

from support import KNOCKON, TIMEOUT

CART = """\
import json
from pathlib import Path

from rates import rate


def total(price):
    net = price * 2
    tax = net * rate()
    fee = json.loads(Path("fees.json").read_text())["fee"]
    return net + tax + fee


def name():
    return "cart"
"""
TEST = """\
from cart import name, total


def test_total():
    assert total(5) == 21


def test_name():
    assert name() == "cart"
"""
SHOP = {
    ".gitignore": ".pytest_cache\n",
    "cart.py": CART,
    "rates.py": "def rate():\n    return 1\n",
    "fees.json": '{\n "note": "a",\n "fee": 1\n}\n',
    "test_cart.py": TEST,
}
TOTAL = "test_cart.py::test_total"


def cart(*replacements):
    text = CART
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    return {"cart.py": text}


HARMLESS = [("price * 2", "price + price"), ('"cart"', '"ca" + "rt"')]
FAULT = ("net * rate()", "net - rate()")
EDITS = {
    "one statement among its neighbours": (
        cart(*HARMLESS, FAULT, ("json.loads(", "json.loads(s=")),
        {"cart.py": "9"},
    ),
    "a deleted statement": (
        cart(*HARMLESS, ("    tax = net * rate()\n", "")),
        {"cart.py": "9"},
    ),
    "two faults": (
        cart(*HARMLESS, FAULT) | {"rates.py": "def rate():\n    return 3\n"},
        {"cart.py": "9", "rates.py": "2"},
    ),
    "two edits that break it only together": (
        cart(("net + tax + fee", "net + tax + fee + (rate(True) if rate.__defaults__ else 0)"))
        | {"rates.py": "def rate(big=False):\n    return 1\n"},
        {"cart.py": "11", "rates.py": "1"},
    ),
    "a line of a data file": (
        cart(*HARMLESS) | {"fees.json": '{\n "note": "b",\n "fee": 2\n}\n'},
        {"fees.json": "3"},
    ),
    "a new file": (
        cart(*HARMLESS) | {"conftest.py": "import rates\n\nrates.rate = lambda: 0\n"},
        {"conftest.py": "1-3"},
    ),
    "a fault beside a renamed variable": (
        cart(("net", "gross"), ("+ fee", "- fee")),
        {"cart.py": "8-9,11"},
    ),
    "a statement in a new block": (
        cart(("    return net", "    if net:\n        net += 0\n        tax = 0\n    return net")),
        {"cart.py": "13"},
    ),
    "a syntax error": (cart(*HARMLESS, ("rate()", "rate(")), {"cart.py": "9"}),
    "an edit of the test": (
        cart(*HARMLESS) | {"test_cart.py": TEST.replace("21", "22")},
        {"test_cart.py": "5"},
    ),
    "a fault that a new test shows": (
        cart(("price * 2", "abs(price) * 2"), HARMLESS[1])
        | {"test_cart.py": TEST + "\n\ndef test_refund():\n    assert total(-5) == -19\n"},
        {"cart.py": "8"},
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_the_cause_is_proven(project, name):
    edit, expected = EDITS[name]
    break_after_pass(project, SHOP, edit)
    assert_proven(project, expected)


@pytest.mark.parametrize(
    ("change", "expected"),
    [("rm rates.py", {"rates.py": "1-2"}), ("mv rates.py prices.py", {"prices.py": ""})],
)
def test_a_deleted_or_moved_file_is_a_cause(project, change, expected):
    def edit():
        project.write(cart(*HARMLESS))
        project.git(*change.split())

    break_after_pass(project, SHOP, edit)
    assert_proven(project, expected)


@pytest.mark.parametrize(
    ("good", "bad"),
    [(b"\0a", b"\0b"), (b"caf\xe9\n", b"th\xe9\n"), (b"a\r\nb", b"a\r\nc"), (b"a\n", b"a\r\n")],
    ids=["binary", "latin-1", "no last line end", "line ends"],
)
def test_git_applies_the_patch_for_any_content(project, good, bad):
    data = project.root / "dä ta.bin"
    data.write_bytes(good)
    test = f"def test_data():\n    assert open('dä ta.bin', 'rb').read() == {good!r}\n"
    break_after_pass(project, {"test_data.py": test}, lambda: data.write_bytes(bad))
    [cause] = bisect(project, "--base", "HEAD")["causes"]
    undo(project, cause)
    assert (cause["status"], data.read_bytes()) == ("proven", good)


def test_files_that_git_checks_out_with_crlf_keep_it(project):
    def crlf(files):
        return {path: text.replace("\n", "\r\n") for path, text in files.items()}

    files = crlf(SHOP) | {".gitattributes": "* text eol=crlf\n"}
    break_after_pass(project, files, crlf(cart(*HARMLESS, FAULT)))
    assert_proven(project, {"cart.py": "9"})


def test_a_script_that_lost_its_executable_bit_is_a_cause(project):
    project.write({"tool": "#!/bin/sh\n"})
    (project.root / "tool").chmod(0o755)
    test = "import subprocess\n\n\ndef test_tool():\n    subprocess.run('./tool')\n"
    break_after_pass(project, {"test_tool.py": test}, lambda: (project.root / "tool").chmod(0o644))
    assert_proven(project, {"tool": ""})


def test_failures_with_one_cause_are_settled_together(project):
    more = {
        "test_more.py": "from cart import total\n\n\ndef test_more():\n    assert total(1) == 5\n"
    }
    break_after_pass(project, SHOP | more, cart(FAULT, ('"cart"', '"car"')))
    causes = bisect(project)["causes"]
    assert [(it["tests"], lines(it)) for it in causes] == [
        (["test_cart.py::test_name"], {"cart.py": "15"}),
        ([TOTAL, "test_more.py::test_more"], {"cart.py": "9"}),
    ]
    [named] = bisect(project, TOTAL)["causes"]
    assert (named["tests"], named["runs"]) == ([TOTAL], 6)


def test_a_proof_leads_the_suspects_while_its_content_holds(project):
    break_after_pass(project, SHOP, cart(*HARMLESS, FAULT))
    [failure] = project.json("check")["failures"]
    assert failure["bisect"] == f"knockon bisect {failure['id'][:8]}"
    assert failure["bisect"] in project.run("failures", "prompt", TOTAL).stdout
    done = project.shell(failure["bisect"])
    assert "run 1, as it is: fails" in done.stderr
    assert "  cart.py:9\n  -     tax = net * rate()\n  +     tax = net - rate()\n" in done.stdout

    project.write({"README.md": "A shop.\n"})
    project.run("run", "--affected", status=1)
    answer = project.json("check")
    assert answer["failures"][0]["suspect"] == answer["suspects"][0]
    assert (answer["suspects"][0]["line"], answer["suspects"][0]["proven"]) == (9, True)
    assert "bisect" not in answer["failures"][0]
    assert "proven cause cart.py:9 in total()" in project.run("check").stdout
    for command in ["show"], ["prompt"], ["debug", "--principle", "4"]:
        assert "cart.py:9  proven: " in project.run("failures", *command, TOTAL).stdout
    project.replace("rates.py", "1", "2")
    assert "proven" not in project.run("check").stdout


def test_the_commit_is_named_and_the_good_state_is_the_last_pass(project):
    def edit():
        project.commit(cart(FAULT))
        project.commit(cart(FAULT, *HARMLESS))

    break_after_pass(project, SHOP, edit)
    [cause] = bisect(project)["causes"]
    assert (lines(cause), cause["since"]) == ({"cart.py": "9"}, "the last pass")
    assert [it["id"] for it in cause["commits"]] == [project.git("rev-parse", "HEAD^")]
    assert bisect(project, "--base", "HEAD^")["causes"][0]["status"] == "not_the_change"


def test_a_pass_on_content_that_git_lacks_goes_by_the_base(project):
    def edit():
        project.write(cart(*HARMLESS))
        project.run("run")
        project.write(cart(*HARMLESS, FAULT))

    break_after_pass(project, SHOP, edit)
    answer = bisect(project)
    assert [it["code"] for it in answer["warnings"]] == ["last_pass_not_in_git"]
    assert [(lines(it), it["commits"]) for it in answer["causes"]] == [({"cart.py": "9"}, [])]


def outside(project, name, text):
    file = project.root.with_name(name)
    file.write_text(text)
    return repr(str(file))


def test_a_cause_outside_the_change_is_not_blamed_on_it(project):
    switch = outside(project, "switch", "on")
    test = TEST.replace("== 21", f"== 21 and open({switch}).read() == 'on'")

    def edit():
        project.write(cart(*HARMLESS))
        outside(project, "switch", "off")

    break_after_pass(project, SHOP | {"test_cart.py": test}, edit)
    [cause] = bisect(project)["causes"]
    assert (cause["status"], cause["edits"], cause["patch"]) == ("not_the_change", [], "")


@pytest.mark.parametrize("failing", ["count % 2 == 1", "count in (1, 3)", "count == 1"])
def test_a_flaky_test_proves_nothing(project, failing):
    counter = outside(project, "counter", "")
    test = f"""\
from cart import total


def test_luck():
    count = len(open({counter}).read())
    open({counter}, "a").write("x")
    assert total(5) and not ({failing})
"""
    files = SHOP | {"test_cart.py": test}
    break_after_pass(project, files, cart(*HARMLESS), "--no-coverage")
    outside(project, "counter", "x" if "%" in failing else "xx")
    assert [it["status"] for it in bisect(project)["causes"]] == ["flaky"]


def test_a_test_that_fails_only_after_another_is_run_with_it(project):
    first = "import rates\n\n\ndef test_first():\n    pass\n"
    edit = {"test_a.py": first.replace("pass", "rates.rate.__code__ = (lambda: 0).__code__")}
    break_after_pass(project, SHOP | {"test_a.py": first}, edit)
    assert_proven(project, {"test_a.py": "5"})


def test_what_a_run_writes_reaches_neither_the_project_nor_the_next_run(project):
    test = TEST.replace(
        "    assert total(5) == 21",
        "    import os\n    assert not os.path.exists('lock')\n    open('lock', 'w')\n"
        "    assert total(5) == 21\n    os.remove('lock')",
    )
    break_after_pass(project, SHOP | {"test_cart.py": test}, cart(*HARMLESS, FAULT))
    (project.root / "lock").unlink()
    assert_proven(project, {"cart.py": "9"})


def in_src(files):
    return {f"src/{it}" if it in ("cart.py", "rates.py") else it: files[it] for it in files}


@pytest.mark.parametrize("way", ["editable install", "PYTHONPATH"])
def test_the_copy_is_loaded_in_place_of_the_project(project, way):
    source, site = project.root / "src", project.root.with_name("site")
    site.mkdir()
    (site / "sitecustomize.py").write_text(f"import sys\nsys.path.append({str(source)!r})\n")
    project.env["PYTHONPATH"] = str(source if way == "PYTHONPATH" else site)
    # Python would take a module that it compiled within the same second for today's.
    del project.env["PYTHONDONTWRITEBYTECODE"]
    files = in_src(SHOP) | {".gitignore": "__pycache__\n.pytest_cache\n"}
    break_after_pass(project, files, in_src(cart(*HARMLESS, FAULT)))
    [cause] = bisect(project)["causes"]
    assert lines(cause) == {"src/cart.py": "9"}


def test_a_test_that_loads_the_project_by_a_fixed_path_is_undecided(project):
    fixed = f"import sys\nsys.path.insert(0, {str(project.root)!r})\n"
    break_after_pass(project, SHOP | {"test_cart.py": fixed + TEST}, cart(FAULT))
    [cause] = bisect(project)["causes"]
    assert cause["status"] == "undecided"
    assert "does not load cart.py from the copy" in cause["reason"]


def waiting_in_run(project, number):
    """A shop whose test hangs in this run of `bisect`, once it has written its process's id."""
    counter, started = outside(project, "counter", ""), project.root.with_name("started")
    wait = f"""\
import os, time
open({counter}, "a").write("x")
if len(open({counter}).read()) == {number} and "knockon-copy" in __file__:
    open({str(started)!r}, "w").write(str(os.getpid()))
    time.sleep({TIMEOUT})
"""
    break_after_pass(project, SHOP | {"conftest.py": wait}, cart(FAULT))
    outside(project, "counter", "")
    return started


def start(project, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [KNOCKON, "--json", "bisect", *arguments]
    return subprocess.Popen(command, cwd=project.root, env=project.env, **pipes)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process_id):
    listed = subprocess.run(["ps", "-o", "stat=", "-p", process_id], capture_output=True, text=True)
    return listed.stdout.strip()[:1] in ("", "Z")


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_an_interrupt_gives_what_is_narrowed_down(project):
    started = waiting_in_run(project, 3)
    with start(project) as running:
        wait_until(lambda: started.exists() and started.read_text())
        assert project.json("bisect", status=2)["code"] == "BISECT_RUNNING"
        running.send_signal(signal.SIGINT)
        [cause] = json.loads(running.stdout.read())["causes"]
    assert running.returncode == -signal.SIGINT
    assert (cause["status"], lines(cause)) == ("undecided", {"cart.py": "9"})
    assert (copies(project), has_ended(started.read_text())) == ([], True)
    assert "proven" not in project.run("check").stdout


def test_the_time_out_ends_a_run_that_hangs(project):
    waiting_in_run(project, 1)
    [cause] = bisect(project, "--timeout", "1.5")["causes"]
    assert (cause["status"], cause["edits"]) == ("undecided", [])
    assert "--timeout" in cause["reason"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_a_kill_ends_the_tests_too(project):
    started = waiting_in_run(project, 2)
    with start(project) as running:
        wait_until(lambda: started.exists() and started.read_text())
        running.kill()
    wait_until(lambda: has_ended(started.read_text()))


def test_a_kill_at_any_moment_changes_nothing_and_leaves_no_copy(project):
    break_after_pass(project, SHOP, cart(*HARMLESS, FAULT))
    began = time.monotonic()
    bisect(project)
    whole, before, chance, left = time.monotonic() - began, state(project), random.Random(1), 0
    for _ in range(int(os.environ.get("KNOCKON_KILLS", "8"))):
        with start(project) as running:
            # Most of the copy's making and removal is near the ends.
            time.sleep(whole * chance.betavariate(0.3, 0.7))
            running.kill()
        left += len(copies(project))
        project.run("failures", "list")
        assert (state(project), copies(project)) == (before, [])
    assert left > 0


def test_a_marker_cannot_have_another_folder_removed(project):
    break_after_pass(project, SHOP, cart(FAULT))
    project.write({"keep/it.txt": "", ".knockon/scratch.lock": str(project.root / "keep")})
    project.run("check")
    assert (project.root / "keep/it.txt").exists()


def test_bad_arguments_are_refused_and_no_failure_is_no_error(project):
    project.commit(SHOP)
    assert project.json("bisect") == {"causes": [], "warnings": []}
    break_after_pass(project, {"README.md": ""}, cart(FAULT))
    for arguments, code in [
        (["nothing"], "FAILURE_NOT_FOUND"),
        (["--timeout", "0"], "INVALID_ARGUMENTS"),
        (["--", "no-such-program"], "COMMAND_NOT_STARTED"),
    ]:
        assert project.json("bisect", *arguments, status=2)["code"] == code
    assert "nowhere" in project.json("bisect", "--base", "nowhere", status=2)["error"]
    assert copies(project) == []


def test_a_deleted_file_comes_back_with_its_line_ends(project):
    test = 'def test_a():\n    assert open("a.txt", "rb").read() == b"a\\r\\n"\n'
    project.write({".gitattributes": "*.txt text eol=crlf\n", ".gitignore": ".pytest_cache\n"})
    (project.root / "a.txt").write_bytes(b"a\r\n")
    break_after_pass(project, {"test_a.py": test}, (project.root / "a.txt").unlink)
    assert [it["status"] for it in bisect(project)["causes"]] == ["proven"]


def test_what_lies_beside_the_project_is_not_written_and_not_taken_for_unchanged(project):
    write = "open('../shared/log', 'a').write('x')"
    test = f"import rates\ndef test_a():\n    {write}\n    assert rates.A\n"
    settings = "[pytest]\npythonpath = ../shared\naddopts = -p no:cacheprovider\n"
    files = {"app/knockon.toml": "", "app/pytest.ini": settings, "app/test_a.py": test}
    project.commit(files | {"shared/rates.py": "A = 1\n", "shared/log": ""})
    project.run("run", cwd="app")
    project.write({"shared/rates.py": "A = None\n"})
    project.run("run", cwd="app", status=1)
    before = project.read("shared/log")
    [cause] = project.json("bisect", cwd="app")["causes"]
    assert (cause["status"], project.read("shared/log")) == ("undecided", before)
