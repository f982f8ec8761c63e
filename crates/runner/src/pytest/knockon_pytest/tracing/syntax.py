"""Walks statements without recursion, which a test may have little room for."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_SUITES = ("body", "handlers", "cases", "orelse", "finalbody")


def statements(body: list[Any], *, enter_definitions: bool) -> Iterator[Any]:
    """In the order of the text, with `except` and `case` clauses."""
    waiting = body[::-1]
    while waiting:
        node = waiting.pop()
        yield node
        if enter_definitions or not isinstance(node, _DEFINITIONS):
            for suite in suites(node)[::-1]:
                waiting.extend(suite[::-1])


def suites(node: Any) -> list[list[Any]]:
    fields = vars(node)
    return [fields[name] for name in _SUITES if fields.get(name)]


def first_line(node: Any) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int((decorators[0] if decorators else getattr(node, "pattern", node)).lineno)


def last_line(node: Any) -> int:
    return int(getattr(node, "end_lineno", None) or node.body[-1].end_lineno)
