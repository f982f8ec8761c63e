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
    classes = {it.name for it in tree.body if isinstance(it, ast.ClassDef)} | {"cls"}
    names = _assigned(tree.body)
    functions = [
        it for it in statements(tree.body, enter_definitions=True) if isinstance(it, FUNCTIONS)
    ]
    written = {it: changed for it in functions if (changed := _changed(it, names, classes))}
    if not written:
        return {}
    named: dict[str, list[tuple[Any, int]]] = {}
    for function in functions:
        for node in ast.walk(function):
            if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
                name = node.id if isinstance(node, ast.Name) else f".{node.attr}"
                named.setdefault(name, []).append((function, node.lineno))
    readers = {
        first_line(writer): frozenset(
            line for name in changed for it, line in named.get(name, ()) if it is not writer
        )
        for writer, changed in written.items()
    }
    return {writer: lines for writer, lines in readers.items() if lines}


def _changed(function: Any, names: set[str], classes: set[str]) -> set[str]:
    """Globals among `names`, and attributes of `classes` with a dot before them."""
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
    roots = set(map(_root, changed))
    attributes = {attribute for root, attribute in roots if root in classes and attribute}
    return declared | attributes | ({root for root, _ in roots} & names - own)


def _assigned(body: list[Any]) -> set[str]:
    nodes = statements(body, enter_definitions=False)
    return {it.id for node in nodes for it in _targets(node) if isinstance(it, ast.Name)}


def _targets(node: Any) -> Iterator[Any]:
    for target in getattr(node, "targets", None) or [getattr(node, "target", None)]:
        yield from filter(None, getattr(target, "elts", [target]))


def _root(node: Any) -> tuple[str, str]:
    """`table` and `.rows` in `table.rows[key].items`."""
    attribute = ""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        attribute = f".{node.attr}" if isinstance(node, ast.Attribute) else ""
        node = node.value
    return str(getattr(node, "id", "")), attribute
