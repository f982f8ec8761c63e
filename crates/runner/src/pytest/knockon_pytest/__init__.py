"""Records a pytest run for knockon. PYTEST_DONT_REWRITE

Any Python that a command starts may import this file, so its syntax suits them all.
"""

import os
import sys


def pytest_load_initial_conftests(early_config):
    # type: (object) -> object
    _attach(early_config)
    yield


# As `pytest.hookimpl` would mark it: tracing must start before other plugins import the project.
vars(pytest_load_initial_conftests)["pytest_impl"] = {"hookwrapper": True, "tryfirst": True}


def pytest_configure(config):
    # type: (object) -> None
    """For a plugin that a conftest.py names, which is too late for the hook above."""
    _attach(config)


def _attach(config):
    # type: (object) -> None
    try:
        from knockon_pytest.session import attach

        attach(config)
    except Exception as error:
        sys.stderr.write("knockon: this pytest run is not recorded: " + repr(error) + "\n")


def _load_own_checkout():
    # type: () -> None
    """At once, since the next plugin to be loaded may be the project's own."""
    try:
        from knockon_pytest.checkouts import load_from

        load_from(os.environ["KNOCKON_ROOT"])
    except Exception as error:
        sys.stderr.write("knockon: editable installs were not checked: " + repr(error) + "\n")


if os.environ.get("KNOCKON_ROOT") and sys.version_info >= (3, 9):
    _load_own_checkout()
