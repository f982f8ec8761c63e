"""Writes a large pytest project. The same arguments give the same files.

The modules form packages of 20. Each module calls two earlier ones of its package, a module of the
package before it, and `app.core`, which every test runs. Tests share a session fixture, a function
fixture and a data file. Lines marked `# edit` can be changed without breaking a test.
"""

import random
from pathlib import Path

PACKAGE_SIZE = 20
FUNCTIONS = 5

CORE = """\
def clamp(value, low=0, high=10**9):
    if value < low:
        return low
    if value > high:
        return high
    spare = 0  # edit
    return value


def finish(value):
    return value
"""

CONFTEST = """\
import json
from pathlib import Path

import pytest

from app import core


@pytest.fixture(scope="session")
def settings():
    return json.loads((Path(__file__).parent / "settings.json").read_text())


@pytest.fixture
def start(settings):
    return core.clamp(settings["start"])
"""


def place(index: int) -> tuple[str, str]:
    """The package and the name of a module."""
    return f"p{index // PACKAGE_SIZE:03}", f"m{index:04}"


def module(index: int, rng: random.Random) -> str:
    first = index - index % PACKAGE_SIZE
    used = rng.sample(range(first, index), min(2, index - first))
    if first:
        used.append(first - PACKAGE_SIZE + rng.randrange(3))
    lines = ["from app import core"]
    lines += ["from app.{} import {}".format(*place(other)) for other in sorted(used)]
    lines += [
        "",
        "",
        "def leaf(value):",
        "    spare = 0  # edit",
        "    return core.clamp(value + 1)",
    ]
    for number in range(FUNCTIONS):
        lines += ["", "", f"def f{number}(value):", "    total = leaf(value)"]
        lines += [f"    total += {place(other)[1]}.leaf(value)" for other in used]
        lines += [
            "    for step in range(3):",
            "        if (value + step) % 2:",
            "            total += step",
            "        else:",
            f"            total += {number}",
            "    if value < 0:",
            '        raise ValueError("negative")',
            "    spare = 0  # edit",
            "    return core.finish(total)",
        ]
    return "\n".join(lines) + "\n"


def tests(index: int, count: int) -> str:
    package, name = place(index)
    lines = [f"from app.{package} import {name}"]
    for number in range(count):
        lines += ["", "", f"def test_{number}(start):"]
        lines += [
            f"    result = {name}.f{number % FUNCTIONS}(start + {number})",
            "    assert result > 0",
        ]
    return "\n".join(lines) + "\n"


def write(root: Path, modules: int, total: int, seed: int) -> None:
    rng = random.Random(seed)
    files = {
        ".gitignore": "__pycache__/\n.pytest_cache/\n",
        "pytest.ini": "[pytest]\npythonpath = src\ntestpaths = tests\n",
        "src/app/__init__.py": "",
        "src/app/core.py": CORE,
        "tests/conftest.py": CONFTEST,
        "tests/settings.json": '{"start": 3}\n',
    }
    for index in range(modules):
        package, name = place(index)
        files[f"src/app/{package}/__init__.py"] = ""
        files[f"src/app/{package}/{name}.py"] = module(index, rng)
        count = total // modules + (index < total % modules)
        files[f"tests/{package}/test_{name}.py"] = tests(index, count)
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
