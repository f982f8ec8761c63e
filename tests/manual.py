"""Reads the examples in the manual, and compares them with what knockon prints."""

import re

from support import ROOT

DOCS = ROOT / "docs"
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page, *languages):
    return [text for kind, text in FENCE.findall(page.read_text("utf-8")) if kind in languages]


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def steps(transcript):
    """Each command of a `console` block, with the output shown under it."""
    return [step.split("\n", 1) for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]]


def is_shown(printed, shown):
    """`…` stands for any text."""
    # A stage that takes long on a busy machine announces itself.
    printed = re.sub(r"^[A-Z][a-z ]+….*\n", "", printed, flags=re.MULTILINE)
    pattern = ".*".join(map(re.escape, shown.strip().split("…")))
    return re.fullmatch(pattern, printed.strip(), re.DOTALL) is not None


def assert_prints(project, command, shown, cwd="."):
    printed = project.shell(f"{{ {command}\n}} 2>&1", cwd=cwd, status=None).stdout
    assert is_shown(printed, shown), f"$ {command}\n{printed}"
