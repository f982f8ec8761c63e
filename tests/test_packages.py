"""Installs what scripts/package built, outside the checkout, and uses it there."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import KNOCKON, ROOT, lacking, need

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
DASHBOARD = ROOT / "crates/knockon/dashboard"


def built(pattern):
    folder = os.environ.get("KNOCKON_PACKAGES") or lacking(
        "KNOCKON_PACKAGES does not name the output of scripts/package; scripts/test sets it"
    )
    [package] = Path(folder).resolve().glob(f"knockon-{VERSION}-{pattern}")
    return package


@pytest.fixture
def prefix(tmp_path):
    """An empty folder to install in. A debug binary is large, so none is kept."""
    folder = tmp_path / "installed here"
    folder.mkdir()
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def use(shop, serve, dashboard):
    """Runs `check` and the dashboard with a program."""

    def run(program):
        shop.env.pop("KNOCKON_DASHBOARD_DIR", None)
        shop.apply("break-cart.patch")
        assert shop.spawn([program, "--version"]).stdout == f"knockon {VERSION}\n"
        assert "1 file changed" in shop.spawn([program, "check"]).stdout
        shop.spawn([program, "check", "--fail-under", "80"], status=1)
        page = dashboard(serve("--port", "0", program=program)).open()
        expect(page.get_by_text("not in the cart").first).to_be_visible()
        # The checkout is still there, so a page that loads may have been read from it.
        assert (DASHBOARD / "index.html").read_bytes() in program.read_bytes()

    return run


def test_the_binary(use):
    """scripts/try-install runs this on what `cargo install` gives."""
    use(KNOCKON)


def test_the_wheel(project, prefix, use):
    wheel = built("*.whl")
    project.spawn([sys.executable, "-m", "venv", "--without-pip", prefix])
    pip = [sys.executable, "-m", "pip", "--python", prefix]
    project.spawn([*pip, "install", "--no-index", wheel])
    assert list(prefix.glob("lib/*/site-packages/knockon-*.dist-info/licenses/LICENSE"))
    use(prefix / "bin/knockon")


def test_the_npm_package(project, prefix, use):
    package = built("*.npm.tgz")
    (prefix / "package.json").write_text("{}")
    project.spawn([need("npm"), "install", "--save-dev", "--ignore-scripts", package], cwd=prefix)
    assert (prefix / "node_modules/knockon/LICENSE").is_file()
    use(prefix / "node_modules/.bin/knockon")


def test_the_archive(project, prefix, use):
    project.spawn([need("tar"), "-xf", built("*.tar.gz")], cwd=prefix)
    [folder] = prefix.iterdir()
    assert {file.name for file in folder.iterdir()} == {"knockon", "LICENSE", "README.md"}
    use(folder / "knockon")


def test_the_extension_has_the_version_of_the_binary():
    assert json.loads((ROOT / "editor/package.json").read_text())["version"] == VERSION


def test_each_crate_packs_all_that_it_is_built_from():
    for crate in sorted((ROOT / "crates").iterdir()):
        command = [need("cargo"), "package", "--list", "--offline", "--allow-dirty"]
        listed = subprocess.run(command, cwd=crate, capture_output=True, text=True)
        assert listed.returncode == 0, listed.stderr
        packed = {crate / name for name in listed.stdout.splitlines()}
        needed = {crate / "LICENSE"}
        for folder in ("src", "dashboard", "migrations", "plugin", "templates"):
            files = (it for it in (crate / folder).rglob("*") if ".ruff_cache" not in it.parts)
            needed |= {it for it in files if it.is_file() and it.suffix not in (".pyc", ".new")}
        for source in (crate / "src").rglob("*.rs"):
            names = re.findall(r'include_(?:str|bytes)!\("([^"]+)"\)', source.read_text("utf-8"))
            needed |= {(source.parent / name).resolve() for name in names}
        assert needed <= packed, needed - packed
