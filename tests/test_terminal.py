"""Output suits where it goes."""

import contextlib
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

ESCAPE = "\x1b"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and terminals")


def on_terminal(project, *args, **options):
    """What knockon writes when its stdout is a terminal."""
    screen, terminal = os.openpty()
    with ThreadPoolExecutor() as pool:
        output = pool.submit(drain, screen)
        with os.fdopen(terminal, "wb") as stdout:
            project.run(*args, stdout=stdout, **options)
        return output.result()


def drain(screen):
    output = b""
    # Linux reports the end of a terminal as an error.
    with os.fdopen(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
        while chunk := stream.read(4096):
            output += chunk
    return output.decode()


@pytest.fixture(autouse=True)
def _edit(shop):
    shop.apply("break-cart.patch")


def test_pipe_gets_no_colour(shop):
    done = shop.run("check")
    assert "pytest" in done.stdout
    assert ESCAPE not in done.stdout + done.stderr


def test_terminal_gets_colour(shop):
    assert ESCAPE in on_terminal(shop, "check")


@pytest.mark.parametrize(
    ("args", "env"), [(["check"], {"NO_COLOR": "1"}), (["--json", "check"], {})]
)
def test_terminal_gets_no_colour_when_asked(shop, args, env):
    output = on_terminal(shop, *args, env=env)
    assert "pytest" in output
    assert ESCAPE not in output


def test_file_name_cannot_colour_the_terminal(shop):
    shop.write({f"src/shop/{ESCAPE}[45mloud.json": "{}\n"})
    output = on_terminal(shop, "check")
    assert "loud.json" in output
    assert f"{ESCAPE}[45m" not in output


@pytest.mark.parametrize(
    "args", ["check", "--json check", "graph export", "failures list", "--help"]
)
def test_closed_pipe_ends_quietly(shop, args):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as stdout:
        done = shop.run(*args.split(), stdout=stdout, status=None)
    assert done.returncode in (0, -signal.SIGPIPE)
    assert done.stderr == ""
