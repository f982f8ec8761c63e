"""Which lines of a file count for coverage, as coverage.py counts them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dis import findlinestarts
from importlib.util import decode_source
from types import CodeType
from typing import Any

from .syntax import FUNCTIONS, first_line, last_line, statements, suites

_USUAL = [
    r"#\s*(pragma|PRAGMA)[:\s]?\s*(no|NO)\s*(cover|COVER)",
    r"if (typing\.)?TYPE_CHECKING:",
    r"^[ \t]*(((async )?def .*?)?[\])]+([ \t]*->.*?)?:[ \t]*)?\.\.\.[ \t]*(#|$)",
]


def exclusions(settings: dict[str, Any]) -> list[re.Pattern[str]]:
    """From coverage.py's `exclude_lines` and `exclude_also`."""
    own = settings.get("exclude_lines")
    patterns = []
    for pattern in (_USUAL if own is None else own) + settings.get("exclude_also", []):
        with suppress(re.error):
            patterns.append(re.compile(pattern, re.MULTILINE))
    return patterns


def executable_lines(
    text: bytes, tree: ast.Module, excluded_by: list[re.Pattern[str]]
) -> dict[int, int]:
    """For each line that can run, the first line of its statement."""
    marked = set(_marked(decode_source(text), excluded_by))
    starts: dict[int, int] = {}
    excluded: set[int] = set()
    for node in statements(tree.body, enter_definitions=True):
        first, last, inner = first_line(node), last_line(node), suites(node)
        header_end = max(first, first_line(inner[0][0]) - 1) if inner else last
        heads = [it.lineno for it in getattr(node, "decorator_list", ())]
        heads.append(node.lineno if heads else first)
        if not _is_text(node):
            for head in heads:
                starts.update(dict.fromkeys(range(head, header_end + 1), head))
        if marked:
            excluded.update(_excluded(node, header_end, marked))
    compiled = _lines_of(compile(tree, "<knockon>", "exec", dont_inherit=True))
    return {it: starts[it] for it in compiled if it in starts and starts[it] not in excluded}


def _marked(text: str, patterns: list[re.Pattern[str]]) -> Iterator[int]:
    for pattern in patterns:
        line, at = 1, 0
        for match in pattern.finditer(text):
            line, at = line + text.count("\n", at, match.start()), match.start()
            yield from range(line, line + match[0].count("\n") + 1)


def _excluded(node: Any, header_end: int, marked: set[int]) -> Iterator[int]:
    """A mark takes out its statement, or the clause on whose header it stands."""
    first, inner = first_line(node), suites(node)
    if not marked.isdisjoint(range(first, header_end + 1)):
        yield from range(first, last_line(inner[0][-1] if inner else node) + 1)
    elif isinstance(node, FUNCTIONS) and all(first_line(it) in marked for it in node.body):
        yield from range(first, header_end + 1)
    for before, suite in zip(inner, inner[1:]):
        if not marked.isdisjoint(range(last_line(before[-1]) + 1, first_line(suite[0]))):
            yield from range(first_line(suite[0]), last_line(suite[-1]) + 1)


def _is_text(node: Any) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


def _lines_of(module: CodeType) -> set[int]:
    lines: set[int] = set()
    waiting = [module]
    while waiting:
        code = waiting.pop()
        lines.update(line for _, line in findlinestarts(code) if line)
        waiting.extend(it for it in code.co_consts if isinstance(it, CodeType))
    return lines
