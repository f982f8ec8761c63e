"""Usage: junitparser_read.py REPORT  Reads each test's outcome, and prints how many failed."""

import sys

from junitparser import Failure, JUnitXml  # type: ignore[import-not-found]

cases = (case for suite in JUnitXml.fromfile(sys.argv[1]) for case in suite)
print(sum(any(isinstance(result, Failure) for result in case.result) for case in cases))
