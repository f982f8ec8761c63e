"""Drives the real binary on a project in a temporary folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "examples"
KNOCKON = Path(os.environ.get("KNOCKON_BIN") or ROOT / "target/debug/knockon").resolve()
PYTEST_REPORTS = "--cov --cov-report=lcov:lcov.info --junitxml=junit.xml"

# Only ends a hang; no test depends on how long a command takes.
TIMEOUT = 180
# Nothing else is inherited, so CI's variables and the user's settings cannot change an answer.
INHERITED = (
    "COMSPEC",
    "KNOCKON_DASHBOARD_DIR",
    "LLVM_PROFILE_FILE",
    "PATHEXT",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "TMPDIR",
)


class Project:
    """A folder, and the environment that programs run with in it."""

    def __init__(self, root, env):
        self.root = root
        self.env = env
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Writes `{path: text}`, with the line ends as given."""
        for path, text in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode())

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def append(self, path, text="\n"):
        self.write({path: self.read(path) + text})

    def replace(self, path, old, new):
        text = self.read(path)
        assert old in text
        self.write({path: text.replace(old, new)})

    def apply(self, patch):
        """Applies one of the patches in examples/."""
        self.git("apply", EXAMPLES / patch)

    def commit(self, files=None):
        """Writes `files` and commits everything, in a new repository if there is none."""
        self.write(files or {})
        if not (self.root / ".git").exists():
            self.git("init", "--initial-branch", "main")
        self.git("add", "--all")
        self.git("commit", "--message", "Change the project")

    def git(self, *args):
        return self.spawn([need("git"), *args]).stdout.strip()

    def run(self, *args, **options):
        """Runs knockon."""
        return self.spawn([KNOCKON, *args], **options)

    def json(self, *args, **options):
        """Runs `knockon --json` and parses its answer."""
        return json.loads(self.run("--json", *args, **options).stdout)

    def shell(self, line, **options):
        """Runs a command as pasted into a shell."""
        return self.spawn(line, shell=True, **options)

    def spawn(self, command, *, status=0, cwd=".", env=None, **options):
        """Runs a program, which must exit with `status` unless that is None."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        done = subprocess.run(
            command,
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            timeout=TIMEOUT,
            **(streams | options),
        )
        output = f"{command} exited with {done.returncode}\n{done.stdout}\n{done.stderr}"
        assert not re.search(r"panicked at crates[/\\]", done.stderr or ""), output
        assert status in (None, done.returncode), output
        return done


def scrubbed_environment(home):
    """Has this Python's pytest and the binary under test first on PATH."""
    path = [Path(sys.executable).parent, KNOCKON.parent, os.environ["PATH"]]
    return {name: os.environ[name] for name in INHERITED if name in os.environ} | {
        "PATH": os.pathsep.join(map(str, path)),
        "HOME": str(home),
        "USERPROFILE": str(home),
        "TERM": "xterm",
        "GIT_CEILING_DIRECTORIES": str(home.parent),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "test",
        "GIT_AUTHOR_EMAIL": "test@example.com",
        "GIT_COMMITTER_NAME": "test",
        "GIT_COMMITTER_EMAIL": "test@example.com",
        # Python takes an edit of the same size within one second for no edit.
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUTF8": "1",
        "npm_config_offline": "true",
        "npm_config_update_notifier": "false",
    }


def need(program):
    """The path of a program that the test cannot do without."""
    return shutil.which(program) or lacking(f"{program} is not on PATH")


def need_node_modules(folder):
    need("node")
    if not (folder / "node_modules").is_dir():
        lacking(f"{folder} has no node_modules; scripts/test installs them")


def lacking(message):
    """Skips the test, except in CI, where a skip would pass unseen."""
    if os.environ.get("CI"):
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def selected(answer):
    """The ids of the tests that an answer of `check` selects."""
    return {test["id"] for test in answer["tests"]["selected"]}


def suite(answer, runner):
    """The one suite of `runner` in an answer of `check`."""
    [found] = [suite for suite in answer["tests"]["suites"] if suite["runner"] == runner]
    return found


def by_path(entries):
    return {entry["path"]: entry for entry in entries}
