"""Tells which functions are entered while lazy code runs, under Python 3.12 and later.

Lazy code must be given every line that runs beneath it, also one that the test has reported
already. To make all lines report again, each time that lazy code starts, would double a suite's
time. So this second tool of `sys.monitoring` watches entries. Outside lazy code it has no callback.
"""

from __future__ import annotations

from types import CodeType
from typing import Any, Callable

from .ledger import Ledger


class Entries:
    def __init__(
        self, api: Any, tool: int, ledger: Ledger, on_entry: Callable[[CodeType], None]
    ) -> None:
        self._api = api
        self._tool = tool
        self._ledger = ledger
        self._on_entry = on_entry
        self._events = api.events.PY_START | api.events.PY_RESUME
        self._is_listening = False
        self._entered: dict[int, CodeType] = {}
        api.use_tool_id(tool, "knockon-entries")
        api.set_events(tool, api.events.PY_THROW)

    def is_intact(self) -> bool:
        return bool(self._api.get_tool(self._tool) == "knockon-entries")

    def stop(self) -> None:
        if self.is_intact():
            self._listen(is_wanted=False)
            self._api.set_events(self._tool, 0)
            self._api.free_tool_id(self._tool)

    def follow(self, code: CodeType) -> None:
        self._api.set_local_events(self._tool, code, self._events)

    def restart(self) -> list[CodeType]:
        """From now on, each function tells its next entry. Gives those that had told one."""
        entered = []
        while self._entered:
            entered.append(self._entered.popitem()[1])
            self._api.set_local_events(self._tool, entered[-1], 0)
            self.follow(entered[-1])
        self._listen(is_wanted=True)
        return entered

    def _listen(self, *, is_wanted: bool) -> None:
        if is_wanted != self._is_listening:
            self._is_listening = is_wanted
            events, register = self._api.events, self._api.register_callback
            register(self._tool, events.PY_START, self._on_start if is_wanted else None)
            register(self._tool, events.PY_RESUME, self._on_start if is_wanted else None)
            register(self._tool, events.PY_THROW, self._on_throw if is_wanted else None)

    def _on_start(self, code: CodeType, _offset: int) -> Any:
        if not self._ledger.is_in_lazy_code():
            self._listen(is_wanted=False)
            return None
        self._on_entry(code)
        self._entered[object.__hash__(code)] = code
        return self._api.DISABLE

    def _on_throw(self, code: CodeType, _offset: int, _error: BaseException) -> None:
        self._on_entry(code)
