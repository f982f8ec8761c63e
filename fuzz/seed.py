"""Starts each target's corpus from the tests' cases, and its dictionary from its parsers' words."""

import gzip
import hashlib
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
CRATES = FUZZ.parent / "crates"
STORED = FUZZ.parent / "tests/stored"
PARSERS = {
    "reports": ["coverage", "failures", "model", "paths", "secrets"],
    "sources": ["graph", "runner", "syntax"],
    "settings": ["discovery", "artifacts", "repo", "runner"],
}
# Slicing inside a character and overflowing a number are the usual ways to panic.
AWKWARD = ["é", "İ", "\u2028", "\u3000", "\ufeff", "😀", "\r\n", "4294967295", "1e308", "9" * 20]


def main() -> None:
    own = tomllib.loads((FUZZ / "seeds.toml").read_text("utf-8"))
    for target, cases in ("reports", reports()), ("sources", sources()), ("settings", settings()):
        corpus = FUZZ / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        for seed in [*cases, *(text.encode() for text in own[target])]:
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
        corpus.with_suffix(".dict").write_text(dictionary(PARSERS[target]))


def reports() -> Iterator[bytes]:
    for crate in "coverage", "failures":
        for file in CRATES.glob(f"{crate}/tests/cases/*/**/*"):
            if file.is_file() and file.name != "case.toml":
                yield file.read_bytes()
    for export in STORED.glob("*/runs.jsonl.gz"):
        yield gzip.decompress(export.read_bytes())


def sources() -> Iterator[bytes]:
    projects = [case.read_text("utf-8") for case in CRATES.glob("runner/tests/cases/*")]
    for files in listed_files("graph/tests/cases/*.toml"):
        projects.append("".join(f"--- {path}\n{text}\n" for path, text in files.items()))
    for project in projects:
        yield project.encode()
        yield from (text.encode() for text in re.split(r"(?m)^--- .*\n", project))


def settings() -> Iterator[bytes]:
    for files in listed_files("discovery/tests/cases/clients/*.toml"):
        yield from (text.encode() for text in files.values())
    for index in STORED.glob("*/artifacts/.index.json"):
        yield index.read_bytes()


def listed_files(cases: str) -> Iterator[dict[str, str]]:
    for case in CRATES.glob(cases):
        yield tomllib.loads(case.read_text("utf-8"))["files"]


def dictionary(crates: list[str]) -> str:
    """Without a sanitizer, the fuzzer cannot see what strings are compared with."""
    words = set(AWKWARD)
    for crate in crates:
        for file in CRATES.glob(f"{crate}/src/**/*.rs"):
            code = file.read_text("utf-8").partition("#[cfg(test)]")[0]
            words.update(re.findall(r'[(\[ b]"([^"\\\n]{2,24})"', code))
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    return "".join(f'"{word}"\n' for word in escaped)


if __name__ == "__main__":
    main()
