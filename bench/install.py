"""Puts the binary, peers and corpora under target/, by the user's own cargo, pip and npm."""

import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from bench.measure import HERE, BenchError, output_of

ROOT = HERE.parent
STORE = ROOT / "target" / "bench"
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def knockon() -> Path:
    if named := os.environ.get("KNOCKON_BIN"):
        if not (Path(named).is_file() and os.access(named, os.X_OK)):
            raise BenchError(f"KNOCKON_BIN is {named}, which is no program; correct or unset it")
        return Path(named).resolve()
    print("building the release binary…", file=sys.stderr)
    output_of(["cargo", "build", "--release", "--locked", "--package", "knockon"], ROOT)
    metadata = output_of(["cargo", "metadata", "--no-deps", "--format-version", "1"], ROOT)
    return Path(json.loads(metadata)["target_directory"], "release", "knockon")


def python_tool(*pins: str) -> Path:
    """The `bin` of an environment with these packages, each written `name==version`."""

    def make(folder: Path) -> None:
        output_of([sys.executable, "-m", "venv", "--without-pip", folder], ROOT)
        output_of([*PIP, "--python", folder / "bin" / "python", "install", *pins], ROOT)

    python = f"python{sys.version_info.major}.{sys.version_info.minor}"
    return once(f"pip {' '.join(pins)} for {python}", make) / "bin"


def node_tool(*pins: str) -> Path:
    """A `node_modules` with these packages, each written `name@version`."""

    def make(folder: Path) -> None:
        flags = ["--no-audit", "--no-fund", "--ignore-scripts"]
        output_of(["npm", "install", "--prefix", folder, *flags, *pins], ROOT)

    return once(f"npm {' '.join(pins)}", make) / "node_modules"


def wheel(pin: str) -> Path:
    """The files of a wheel, as a git repository."""

    def make(folder: Path) -> None:
        flags = ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python"]
        output_of([*PIP, "download", *flags, "--dest", folder, pin], ROOT)
        shutil.unpack_archive(next(folder.glob("*.whl")), folder / "tree", "zip")
        commit(folder / "tree")

    return once(f"wheel {pin}", make) / "tree"


def sdist(pin: str) -> Path:
    """The files of a source distribution, as a git repository."""

    def make(folder: Path) -> None:
        flags = ["--no-deps", "--no-binary", pin.partition("==")[0]]
        output_of([*PIP, "download", *flags, "--dest", folder, pin], ROOT)
        (folder / "tree").mkdir()
        archive = next(folder.glob("*.tar.gz"))
        output_of(["tar", "xf", archive, "--strip-components=1"], folder / "tree")
        commit(folder / "tree")

    return once(f"sdist {pin}", make) / "tree"


def npm_package(pin: str, *only: str) -> Path:
    """The files of an npm package, or `only` some of them, as a git repository."""

    def make(folder: Path) -> None:
        output_of(["npm", "pack", "--ignore-scripts", "--pack-destination", folder, pin], ROOT)
        members = [f"package/{name}" for name in only]
        output_of(["tar", "xf", next(folder.glob("*.tgz")), *members], folder)
        commit(folder / "package")

    return once(" ".join(["package", pin, *only]), make) / "package"


def commit(tree: Path) -> None:
    settings = ["user.name=bench", "user.email=bench@example.com", "gc.auto=0", "core.hooksPath="]
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    output_of([*git, "init", "--initial-branch=main"], tree)
    output_of([*git, "add", "--all", "--force"], tree)
    output_of([*git, "commit", "--quiet", "--no-gpg-sign", "--message=Corpus"], tree)


def once(name: str, make: Callable[[Path], None]) -> Path:
    """The folder that `make` filled, now or earlier. One that was left half made is made anew."""
    folder = STORE / re.sub(r"[^\w.]+", "-", name)
    done = folder / "done"
    if not done.exists():
        print(f"installing {name}…", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        done.touch()
    return folder
