import os
import shutil
import signal
from contextlib import ExitStack, closing

import pytest

pytest.register_assert_rewrite("manual", "serving", "support")

from serving import Server  # noqa: E402

from support import (  # noqa: E402
    EXAMPLES,
    KNOCKON,
    PYTEST_REPORTS,
    ROOT,
    Project,
    lacking,
    need_node_modules,
    scrubbed_environment,
)

pytest_plugins = ["browser", "gemini", "isolation"]

SHOP = EXAMPLES / "shop"


def pytest_sessionstart():
    # A shell's background job ignores Ctrl-C, and so would every program that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if not shutil.which(KNOCKON):
        raise pytest.UsageError(f"{KNOCKON} is missing: run scripts/test, or set KNOCKON_BIN")


@pytest.fixture
def project(tmp_path):
    """An empty folder, outside git until its first `commit`."""
    home = tmp_path.resolve() / "home"
    home.mkdir()
    return Project(home.with_name("project"), scrubbed_environment(home))


@pytest.fixture(params=["oldest", "newest"])
def installed(request, project):
    """The project, with the runners that tests/versions pins first on its PATH."""
    prefix = (ROOT / "target/versions" / request.param).resolve()
    if not (prefix / "installed").exists():
        lacking(f"the {request.param} runners are not installed; scripts/test installs them")
    (project.root / "node_modules").symlink_to(prefix / "node_modules", True)
    project.write({".gitignore": "node_modules\ntarget\nCargo.lock\n.pytest_cache\n"})
    project.env |= {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{project.env['PATH']}",
        "CGO_ENABLED": "0",
        "GOCACHE": str(prefix / "go-cache"),
        "GOTOOLCHAIN": "local",
    }
    return project


@pytest.fixture
def shop(project):
    """A copy of examples/shop, committed on main, that shares the example's node_modules."""
    ignored = [line.rstrip("/") for line in (SHOP / ".gitignore").read_text().split()]
    left_by_runs = shutil.ignore_patterns(".knockon", *ignored)
    shutil.copytree(SHOP, project.root, ignore=left_by_runs, dirs_exist_ok=True)
    if (SHOP / "web/node_modules").is_dir():
        (project.root / "web/node_modules").symlink_to(SHOP / "web/node_modules", True)
    project.commit()
    return project


@pytest.fixture
def vitest():
    """For tests that run the shop's Vitest."""
    need_node_modules(SHOP / "web")


@pytest.fixture
def broken_shop(shop):
    """The shop with a failing test, whose lcov.info and junit.xml are not yet imported."""
    shop.apply("break-cart.patch")
    shop.shell(f"pytest {PYTEST_REPORTS}", status=1)
    return shop


@pytest.fixture
def serve(project):
    """Starts `knockon serve` on the project, with the given arguments, until the test ends."""
    with ExitStack() as servers:
        yield lambda *args, **options: servers.enter_context(
            closing(Server(project, *args, **options))
        )


@pytest.fixture
def server(serve):
    """A server on any free port. It sees what `shop` or the test puts in the project."""
    return serve("--port", "0")
