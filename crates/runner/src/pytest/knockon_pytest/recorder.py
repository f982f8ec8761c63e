"""pytest's reports on the phases of a test, to verdicts on the test."""

from __future__ import annotations

from typing import Any

from .failure import describe
from .masked_ids import masked
from .run_file import RunFile


class _Attempt:
    def __init__(self) -> None:
        self.outcome: str | None = None
        self.seconds = 0.0
        self.has_failed = False
        self.is_retried = False
        self.skipped_by: str | None = None


class Recorder:
    def __init__(self, file: RunFile) -> None:
        self._file = file
        self._attempts: dict[tuple[str, int], _Attempt] = {}
        self._finished = 0

    def test(self, report: Any) -> None:
        """A failure is written at once, and a pass only when the teardown has passed too."""
        key = (report.nodeid, id(getattr(report, "node", None)))
        if report.when == "setup" or key not in self._attempts:
            self._attempts[key] = _Attempt()
        attempt = self._attempts[key]
        is_subtest = type(report).__name__.lower() == "subtestreport"
        if not is_subtest:
            attempt.seconds += getattr(report, "duration", 0.0)

        if report.outcome in ("failed", "rerun"):
            attempt.has_failed = True
            attempt.is_retried |= report.outcome == "rerun"
            self._write(report, report.outcome, attempt.seconds)
            attempt.seconds = 0.0
        elif not is_subtest and (report.skipped or (report.passed and report.when == "call")):
            attempt.outcome = attempt.outcome or report.outcome
            attempt.skipped_by = attempt.skipped_by or getattr(report, "knockon_skipped_by", None)

        # The report on a test whose worker crashed has no phase, and no teardown follows it.
        if report.when not in ("setup", "call"):
            del self._attempts[key]
            self._finished += not attempt.is_retried
            if attempt.outcome and not attempt.has_failed:
                self._write(report, attempt.outcome, attempt.seconds, attempt.skipped_by)

    def collector(self, report: Any) -> None:
        if not report.passed:
            self._write(report, report.outcome, None)

    def end(self, collected: int, status: int, is_sound: bool, notes: dict[str, Any]) -> None:
        # Passed, failed, and no tests. The others are interruptions and errors of pytest's own.
        complete = is_sound and status in (0, 1, 5) and self._finished >= collected
        self._file.end({"complete": complete, "status": status} | notes)

    def _write(
        self, report: Any, outcome: str, seconds: float | None, skipped_by: str | None = None
    ) -> None:
        event = {
            "id": getattr(report, "knockon_id", None) or masked(report.nodeid),
            "file": getattr(report, "knockon_file", None),
            "outcome": outcome,
            "seconds": None if seconds is None else round(seconds, 6),
        }
        if skipped_by:
            event["skipped_by"] = skipped_by
        try:
            if outcome in ("failed", "rerun"):
                event["failure"] = getattr(report, "knockon_failure", None) or _bare(report)
        finally:
            self._file.write({"test": event})


def _bare(report: Any) -> dict[str, Any] | None:
    """For a failure without an exception. With one, the secrets in its text are not known here."""
    return describe(report, None, None) if isinstance(report.longrepr, str) else None
