"""Each test's outcome as its runner tells it, read without any of knockon's code."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

# How often each pair of a test's own name and an outcome occurs.
Outcomes = Counter[tuple[str, str]]

WORDS = {
    "passed": ("pass", "passes", "passed", "ok"),
    "failed": ("fail", "failures", "failed", "FAILED", "not ok"),
}


def counted(tests: Iterator[tuple[str, str]]) -> Outcomes:
    def outcome(word: str) -> str:
        return next((name for name, words in WORDS.items() if word in words), "skipped")

    def own_name(name: str) -> str:
        # knockon masks the password of an address, and numbers a repeated name.
        return re.sub(r"(?<=://)[^/@]*@|(#\d+)+$|\W", "", name.rpartition("::")[2])

    return Counter((own_name(name), outcome(word)) for name, word in tests)


def from_junit(file: Path) -> Iterator[tuple[str, str]]:
    for case in ElementTree.parse(file).iter("testcase"):
        tags = {child.tag for child in case}
        word = "failed" if tags & {"failure", "error"} else "skip" if "skipped" in tags else "ok"
        yield case.attrib["name"], word


def from_output(text: str) -> Iterator[tuple[str, str]]:
    """Of Cargo, `go test -json`, TAP from `node --test`, and JSON from Jest, Vitest and Mocha."""
    for name, word in re.findall(r"^test (.+) \.\.\. (\w+)", text, re.MULTILINE):
        doctest = re.match(r".+? - (.*)\(line \d+\)", name)
        yield f"{doctest[1]}(doctest)" if doctest else name.removesuffix(" - should panic"), word
    tap = r"^ *(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?\n +---\n(?:.*\n)??( +type: 'suite')?"
    for match in re.finditer(tap + r"(?= +(?:\.\.\.|location|type: 'test'))", text, re.MULTILINE):
        yield from [] if match[4] else [(match[2], "skip" if match[3] else match[1])]
    for document in documents(text):
        if "Test" in document and document["Action"] in ("pass", "fail", "skip"):
            yield document["Test"], document["Action"]
        for file in document.get("testResults", ()):
            for test in file["assertionResults"]:
                # A test with an empty title goes by that of its group.
                titles = [*test["ancestorTitles"], test["title"]]
                yield next(filter(str.strip, reversed(titles)), ""), test["status"]
        for word in ("passes", "failures", "pending") if "stats" in document else ():
            yield from ((test["title"], word) for test in document[word])


def documents(text: str) -> Iterator[Any]:
    for start in re.finditer(r"^\{", text, re.MULTILINE):
        try:
            yield json.JSONDecoder().raw_decode(text, start.start())[0]
        except ValueError:
            continue
