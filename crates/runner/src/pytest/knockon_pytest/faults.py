"""A fault in the plugin must change no outcome."""

from __future__ import annotations


class Faults:
    """Swallows the errors of a `with` block, and keeps the first."""

    def __init__(self) -> None:
        self.first: Exception | None = None

    def __enter__(self) -> None:
        return None

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        if isinstance(error, Exception):
            self.keep(error)
        return isinstance(error, Exception)

    def keep(self, error: Exception) -> None:
        self.first = self.first or error
