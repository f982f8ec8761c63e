"""Installs what scripts/package built, outside the checkout, and uses it there."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import KNOCKON, ROOT, lacking, need, need_node_modules

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
DASHBOARD = ROOT / "crates/knockon/dashboard"
LICENSES = "THIRD-PARTY-LICENSES"


def built(pattern):
    folder = os.environ.get("KNOCKON_PACKAGES") or lacking(
        "KNOCKON_PACKAGES does not name the output of scripts/package; scripts/test sets it"
    )
    [package] = Path(folder).resolve().glob(f"knockon-{VERSION}-{pattern}")
    return package


def licensed(licenses):
    """For each `NAME VERSION` in a file of licences, the texts that it refers to, joined."""
    index, *parts = re.split(r"\n={80}\nText (\d+)\n={80}\n", licenses)
    texts = dict(zip(parts[::2], (" ".join(it.split()) for it in parts[1::2]), strict=True))
    assert len(set(texts.values())) == len(texts), "a text is given twice"
    return {
        name: " ".join(texts[number] for number in re.findall(r"(?m)^  Text (\d+):", details))
        for name, details in re.findall(r"(?m)^(\S+(?: \S+)?) \(.+\)\n((?:  .+\n)*)", index)
    }


def assert_covers_the_binary(licenses):
    components = licensed(licenses)
    assert [name for name, texts in components.items() if not texts] == []

    locked = tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]
    crates = {it["name"] for it in locked if f"{it['name']} {it['version']}" in components}
    for manifest in ROOT.glob("crates/*/Cargo.toml"):
        direct = tomllib.loads(manifest.read_text())["dependencies"]
        assert {name for name in direct if not name.startswith("knockon-")} <= crates
    assert not crates & {"insta", "proptest", "knockon-model"}

    libraries = json.loads((ROOT / "web/package.json").read_text())["dependencies"]
    assert {f"{name} {version}" for name, version in libraries.items()} <= components.keys()

    texts = {name.split()[0]: texts for name, texts in components.items()}
    for name, words in {
        # Bundled code, whose terms are not in its crate's own licence file.
        "SQLite": "disclaims copyright",
        "libmimalloc-sys": "Daan Leijen",
        "ring": "fiat-crypto",
        "tree-sitter": "Unicode, Inc.",
        # The standard library, and a crate that only it links.
        "std": "The Rust Project Developers",
        "addr2line": "The gimli Developers",
        # These ship no licence file.
        "oxc_parser": "Permission is hereby granted",
        "wouter": "free and unencumbered",
    }.items():
        assert words in texts[name], name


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
    [licenses] = prefix.glob("lib/*/site-packages/knockon-*.dist-info/licenses")
    assert {file.name for file in licenses.iterdir()} == {"LICENSE", LICENSES}
    assert_covers_the_binary((licenses / LICENSES).read_text("utf-8"))
    use(prefix / "bin/knockon")


def test_the_npm_package(project, prefix, use):
    package = built("*.npm.tgz")
    (prefix / "package.json").write_text("{}")
    project.spawn([need("npm"), "install", "--save-dev", "--ignore-scripts", package], cwd=prefix)
    assert (prefix / "node_modules/knockon/LICENSE").is_file()
    assert_covers_the_binary((prefix / "node_modules/knockon" / LICENSES).read_text("utf-8"))
    use(prefix / "node_modules/.bin/knockon")


def test_the_archive(project, prefix, use):
    project.spawn([need("tar"), "-xf", built("*.tar.gz")], cwd=prefix)
    [folder] = prefix.iterdir()
    assert {file.name for file in folder.iterdir()} == {"knockon", "LICENSE", "README.md", LICENSES}
    assert_covers_the_binary((folder / LICENSES).read_text("utf-8"))
    use(folder / "knockon")


def test_the_extension_holds_the_licences_of_what_it_packs(tmp_path):
    need_node_modules(ROOT / "editor")
    # The licences come from the sources, so any file can stand in for the binary.
    (tmp_path / "knockon").write_text("binary")

    def licenses(*options):
        command = [ROOT / "scripts/extension", *options, "--out", "knockon.vsix"]
        subprocess.run(command, cwd=tmp_path, check=True)
        with zipfile.ZipFile(tmp_path / "knockon.vsix") as package:
            return package.read(f"extension/{LICENSES}").decode()

    dependencies = json.loads((ROOT / "editor/package.json").read_text())["dependencies"]
    libraries = {f"{name} {version}" for name, version in dependencies.items()}
    with_binary = licenses("--binary", "knockon")
    assert_covers_the_binary(with_binary)
    assert libraries <= licensed(with_binary).keys()
    without_binary = licensed(licenses("--target", "universal"))
    assert libraries <= without_binary.keys()
    assert not any(name.startswith("std ") for name in without_binary)


@pytest.mark.parametrize(
    ("declared", "error"),
    [
        ("", "stray 1.0.0 names no licence"),
        ('license = "MIT AND Beerware"', "no copy of Beerware"),
    ],
)
def test_a_crate_whose_terms_are_unknown_stops_the_packaging(project, declared, error):
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2024"\n{}\n'
    project.write(
        {
            "app/Cargo.toml": manifest.format("knockon", '[dependencies]\nstray.path = "../stray"'),
            "app/src/lib.rs": "",
            "app/scripts/licenses.py": (ROOT / "scripts/licenses.py").read_text(),
            "app/crates/knockon/dashboard/licenses.md": "## react - 19.0.0 (MIT)\n",
            "stray/Cargo.toml": manifest.format("stray", declared),
            "stray/src/lib.rs": "",
        }
    )
    app = project.root / "app"
    subprocess.run([need("cargo"), "generate-lockfile", "--offline"], cwd=app, check=True)
    options = ["--binary", "x86_64-unknown-linux-gnu", "--out", LICENSES]
    command = [sys.executable, "scripts/licenses.py", *options]
    done = subprocess.run(command, cwd=app, capture_output=True, text=True)
    assert done.returncode == 2
    assert error in done.stderr
    assert not (app / LICENSES).exists()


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
