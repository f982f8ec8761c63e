"""Adds a folder with what today's binary stores: `python -m stored.make FOLDER`, from tests/.

The project is made in FOLDER, which must be new. Its path ends up in the files, so choose one that
says nothing about your machine.
"""

import json
import shutil
import sys
from contextlib import closing
from pathlib import Path

from gemini import Mock

from support import Project, scrubbed_environment

FILES = {
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop/cart.py": """\
def total(prices):
    return sum(prices)


def count(prices):
    return len(prices)


def dearest(prices):
    return max(prices)
""",
    "test_cart.py": """\
import pytest

from shop import cart


@pytest.fixture
def prices():
    return [1, 2]


def test_total(prices):
    assert cart.total(prices) == 3


def test_count(prices):
    assert cart.count(prices) == 2


@pytest.mark.skip
def test_dearest(prices):
    assert cart.dearest(prices) == 2
""",
}


def main(folder):
    project = Project(folder, scrubbed_environment(folder.with_name("home")))
    version = project.run("--version").stdout.split()[-1]
    stored = Path(__file__).with_name(version)
    stored.mkdir()

    project.commit(FILES)
    project.run("run", "--", "pytest")
    snapshot = project.json("coverage", "snapshot", "start")["snapshotId"]
    project.replace("shop/cart.py", "len(prices)", "len(prices) + 1")
    project.commit()
    for shard in "1/2", "2/2":
        project.run("run", "--shard", shard, "--", "pytest", status=None)
    project.run("failures", "debug", "test_cart.py::test_count", "The count is one too many.")
    project.run("runs", "export", stored / "runs.jsonl.gz")

    with closing(Mock()) as mock:
        generate = ["generate", "shop", "--type", "overview", "--prompt", "Describe the shop."]
        project.run("artifacts", *generate, env=mock.env)
    note = folder.with_name("note.md")
    note.write_text("# The cart\n")
    project.run("artifacts", "save", "shop/cart.py", "--type", "summary", "--file", note)

    shutil.copy(folder / ".knockon/history.db", stored)
    shutil.copytree(folder / ".artifacts", stored / "artifacts")
    about = {"files": {path: project.read(path) for path in FILES}, "snapshot": snapshot}
    (stored / "project.json").write_text(json.dumps(about, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
