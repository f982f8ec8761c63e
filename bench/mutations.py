"""One-line edits that may be faults, for Python, templates and SQL."""

import ast
import re
from collections.abc import Collection, Iterator
from enum import StrEnum
from pathlib import PurePosixPath

from bench.faults import Edit


class Place(StrEnum):
    FUNCTION = "code in functions"
    MODULE = "code outside functions"
    TEMPLATE = "templates"
    SQL = "SQL"
    SETTINGS = "settings"
    MIGRATION = "migrations"


# Each rule is a name, a pattern whose first group is replaced, and the text of the edit.
TEMPLATE_RULES = [
    ("tag", rb"\{%-? *(\w+)", "$x"),
    ("string", rb"\{%[^%'\"]*['\"]([^'\"]+)", "x$"),
    ("variable", rb"(?:\{\{|\{% *(?:url +\S+|for .+? in)) +([a-z_][\w.]*)", "$x"),
    ("condition", rb"\{%-? *(?:el)?if( )", " not "),
    ("drop", rb"(\{%.*?%\})", ""),
]
SQL_RULES = [
    ("operator", rb" (=) ", "<>"),
    ("operator", rb"\b(AND)\b", "OR"),
    ("condition", rb"\b(WHERE|WHEN)\b", "$ NOT"),
    ("name", rb"\b([a-z]+_\w+)", "$x"),
    ("drop", rb"^\s*([^-\s].*)", ""),
]
OPERATORS = {
    b"==": "!=",
    b"!=": "==",
    b"<": ">=",
    b">": "<=",
    b"<=": ">",
    b">=": "<",
    b"in": "not in",
    b"not in": "in",
    b"is": "is not",
    b"is not": "is",
    b"and": "or",
    b"or": "and",
    b"+": "-",
    b"-": "+",
    b"*": "+",
    b"/": "*",
}


def mutations(path: str, source: bytes, ran: Collection[int]) -> Iterator[tuple[Place, Edit]]:
    """Python is edited only in statements that have a line in `ran`."""
    file = PurePosixPath(path)
    if file.suffix == ".sql":
        yield from ((Place.SQL, edit) for edit in by_patterns(path, source, SQL_RULES))
    elif "templates" in file.parts or file.suffix in (".html", ".jinja", ".j2"):
        yield from ((Place.TEMPLATE, edit) for edit in by_patterns(path, source, TEMPLATE_RULES))
    elif file.suffix == ".py":
        lines = source.splitlines()
        for statement, in_function in statements(ast.parse(source), in_function=False):
            nodes = list(own_nodes(statement))
            if any(getattr(node, "lineno", 0) in ran for node in nodes):
                place = place_of(file, in_function)
                yield from ((place, edit) for node in nodes for edit in edits(path, lines, node))


def by_patterns(path: str, source: bytes, rules: list[tuple[str, bytes, str]]) -> Iterator[Edit]:
    for number, line in enumerate(source.splitlines(), 1):
        for rule, pattern, text in rules:
            for match in re.finditer(pattern, line):
                yield Edit(path, number, *match.span(1), rule, text)


def place_of(file: PurePosixPath, in_function: bool) -> Place:
    if {"migrations", "alembic"} & set(file.parts):
        return Place.MIGRATION
    if file.stem == "config" or any("settings" in part for part in file.parts):
        return Place.SETTINGS
    return Place.FUNCTION if in_function else Place.MODULE


def statements(node: ast.AST, in_function: bool) -> Iterator[tuple[ast.stmt, bool]]:
    in_function |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant):
            continue
        if isinstance(child, ast.stmt):
            yield child, in_function
        yield from statements(child, in_function)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Leaves out nested statements, and f-strings, whose positions are wrong before Python 3.12."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.JoinedStr):
            yield from own_nodes(child)


def edits(path: str, lines: list[bytes], node: ast.AST) -> Iterator[Edit]:
    def replace(old: ast.expr | ast.stmt, rule: str, text: str) -> Iterator[Edit]:
        if old.end_lineno == old.lineno and old.end_col_offset:
            yield Edit(path, old.lineno, old.col_offset, old.end_col_offset, rule, text)

    def drop_line(item: ast.expr) -> Iterator[Edit]:
        line = lines[item.lineno - 1]
        is_alone = line.strip(b" \t@,") == line[item.col_offset : item.end_col_offset]
        if is_alone and item.end_lineno == item.lineno:
            yield Edit(path, item.lineno, 0, len(line), "drop", "")

    match node:
        case ast.Constant(value=bool(value)):
            yield from replace(node, "constant", str(not value))
        case ast.Constant(value=int(value)):
            yield from replace(node, "constant", str(value + 1))
        case ast.Constant(value=str(value)) if "$" not in value:
            yield from replace(node, "string", repr(f"x{value}"))
        case ast.Attribute():
            yield from replace(node, "attribute", "$x")
        case ast.If(test=test) | ast.IfExp(test=test):
            yield from replace(test, "condition", "not ($)")
        case ast.Return(value=ast.expr() as result):
            yield from replace(result, "return", "None")
        case ast.Expr() | ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.Raise():
            yield from replace(node, "drop", "pass")
        case (
            ast.List(elts=items)
            | ast.Tuple(elts=items)
            | ast.Call(args=items)
            | ast.FunctionDef(decorator_list=items)
            | ast.AsyncFunctionDef(decorator_list=items)
        ):
            for item in items:
                yield from drop_line(item)
        case (
            ast.Compare(left=left, comparators=[right])
            | ast.BinOp(left=left, right=right)
            | ast.BoolOp(values=[left, right, *_])
        ) if left.end_lineno == right.lineno and left.end_col_offset:
            start, end = left.end_col_offset, right.col_offset
            if other := OPERATORS.get(lines[right.lineno - 1][start:end].strip()):
                yield Edit(path, right.lineno, start, end, "operator", f" {other} ")
