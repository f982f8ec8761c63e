"""Writes the licences of all third-party code in a package to one file.

The texts come from what is compiled or bundled: the crates' sources, the Rust toolchain, the
dashboard's build and node_modules. Code whose terms cannot be found stops the packaging.
"""

import argparse
import html
import json
import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DASHBOARD_LICENSES = ROOT / "crates/knockon/dashboard/licenses.md"
EXTENSION_PACKAGES = ROOT / "editor/dist/bundled-packages.json"

LICENSE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
LICENSE_FOLDERS = {"licenses", ".licenses"}
SOURCE_SUFFIXES = {".rs", ".c", ".h", ".js", ".cjs", ".mjs", ".ts", ".py", ".toml", ".json"}
UNSHIPPED_FOLDERS = {"benches", "examples", "node_modules", "test", "tests"}
# Some licence files only name a licence or point to another file. No real terms are this short.
SHORTEST_TERMS = 450

# The standard library links these to print backtraces, but its own notice leaves them out.
BACKTRACE_CRATES = {"addr2line", "adler2", "memchr", "miniz_oxide", "object"}
# The notice does list these, which std uses only on systems that knockon is not built for.
OTHER_SYSTEMS_CRATES = {
    *("dlmalloc", "fortanix-sgx-abi", "hermit-abi", "moto-rt", "r-efi", "r-efi-alloc"),
    *("unwinding", "vex-sdk", "wasi", "wit-bindgen"),
}
# Licences that the toolchain has no copy of. They name no holder, so any package's copy will do.
OPENING_WORDS = {"Unlicense": "This is free and unencumbered software"}


class LicenseError(Exception):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"error: {cause}\n  help: {remedy}")


@dataclass
class Component:
    """A crate, a library or another piece of third-party code."""

    name: str
    # An SPDX expression, or "" if the component declares none.
    license: str
    # Each text by where it came from, which is usually a path in the component.
    texts: dict[str, str] = field(default_factory=dict)
    authors: str = ""
    source: str = ""
    # Whether the texts state the component's own terms, and not only those of code that it bundles.
    has_terms: bool = False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", metavar="TRIPLE", help="cover knockon built for this platform")
    parser.add_argument("--extension", action="store_true", help="cover what is in editor/dist")
    parser.add_argument("--out", type=Path, required=True, help="the file to write")
    options = parser.parse_args()
    if not options.binary and not options.extension:
        parser.error("give --binary, --extension or both")

    sections: dict[str, list[Component]] = {}
    standard: dict[str, str] = {}
    try:
        if options.binary:
            notices = toolchain_notices()
            standard = {file.stem: read(file) for file in notices.glob("licenses/*.txt")}
            sections[f"Rust crates and their C code, for {options.binary}"] = list(
                crates(options.binary)
            )
            sections["The Rust standard library"] = list(standard_library(notices))
            sections["JavaScript libraries of the dashboard"] = list(dashboard_libraries())
        if options.extension:
            sections["JavaScript libraries of the extension"] = list(extension_libraries())
        add_standard_texts([it for section in sections.values() for it in section], standard)
    except LicenseError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    options.out.write_text(render(sections), encoding="utf-8", newline="\n")


def crates(platform: str) -> Iterator[Component]:
    """The normal dependencies of the binary. Macros count, since it holds the code they write."""
    # `cargo metadata` alone would add the crates that only the tests' features turn on.
    tree = run(
        *("cargo", "tree", "--locked", "--package", "knockon", "--target", platform),
        *("--edges", "normal", "--prefix", "none", "--color", "never"),
    )
    # Not filtered by platform: a macro's own dependencies are those of the machine that builds.
    workspace = json.loads(run("cargo", "metadata", "--locked", "--format-version", "1"))
    packages = {(it["name"], it["version"]): it for it in workspace["packages"]}
    for name, version in sorted(set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))):
        package = packages[name, version]
        if package["id"] in workspace["workspace_members"]:
            continue
        folder = Path(package["manifest_path"]).parent
        crate = from_folder(f"{name} {version}", package["license"] or "", folder)
        crate.authors = ", ".join(package["authors"])
        crate.source = package["repository"] or ""
        if package["license_file"]:
            crate.texts[package["license_file"]] = read(folder / package["license_file"])
            crate.has_terms = True
        yield crate
        if name == "libsqlite3-sys":
            yield sqlite(folder / "sqlite3/sqlite3.h")


def sqlite(header: Path) -> Component:
    """SQLite has no licence file: it disclaims copyright at the top of its source."""
    source = read(header)
    version = re.search(r'#define SQLITE_VERSION +"(.+)"', source)
    blessing = re.search(r"The author disclaims copyright.*?than you give\.", source, re.DOTALL)
    if not version or not blessing:
        raise changed_layout(header)
    texts = {header.name: re.sub(r"(?m)^\*\* ?", "", blessing[0])}
    return Component(f"SQLite {version[1]}", "blessing", texts, has_terms=True)


def toolchain_notices() -> Path:
    folder = Path(run("rustc", "--print", "sysroot").strip()) / "share/doc/rust"
    if not (folder / "COPYRIGHT-library.html").is_file():
        raise LicenseError(
            f"this Rust toolchain has no COPYRIGHT-library.html in {folder}",
            "build the packages with a toolchain from https://rustup.rs",
        )
    return folder


def standard_library(notices: Path) -> Iterator[Component]:
    """The standard library and its dependencies, as the toolchain lists them."""
    file = notices / "COPYRIGHT-library.html"
    page = read(file)
    own_files = re.search(r'<h2 id="in-tree-files">.*?</h2>(.*?)<h2', page, re.DOTALL)
    dependencies = list(listed_crates(page))
    if not own_files or not dependencies:
        raise changed_layout(file)

    lines = (line.strip() for line in without_markup(own_files[1]).splitlines())
    holders = "\n".join(filter(None, lines)).replace("\nFile/", "\n\nFile/")
    expressions = sorted(set(re.findall(r"(?m)^License: (.+)", holders)))
    yield Component(
        "std " + run("rustc", "--version").split()[1],
        " AND ".join(f"({it})" if " " in it else it for it in expressions),
        {file.name: holders},
        source="https://github.com/rust-lang/rust",
    )
    # It is linked into every Rust program, and neither of the toolchain's notices lists it.
    yield Component(
        "compiler_builtins",
        "MIT AND Apache-2.0 WITH LLVM-exception AND (MIT OR Apache-2.0)",
        source="https://github.com/rust-lang/compiler-builtins",
    )
    yield from (it for it in dependencies if it.name.split()[0] not in OTHER_SYSTEMS_CRATES)

    # The notice of the whole toolchain has them, though it does not say which version std links.
    unlisted = BACKTRACE_CRATES - {it.name.split()[0] for it in dependencies}
    for crate in listed_crates(read(notices / "COPYRIGHT.html")):
        if crate.name.split()[0] in unlisted:
            yield crate


def listed_crates(page: str) -> Iterator[Component]:
    """The crates in one of the toolchain's notices."""
    for entry in page.split("<h3>")[1:]:
        title = re.match(r"\S+ (\S+?)-(\d+\.\d+\.\S+)</h3>", entry)
        if not title:
            continue
        facts = dict(re.findall(r"<p><b>(\w+):</b>(.*?)</p>", entry))
        files = re.findall(r"<summary>(.*?)</summary>\s*<pre>(.*?)</pre>", entry, re.DOTALL)
        texts = {without_markup(name): html.unescape(text) for name, text in files}
        yield Component(
            f"{title[1]} {title[2]}",
            without_markup(facts.get("License", "")),
            texts,
            authors=without_markup(facts.get("Authors", "")),
            has_terms=any(map(states_terms, texts.values())),
        )


def dashboard_libraries() -> Iterator[Component]:
    """Reads the list that Vite writes: a heading for each library, then its text if it has one."""
    _, *parts = re.split(r"(?m)^## (\S+) - (\S+)(?: \((.+)\))?$", read(DASHBOARD_LICENSES))
    if not parts:
        raise changed_layout(DASHBOARD_LICENSES)
    for start in range(0, len(parts), 4):
        name, version, expression, text = parts[start : start + 4]
        yield Component(
            f"{name} {version}",
            expression or "",
            {"licence": text} if text.strip() else {},
            source=f"the npm package {name}",
            has_terms=states_terms(text),
        )
        # Its published code has Prism compiled in, which Vite cannot see.
        if name == "prism-react-renderer":
            yield Component("prismjs", "MIT", authors="Lea Verou", source="the npm package prismjs")


def extension_libraries() -> Iterator[Component]:
    if not EXTENSION_PACKAGES.is_file():
        raise LicenseError("the extension is not built", "run `npm run --prefix editor build`")
    for path in json.loads(read(EXTENSION_PACKAGES)):
        folder = ROOT / "editor" / path
        package = json.loads(read(folder / "package.json"))
        name = package["name"]
        library = from_folder(f"{name} {package['version']}", package.get("license", ""), folder)
        library.source = f"the npm package {name}"
        yield library


def from_folder(name: str, expression: str, folder: Path) -> Component:
    """Takes licence files at any depth, since bundled code keeps its own beside it."""
    component = Component(name, expression)
    for path in sorted((it.relative_to(folder) for it in folder.rglob("*")), key=Path.as_posix):
        in_license_folder = path.parent.name.lower() in LICENSE_FOLDERS
        if (
            (in_license_folder or LICENSE_FILE.match(path.name))
            and path.suffix not in SOURCE_SUFFIXES
            and UNSHIPPED_FOLDERS.isdisjoint(path.parts)
            and (folder / path).is_file()
        ):
            text = component.texts[path.as_posix()] = read(folder / path)
            is_own = len(path.parts) == (2 if in_license_folder else 1)
            if is_own and not path.name.upper().startswith("NOTICE") and states_terms(text):
                component.has_terms = True
    return component


def states_terms(text: str) -> bool:
    return len(text.strip()) >= SHORTEST_TERMS


def add_standard_texts(components: list[Component], standard: dict[str, str]) -> None:
    """Gives each component that ships no terms the standard text of the licence that it names."""
    shipped = [text for it in components for text in it.texts.values()]
    standard = standard | {
        name: text
        for name, words in OPENING_WORDS.items()
        for text in shipped
        if text.lstrip().startswith(words)
    }
    for component in components:
        if component.has_terms:
            continue
        if not component.license:
            raise LicenseError(
                f"{component.name} names no licence and ships none",
                "it may not be redistributed: remove it, or use a version that has a licence",
            )
        words = re.findall(r"[\w.+-]+", component.license)
        names = [word for word in words if word not in ("AND", "OR", "WITH")]
        missing = [name for name in names if name not in standard]
        # Of a plain choice, one licence is enough.
        is_choice = "AND" not in words and "WITH" not in words
        if missing and (missing == names or not is_choice):
            raise LicenseError(
                f"{component.name} ships no licence, and there is no copy of {', '.join(missing)}",
                "add its opening words to OPENING_WORDS in scripts/licenses.py if another package "
                "ships it, or use a version that ships its licence",
            )
        component.texts |= {f"standard {it}": standard[it] for it in names if it in standard}


def render(sections: dict[str, list[Component]]) -> str:
    lines = [
        "Third-party licences",
        "",
        "knockon's own licence is in LICENSE. This file lists the other code in this package, and",
        "then gives each licence text once, under its number. A component that ships no licence",
        "file has the standard text of the licence that it names; its authors hold the copyright.",
    ]
    # Keyed by their words, since copies of one licence are often wrapped or indented differently.
    numbered: dict[str, tuple[int, str]] = {}
    for title, components in sections.items():
        lines += heading(title)
        for component in components:
            lines += ["", f"{component.name} ({component.license or 'see its text'})"]
            if component.authors:
                lines.append(f"  Authors: {component.authors}")
            if component.source:
                lines.append(f"  Source: {component.source}")
            for origin, text in component.texts.items():
                number, _ = numbered.setdefault(" ".join(text.split()), (len(numbered) + 1, text))
                lines.append(f"  Text {number}: {origin}")
    for number, text in numbered.values():
        lines += [*heading(f"Text {number}"), "", textwrap.dedent(text).strip("\n").rstrip()]
    return "\n".join(lines) + "\n"


def heading(title: str) -> list[str]:
    return ["", "=" * 80, title, "=" * 80]


def without_markup(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup)).strip()


def changed_layout(file: Path) -> LicenseError:
    return LicenseError(f"{file} is not laid out as expected", "update scripts/licenses.py")


def read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        # Older notices spell names and the copyright sign in Latin-1.
        return file.read_text(encoding="latin-1")
    except OSError as error:
        raise LicenseError(f"cannot read {file}: {error.strerror}", "restore the file") from error


def run(*command: str) -> str:
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        raise LicenseError(f"`{' '.join(command)}` failed", "see its message above")
    return done.stdout


if __name__ == "__main__":
    main()
