"""Finds code that runs for the first test that needs its result, and not for later ones."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from .state import FILLERS
from .syntax import FUNCTIONS, first_line, last_line, statements, suites

_CACHING = re.compile(r"cache(?!_(page|control))|memo|lazy|once|singleton|reify", re.IGNORECASE)
_NOT_CACHING = ("never_cache", "no_cache")
_MISSES = {"KeyError", "AttributeError", "NameError", "LookupError", "IndexError", "Exception"}
_PRESENCE = (ast.Is, ast.IsNot, ast.In, ast.NotIn)
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign)


class Lazy(NamedTuple):
    # The first line of the function that holds it, as its code object has it.
    function: int
    # The lines that decide whether it runs. Empty for a cached function, whose callers do not show.
    guard: range | frozenset[int]
    # Empty for one call of the function, which `callbacks` follows.
    lines: range


def find_lazy(tree: ast.Module) -> list[Lazy]:
    nodes = list(statements(tree.body, enter_definitions=True))
    functions = [_Function(node) for node in nodes if isinstance(node, FUNCTIONS)]
    wrapped = {name for node in nodes if isinstance(node, _ASSIGNMENTS) for name in _wrapped(node)}
    stored_by: dict[str, set[str]] = {}
    for function in functions:
        stored_by.setdefault(function.node.name, set()).update(function.stored(function.node.body))
    found = []
    for function in functions:
        node = function.node
        if node.name in wrapped or any(map(_is_caching, node.decorator_list)):
            # A body on the line of its `def` cannot be told from the definition, which is safe.
            found.append(Lazy(first_line(node), range(0), _span(node.body)))
        else:
            found.extend(function.memos(stored_by))
    return found


class _Function:
    """State goes by its last name: `cls._table[key]` and `Lexer._table` are both `_table`."""

    def __init__(self, node: Any) -> None:
        self.node = node
        self._nodes = list(statements(node.body, enter_definitions=False))
        outer = (it for it in self._nodes if isinstance(it, (ast.Global, ast.Nonlocal)))
        self._outer = {name for it in outer for name in it.names}
        # For each local, what it was assigned.
        self._values: dict[str, list[Any]] = {}
        for it in self._nodes:
            for target in _targets(it):
                if isinstance(target, ast.Name) and target.id not in self._outer:
                    self._values.setdefault(target.id, []).append(it.value)

    def memos(self, stored_by: dict[str, set[str]]) -> Iterator[Lazy]:
        """Each guard that reads what the code behind it stores."""
        start = first_line(self.node)
        # The last line on which each name is stored.
        ends: dict[str, int] | None = None
        for node in self._nodes:
            guard, read, branches, may_leave = self._guard(node)
            if not read:
                continue
            found = [it for it in branches if read & self._filled(it, stored_by)]
            yield from (Lazy(start, guard, _span(it)) for it in found)
            # After `if key in table: return table[key]`, the rest is behind the guard.
            if may_leave:
                if ends is None:
                    ends = {
                        name: first_line(it)
                        for it in self._nodes
                        if not suites(it)
                        for name in self._filled([it], stored_by)
                    }
                if any(ends.get(name, 0) > last_line(node) for name in read):
                    yield Lazy(start, guard, range(last_line(node) + 1, last_line(self.node) + 1))

    def stored(self, body: list[Any]) -> set[str]:
        names: set[str] = set()
        for node in statements(body, enter_definitions=False):
            for target in _targets(node):
                if not isinstance(target, ast.Name) or target.id in self._outer:
                    names |= self._state(target)
            call = getattr(node, "value", None)
            if isinstance(call, ast.Call):
                if _name(call.func) in ("setattr", "__setattr__"):
                    names |= _attribute_named(call)
                elif isinstance(call.func, ast.Attribute) and call.func.attr in FILLERS:
                    names |= self._state(call.func.value)
        return names

    def _filled(self, body: list[Any], stored_by: dict[str, set[str]]) -> set[str]:
        return self.stored(body) | _stored_by_calls(body, stored_by)

    def _guard(self, node: Any) -> tuple[range, set[str], list[list[Any]], bool]:
        """Its lines, what it reads, its branches, and whether one of them leaves."""
        value = getattr(node, "value", None)
        if isinstance(node, ast.If):
            branches = [node.body, node.orelse]
            read = self._state(node.test)
            return _span([node.test]), read, branches, _leaves(branches)
        if isinstance(node, ast.Try):
            branches = [it.body for it in node.handlers if _catches_a_miss(it)]
            read = self._tried(node.body) if branches else set()
            return _span(node.body), read, branches, _leaves([node.body, node.orelse])
        if isinstance(node, ast.With) and _name(node.items[0].context_expr) == "suppress":
            return _span(node.body), self._tried(node.body), [], _leaves([node.body])
        if isinstance(node, _ASSIGNMENTS) and isinstance(value, (ast.BoolOp, ast.IfExp)):
            test = value.values[0] if isinstance(value, ast.BoolOp) else value.test
            return _span([node]), self._state(test), [[node]], False
        return range(0), set(), [], False

    def _tried(self, body: list[Any]) -> set[str]:
        values = (getattr(it, "value", None) for it in body)
        return {name for value in values for name in self._state(value)}

    def _state(self, start: Any) -> set[str]:
        """The state outside the call that an expression stands for, or tests for presence."""
        names: set[str] = set()
        followed: set[str] = set()
        waiting = [start]
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.Name):
                if node.id not in self._values:
                    names.add(node.id)
                elif node.id not in followed:
                    followed.add(node.id)
                    waiting.extend(self._values[node.id])
            elif isinstance(node, ast.Attribute):
                names.add(node.attr)
            elif isinstance(node, (ast.Subscript, ast.NamedExpr)):
                waiting.append(node.value)
                is_dict = _name(node.value) in ("__dict__", "vars", "globals")
                names |= _texts([getattr(node, "slice", None)] if is_dict else [])
            elif isinstance(node, ast.UnaryOp):
                waiting.append(node.operand)
            elif isinstance(node, ast.BoolOp):
                waiting.extend(node.values)
            elif isinstance(node, ast.Compare):
                right = node.comparators[0]
                if isinstance(node.ops[0], (ast.In, ast.NotIn)):
                    waiting.append(right)
                    names |= _texts([node.left])
                elif isinstance(node.ops[0], _PRESENCE) or _is_empty(right):
                    waiting.append(node.left)
                elif isinstance(node.ops[0], ast.NotEq):
                    waiting.extend([node.left, right])
            elif isinstance(node, ast.Call):
                name = _name(node.func)
                if name in ("hasattr", "getattr"):
                    names |= _attribute_named(node)
                elif name in ("len", "bool"):
                    waiting.extend(node.args)
                elif name in ("vars", "globals"):
                    names.add("__dict__")
                elif name in ("get", "is_set") and isinstance(node.func, ast.Attribute):
                    waiting.append(node.func.value)
        return names


def _stored_by_calls(body: list[Any], stored_by: dict[str, set[str]]) -> set[str]:
    """For `if not self._ready: self._load()`, with `_load` in the same file."""
    values = (getattr(it, "value", None) for it in statements(body, enter_definitions=False))
    calls = (it.value if isinstance(it, ast.Await) else it for it in values)
    called = (_name(it) for it in calls if isinstance(it, ast.Call))
    return {name for function in called for name in stored_by.get(function, ())}


def _wrapped(node: Any) -> list[str]:
    """The function in `fast = lru_cache()(slow)`."""
    call = node.value
    is_cache = isinstance(call, ast.Call) and _is_caching(call)
    return [_name(it) for it in call.args] if is_cache else []


def _is_caching(node: Any) -> bool:
    name = _name(node)
    return name not in _NOT_CACHING and bool(_CACHING.search(name))


def _name(node: Any) -> str:
    while isinstance(node, ast.Call):
        node = node.func
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _targets(node: Any) -> list[Any]:
    if not isinstance(node, _ASSIGNMENTS) or node.value is None:
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [it for target in targets for it in getattr(target, "elts", [target])]


def _attribute_named(call: ast.Call) -> set[str]:
    return _texts(call.args[:2]) or {_name(it) for it in call.args[1:2]}


def _texts(nodes: list[Any]) -> set[str]:
    return {it.value for it in nodes if isinstance(it, ast.Constant) and isinstance(it.value, str)}


def _is_empty(node: Any) -> bool:
    if isinstance(node, ast.Constant):
        return not node.value
    return getattr(node, "elts", None) == [] or getattr(node, "keys", None) == []


def _catches_a_miss(handler: Any) -> bool:
    kinds = getattr(handler.type, "elts", [handler.type])
    return handler.type is None or any(_name(it) in _MISSES for it in kinds)


def _leaves(branches: list[list[Any]]) -> bool:
    return any(isinstance(it, ast.Return) for branch in branches for it in branch)


def _span(nodes: list[Any]) -> range:
    return range(min(map(first_line, nodes)), max(map(last_line, nodes)) + 1)
