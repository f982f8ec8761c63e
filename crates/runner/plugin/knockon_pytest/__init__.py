"""Records a pytest run for knockon. PYTEST_DONT_REWRITE

Any Python that a command starts may import this file, so its syntax suits them all.
"""

import sys


def pytest_configure(config):
    # type: (object) -> None
    try:
        from knockon_pytest.session import attach

        attach(config)
    except Exception as error:
        sys.stderr.write("knockon: this pytest run is not recorded: " + repr(error) + "\n")
