"""Finds the functions that may leave something behind: constructors, and writers of a global."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

from .syntax import FUNCTIONS, first_line, statements

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
FILLERS = {"add", "append", "extend", "insert", "set", "setdefault", "update", "__setitem__"}
_CHANGERS = {*FILLERS, "clear", "discard", "pop", "put", "remove"}


class Method(NamedTuple):
    # The line of its class.
    owner: int
    is_constructor: bool


def find_methods(tree: ast.Module) -> dict[int, Method]:
    """Those that take an instance of a class with a constructor, by their first lines."""
    found = {}
    for node in statements(tree.body, enter_definitions=True):
        methods = (
            [it for it in node.body if isinstance(it, FUNCTIONS)]
            if isinstance(node, ast.ClassDef)
            else []
        )
        if any(it.name in _CONSTRUCTORS for it in methods):
            for method in methods:
                decorators = {getattr(it, "id", "") for it in method.decorator_list}
                if decorators.isdisjoint(("staticmethod", "classmethod")):
                    found[first_line(method)] = Method(node.lineno, method.name in _CONSTRUCTORS)
    return found


def find_writers(tree: ast.Module) -> dict[int, frozenset[int]]:
    """By the first line of each function that changes a global, where others name it."""
    names = _assigned(tree.body)
    functions = [
        it for it in statements(tree.body, enter_definitions=True) if isinstance(it, FUNCTIONS)
    ]
    written = {it: changed for it in functions if (changed := _changed(it) & names)}
    if not written:
        return {}
    named: dict[str, list[tuple[Any, int]]] = {}
    for function in functions:
        for node in ast.walk(function):
            if isinstance(node, ast.Name) and node.id in names and isinstance(node.ctx, ast.Load):
                named.setdefault(node.id, []).append((function, node.lineno))
    readers = {
        first_line(writer): frozenset(
            line for name in changed for it, line in named.get(name, ()) if it is not writer
        )
        for writer, changed in written.items()
    }
    return {writer: lines for writer, lines in readers.items() if lines}


def _changed(function: Any) -> set[str]:
    nodes = list(statements(function.body, enter_definitions=False))
    declared = {name for it in nodes if isinstance(it, ast.Global) for name in it.names}
    changed = [it for node in nodes for it in _targets(node) if not isinstance(it, ast.Name)]
    calls = (getattr(getattr(it, "value", None), "func", None) for it in nodes)
    changed += [it for it in calls if isinstance(it, ast.Attribute) and it.attr in _CHANGERS]
    if not changed:
        return declared
    own = _assigned(function.body) | {
        it.arg for it in ast.walk(function.args) if isinstance(it, ast.arg)
    }
    return declared | (set(map(_root, changed)) - own)


def _assigned(body: list[Any]) -> set[str]:
    nodes = statements(body, enter_definitions=False)
    return {it.id for node in nodes for it in _targets(node) if isinstance(it, ast.Name)}


def _targets(node: Any) -> Iterator[Any]:
    for target in getattr(node, "targets", None) or [getattr(node, "target", None)]:
        yield from filter(None, getattr(target, "elts", [target]))


def _root(node: Any) -> str:
    """`table` in `table[key].items`."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return str(getattr(node, "id", ""))
