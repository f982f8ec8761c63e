"""The GitHub Action's script, run as a runner would run it, and the hook under pre-commit."""

import json
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from support import KNOCKON, ROOT, Project, need

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
REPORT = "SF:cart.py\nDA:1,1\nDA:2,1\nDA:3,0\nend_of_record\n"


def documented(key):
    """The YAML example in docs/reference/ci.md that has `key`."""
    blocks = re.findall(
        r"```yaml\n(.*?)```", (ROOT / "docs/reference/ci.md").read_text(), re.DOTALL
    )
    [block] = [block for block in blocks if f"{key}:" in block]
    return yaml.safe_load(block)


@pytest.fixture
def action(project, tmp_path):
    """Runs the Action's check on a pull request that adds one covered and one uncovered line."""
    project.commit({"app/cart.py": "a = 1\n", "app/knockon.toml": ""})
    project.git("switch", "--create", "topic")
    project.commit({"app/cart.py": "a = 1\nb = 2\nc = 3\n"})
    summary, output = tmp_path / "summary", tmp_path / "output"
    runner = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_BASE_REF": "main",
        "GITHUB_OUTPUT": str(output),
        "GITHUB_STEP_SUMMARY": str(summary),
        "RUNNER_TEMP": str(tmp_path),
    }
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "check"]

    def run(given, status):
        inputs = {name: it["default"] for name, it in ACTION["inputs"].items()}
        assert set(given) <= set(inputs)
        inputs |= {"working-directory": "app"} | given

        def expand(text):
            return re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda name: str(inputs[name[1]]), text)

        summary.write_text("")
        output.write_text("")
        done = project.spawn(
            [need("bash"), "--noprofile", "--norc", "-eo", "pipefail", "-c", expand(step["run"])],
            cwd=expand(step["working-directory"]),
            env=runner | {name: expand(value) for name, value in step["env"].items()},
            status=status,
        )
        outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        return done, summary.read_text(), outputs

    return run


def test_the_action_annotates_summarises_and_gates(project, action):
    project.write({"app/lcov.info": REPORT})
    example = documented("steps")["steps"][-1]["with"]
    for inputs, status in [({}, 0), ({"fail-under": 50}, 0), (example, 1)]:
        done, summary, outputs = action(inputs, status)
        assert re.search(r"^::\w+ file=app/cart.py,line=3\b", done.stdout, re.MULTILINE)
        assert "cart.py" in summary
        assert Path(outputs["comment"]).read_text() == summary


def test_the_action_fails_on_a_failing_test_and_can_require_a_pass(project, action):
    action({"require": "pass"}, 1)
    project.write({"app/test_cart.py": "import cart\ndef test_c(): assert cart.c == 4\n"})
    project.run("run", "--", "pytest", "-pno:cacheprovider", cwd="app", status=1)
    assert "test_c" in action({}, 1)[1]
    project.replace("app/cart.py", "3", "4")
    project.run("run", "--", "pytest", "-pno:cacheprovider", cwd="app")
    action({"require": "pass"}, 0)


def test_the_action_takes_its_inputs_as_text(project, action):
    first, second = "$(touch ran) 'one'.info", "-two *.info"
    project.write({f"app/{first}": REPORT, f"app/{second}": REPORT.replace("3,0", "3,1")})
    inputs = {"binary": KNOCKON, "coverage": f"{first}\r\n\n  {second}", "fail-under": 100}
    action(inputs, 0)
    action(inputs | {"coverage": first}, 1)
    for name in ("base", "coverage", "fail-under"):
        done, summary, outputs = action({name: '"; touch ran; "'}, 2)
        assert "touch ran" in done.stderr
        assert (summary, outputs) == ("", {})
    action({"binary": "touch ran"}, 127)
    assert not list(project.root.rglob("ran"))
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step["run"]]


def test_the_hook_shows_the_answer_and_stops_a_commit_at_the_gate(project, tmp_path):
    hooks = Project(tmp_path / "hooks", project.env)
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks.root)
    hooks.commit()
    config = documented("repos")
    config["repos"][0] |= {"repo": str(hooks.root), "rev": hooks.git("rev-parse", "HEAD")}
    files = {".pre-commit-config.yaml": json.dumps(config), ".gitignore": "lcov.info\n"}
    project.commit(files | {"cart.py": "a = 1\n"})
    project.spawn([sys.executable, "-m", "pre_commit", "install"])
    commit = [need("git"), "commit", "--all", "--message", "Add to the cart"]

    project.write({"cart.py": "a = 1\nb = 2\nc = 3\n", "lcov.info": REPORT})
    assert "1 of 2 changed lines untested" in project.spawn(commit, status=1).stderr
    project.replace("lcov.info", "3,0", "3,1")
    assert "1 file changed" in project.spawn(commit).stderr
    assert project.git("status", "--porcelain") == ""

    project.write(
        {"test_cart.py": "def test_c(): assert 0\n", "cart.py": "a = 1\nb = 2\nc = 3\n\n"}
    )
    project.run("run", "--no-coverage", "--", "pytest", "-pno:cacheprovider", status=1)
    project.append("lcov.info")
    assert "the verdict is fail" in project.spawn(commit, status=1).stderr
