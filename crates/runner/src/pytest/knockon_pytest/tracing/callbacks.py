"""Finds code that runs in one test and decides later ones, by three general signs.

- A library called it in at most one test of each file, from a place where it calls nothing more
  often. A middleware's constructor and a connect listener are called so; an endpoint is not.
- It is a constructor, and a test ran methods of its class without building an instance.
- It changes a global that other functions name.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from types import FrameType

from .actors import actor_of
from .lazy import Lazy
from .ledger import Context, Ledger, Scope
from .sources import Source, Sources

# A function or a class, by its first line.
_Definition = tuple[Source, int]
_Site = tuple[object, ...]

# So many of the frames above a function tell where it is called from.
_SITE_FRAMES = 3
# The tests of a process fall into so many stretches, each with one context for what ran once in it.
_STRETCHES = 8
_EXPRESSIONS = ("<module>", "<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>")
_IS_FUNCTION = 0x1


class Callbacks:
    def __init__(self, sources: Sources, ledger: Ledger, test_files: set[str]) -> None:
        self._sources = sources
        self._ledger = ledger
        self._test_files = test_files
        self._file = ""
        self._seen: dict[Context, set[_Definition]] = {}
        self._followed: set[_Definition] = set()
        self._calls: Counter[tuple[Scope, _Site, str]] = Counter()
        self._first_called: dict[Scope, int] = {}
        self._constructors: dict[_Definition, set[Scope]] = {}
        self._built_by: dict[Context, set[_Definition]] = {}
        # For each test so far, the classes of the objects that it used and did not build.
        self._borrowed: list[set[_Definition]] = []

    def start_test(self, file: str) -> None:
        if file != self._file:
            self._file, self._followed = file, set()

    def is_new(self, source: Source, line: int) -> bool:
        """Whether the running test or fixture comes to this function for the first time."""
        owner = self._ledger.running()
        return owner is not None and (source, line) not in self._seen.get(owner, ())

    def enter(self, source: Source, frame: FrameType) -> Scope | None:
        """Gives the scope that it has opened, if the call is to be followed."""
        code, owner = frame.f_code, self._ledger.running()
        line = code.co_firstlineno
        if owner is None or not self.is_new(source, line):
            return None
        self._seen.setdefault(owner, set()).add((source, line))
        if code.co_name in _EXPRESSIONS or not code.co_flags & _IS_FUNCTION:
            return None
        readers, method = source.writers.get(line, frozenset()), source.methods.get(line)
        scope = (source, Lazy(line, readers, range(0)))
        is_wanted = False
        if method and method.is_constructor:
            self._constructors.setdefault((source, method.owner), set()).add(scope)
            is_wanted = True
        if (
            source.path not in self._test_files
            # A template's code runs anew each time that it is rendered.
            and source.path.endswith(".py")
            and frame.f_back
            and actor_of(frame.f_back, self._sources)[0] == "library"
        ):
            self._calls[scope, tuple(self._site(frame)), self._file] += 1
            self._first_called.setdefault(scope, len(self._borrowed))
            is_wanted = True
        if not (
            readers or (is_wanted and (source, line) not in self._followed)
        ) or self._ledger.is_open(scope):
            return None
        self._followed.add((source, line))
        self._ledger.open(scope)
        return scope

    def end_test(self, test: Context) -> None:
        used = set()
        for owner, functions in self._seen.items():
            for source, line in list(functions):
                if method := source.methods.get(line):
                    used.add((source, method.owner))
                    if method.is_constructor:
                        self._built_by.setdefault(owner, set()).add((source, method.owner))
        self._seen = {}
        built = (self._built_by.get(it, ()) for it in test.uses)
        self._borrowed.append(used.difference(self._built_by.pop(test, ()), *built))

    def left_for_tests(self) -> Iterator[list[Context]]:
        """For each test in its order, the earlier code that it may rely on."""
        size = len(self._borrowed) // _STRETCHES + 1
        stretches: dict[int, Context] = {}
        for scope in self._called_once():
            own = self._ledger.context_of(*scope)
            merged = stretches.setdefault(self._first_called[scope] // size, Context("memo"))
            merged.add(
                {it: ran for it, ran in own.lines.items() if it.path not in self._test_files}
            )
            merged.opened |= own.opened
            merged.inputs |= own.inputs
            merged.reads_environment |= own.reads_environment
        for at, classes in enumerate(self._borrowed):
            scopes = (scope for it in classes for scope in self._constructors.get(it, ()))
            constructors = [self._ledger.context_of(*it) for it in scopes]
            yield constructors + [it for first, it in stretches.items() if first <= at // size]

    def _called_once(self) -> list[Scope]:
        busy = {site for (_, site, _), count in self._calls.items() if count > 1}
        in_file: Counter[tuple[Scope, str]] = Counter()
        for (scope, _, file), count in self._calls.items():
            in_file[scope, file] += count
        repeated = {scope for (scope, _), count in in_file.items() if count > 1}
        once = (it for it, site, _ in self._calls if it not in repeated and site not in busy)
        return list(dict.fromkeys(once))

    def _site(self, called: FrameType) -> Iterator[object]:
        frame = called.f_back
        for _ in range(_SITE_FRAMES):
            source = self._sources.get(frame.f_code.co_filename) if frame else None
            if frame is None or (source and source.path in self._test_files):
                return
            yield frame.f_code.co_filename, frame.f_lineno
            frame = frame.f_back
