"""`knockon doctor` and `knockon completions`, in a home folder of the test's own."""

import gzip
import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest

from support import KNOCKON, need

CHECKS = {"root", "git", "config", "languages", "imports", "files"}
CHECKS |= {"runners", "store", "evidence", "model", "clients"}
SMALL = {
    "app.py": "def one():\n    return 1\n",
    "test_app.py": "from app import one\n\n\ndef test_one():\n    assert one() == 1\n",
}


def diagnose(project, **options):
    """`{check: "level: message; fix", a line for each finding}`"""
    answer, found = project.json("doctor", **options), {}
    levels = [it["level"] for it in answer["findings"]]
    assert answer["problems"] == levels.count("problem")
    assert answer["warnings"] == levels.count("warning")
    for it in answer["findings"]:
        assert bool(it.get("fix")) == (it["level"] != "ok"), it
        line = f"{it['level']}: {it['message']}; {it.get('fix')}\n"
        found[it["check"]] = found.get(it["check"], "") + line
    return found


def test_a_sound_project_passes_the_gate_and_its_evidence_ages(project, gemini):
    project.commit(SMALL)
    found = diagnose(project)
    assert set(found) == CHECKS
    assert found["languages"].startswith("ok: 2 Python files;")
    assert found["evidence"].startswith("note: no test result")
    assert found["model"].startswith("ok:")
    shown = project.run("doctor", "--strict").stdout
    assert "No problem found" in shown
    assert project.env["GEMINI_API_KEY"] not in shown + str(found)
    assert not gemini.requests

    project.run("run")
    found = diagnose(project)
    assert "ok: history.db is intact: format 2, 1 run" in found["store"]
    assert "no file changed since" in found["evidence"]
    assert "ok: the newest coverage is under an hour old" in found["evidence"]

    project.append("app.py")
    assert diagnose(project)["evidence"].startswith("ok: the newest results")
    then = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - 20.5 * 86400))
    export = project.root.with_name("runs.gz")
    project.run("runs", "export", export)
    dated = re.sub(r'"20\d\d-[^"]+Z"', f'"{then}"', gzip.decompress(export.read_bytes()).decode())
    export.write_bytes(gzip.compress(dated.encode()))
    shutil.rmtree(project.root / ".knockon")
    project.run("runs", "import", export)
    old = "warning: the newest results are 20 days old, and 1 file changed since"
    assert old in diagnose(project)["evidence"]
    project.run("doctor", "--strict", status=1)

    file = project.root / ".knockon/history.db"
    file.write_bytes(file.read_bytes()[:-4096] + b"\xff" * 4096)
    assert "problem: .knockon/history.db is damaged" in diagnose(project)["store"]


def test_one_fault_hides_no_other(project):
    project.commit(SMALL | {"a.js": "import './gone.js';\n", "big.py": "", "Main.java": ""})
    os.truncate(project.root / "big.py", 17 << 20)
    project.write({"knockon.toml": "[tests\n", ".knockon/history.db": "not a database\n" * 99})
    project.write({".knockon/cache": "", ".cursor/mcp.json": '{"mcpServers": {'})
    found = diagnose(project, env={"KNOCKON_BASE": "nowhere", "KNOCKON_PROVIDER": "other"})
    for check, start in {
        "git": 'problem: "nowhere" names no commit',
        "config": "problem: knockon.toml:1:",
        "languages": "note: imports are not read in 1 .java file",
        "imports": "warning: 1 unresolved import, such as `./gone.js` at a.js:1",
        "files": "warning: 1 skipped file, such as big.py",
        "runners": "ok: pytest starts with",
        "store": "problem: .knockon/history.db is damaged",
        "evidence": "warning: not checked",
        "model": "problem: there is no provider",
        "clients": f"warning: {project.root / '.cursor/mcp.json'}",
    }.items():
        assert start in found[check]
    assert "warning: no cache can be kept" in found["store"]
    assert project.read(".knockon/history.db") == "not a database\n" * 99


def test_missing_programs_are_named_and_none_is_started(project, tmp_path):
    vitest = {"devDependencies": {"vitest": "3"}, "scripts": {"test": "vitest"}}
    project.commit(SMALL | {"web/package.json": json.dumps(vitest), "web/a.test.js": ""})
    project.write(
        {"rs/Cargo.toml": '[package]\nname = "a"\n', "rs/src/lib.rs": "#[test]\nfn a() {}"}
    )
    tools = tmp_path / "tools"
    tools.mkdir()
    env = {"PATH": str(tools)}
    found = diagnose(project, env=env)
    assert found["git"].startswith("problem: git is not installed")
    assert found["runners"].count("is not on PATH") == 3

    for name in ("pytest", "npx", "node", "cargo", "cargo-nextest"):
        (tools / name).write_text(f"#!/bin/sh\n: > '{tmp_path}/started'\n")
        (tools / name).chmod(0o755)
    runners = diagnose(project, env=env)["runners"]
    assert "problem: vitest:web: node_modules/.bin/vitest is missing" in runners
    assert "no profiler runtime" in runners
    assert "nextest" not in runners
    project.write({"web/node_modules/.bin/vitest": ""})
    assert "vitest is missing" not in diagnose(project, env=env)["runners"]
    assert not (tmp_path / "started").exists()


def test_each_clients_entry_is_judged(project, tmp_path):
    project.commit(SMALL)
    home = Path(project.env["HOME"])

    def entry(root=project.root, **fields):
        own = {"command": str(KNOCKON), "args": ["--root", str(root), "mcp"]}
        return {"mcpServers": {"knockon": own | {"env": {"TOKEN": "hush-hush-1"}} | fields}}

    files = {
        ".cursor/mcp.json": entry(),
        ".kiro/settings/mcp.json": entry(disabled=True),
        ".roo/mcp.json": entry(command="/gone/knockon"),
        ".junie/mcp/mcp.json": entry(root=tmp_path / "gone"),
        ".gemini/settings.json": entry(root=tmp_path),
        ".amazonq/mcp.json": entry(args=[]),
        ".agents/mcp_config.json": entry(args=["mcp"]),
        home / ".copilot/mcp-config.json": entry(args=["mcp"], cwd=str(home)),
        home / ".claude.json": {"projects": {str(tmp_path): entry()}},
    }
    project.write({path: json.dumps(content) for path, content in files.items()})
    (home / ".claude").mkdir()
    lines = diagnose(project)["clients"].splitlines()
    for start, part in {
        "ok: Cursor": "mcp.json",
        "warning: Kiro": "turned off",
        "problem: Roo": "/gone/knockon is missing or not executable; run `knockon init",
        "problem: JetBrains Junie": "gone does not exist",
        "warning: Gemini": f"for the project at {tmp_path};",
        "problem: Amazon Q": "lack `mcp`",
        "warning: Google Antigravity": "no `--root`",
        "note: GitHub Copilot": f"for the project at {home};",
        "note: Claude Code": "run `knockon init --client claude-code`",
    }.items():
        assert any(line.startswith(start) and part in line for line in lines), (start, lines)
    assert "hush" not in str(lines)


def test_outside_a_project_the_machine_is_still_checked(project):
    found = diagnose(project, cwd=project.env["HOME"], env={"GEMINI_API_KEY": "${GEMINI_API_KEY}"})
    assert set(found) == {"root", "model", "clients"}
    assert found["root"].startswith("problem:")
    assert found["model"].startswith("note:")
    assert project.json("--root", "gone", "doctor", status=2)["code"] == "BAD_ROOT"


def test_bash_completes_commands_and_flags_outside_a_project(project):
    script = """
        eval "$(knockon completions bash)"
        COMP_WORDS=(knockon "$@"); COMP_CWORD=$#
        _knockon knockon "${COMP_WORDS[$#]}" "${COMP_WORDS[$#-1]}"; echo "${COMPREPLY[@]}"
    """
    for typed, offered in {
        "doc": "doctor",
        "graph cy": "cycles",
        "doctor --st": "--strict",
    }.items():
        command = [need("bash"), "-c", script, "bash", *typed.split()]
        assert project.spawn(command, cwd=project.env["HOME"]).stdout.split() == [offered]
    assert "bash" in project.run("completions", "csh", status=2).stderr


@pytest.mark.parametrize("shell", ["zsh", "Fish", "powershell", "elvish"])
def test_each_shell_has_a_script(project, shell):
    assert "strict" in project.run("completions", shell).stdout
