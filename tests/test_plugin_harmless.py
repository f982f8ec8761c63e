"""Tests that strain a tracer must end as they would without it."""

from pathlib import Path

import pytest

from plugged import plug, run_pytest, written

LIBRARY = """\
def down(depth):
    return down(depth + 1)

def numbers():
    yield from range(3)

def work():
    return 1

class Box:
    value = None

    def get(self):
        if self.value is None:
            self.value = work()
        return self.value
"""
STRAINS = """\
import asyncio, bdb, cProfile, gc, os, signal, sys, threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock
import pytest
import library

def test_recursion():
    with pytest.raises(RecursionError):
        library.down(0)

def test_threads():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: library.Box().get(), range(500))) == 500
    sys.setswitchinterval(before)

def test_generator_across_threads():
    numbers = library.numbers()
    next(numbers)
    thread = threading.Thread(target=list, args=[numbers])
    thread.start()
    thread.join()
    gc.collect()

def test_coroutine():
    assert asyncio.run(asyncio.sleep(0, 1)) == 1

def test_profiler():
    assert cProfile.Profile().runcall(library.work) == 1

def test_slot_put_back():
    before = sys.gettrace()
    sys.settrace(None)
    library.work()
    sys.settrace(before)
    library.work()

def test_debugger():
    assert bdb.Bdb().runcall(library.work) == 1

def test_mocked_paths():
    with mock.patch("os.lstat") as lstat, mock.patch("os.path.isabs") as isabs:
        open("library.py").close()
        exec(compile("pass", "made_up.py", "exec"))
    assert not lstat.called and not isabs.called

@pytest.mark.skipif(os.name == "nt", reason="needs POSIX")
class TestPosix:
    def test_removed_folder(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        tmp_path.rmdir()
        exec(compile("pass", "relative.py", "exec"))

    def test_fork(self):
        child = os.fork()
        if not child:
            os._exit(library.Box().get() - 1)
        assert os.waitpid(child, 0)[1] == 0

    def test_error_from_a_signal_handler(self):
        def ring(*_):
            raise ZeroDivisionError
        signal.signal(signal.SIGALRM, ring)
        for _ in range(20):
            with pytest.raises(ZeroDivisionError):
                signal.setitimer(signal.ITIMER_REAL, 0.001)
                while signal.getitimer(signal.ITIMER_REAL)[0] or not library.work():
                    open("library.py", "rb", buffering=0).close()
                for _ in range(100_000):
                    library.work()

def test_afterwards():
    library.work()
"""
WITHOUT_C_TRACER = "import sys\nsys.modules['coverage.tracer'] = None\n"


@pytest.mark.parametrize("options", [[], ["-p", "no_c_tracer"], ["--cov=library"]], ids=" ".join)
def test_every_strain_passes_and_tracing_goes_on(project, options):
    plug(project, {"library.py": LIBRARY, "test_strains.py": STRAINS})
    (Path(project.env["PYTHONPATH"]) / "no_c_tracer.py").write_text(WITHOUT_C_TRACER)
    assert "knockon:" not in run_pytest(project, *options).stderr
    [traced] = written(project, "traced")
    library = [Path(it).name for it in traced["files"]].index("library.py")
    [last] = [it for it in written(project, "context") if "afterwards" in it.get("name", "")]
    assert dict(last["lines"])[library] == "8"


def test_a_fault_in_a_callback_costs_only_the_traces(project):
    conftest = "from knockon_pytest.tracing import analysis\nanalysis.find_lazy = None\n"
    test = "def test_late():\n    import library\n    assert library.work() == 1\n"
    plug(project, {"library.py": LIBRARY, "conftest.py": conftest, "test_late.py": test})
    assert "no lines: tracing failed: TypeError" in run_pytest(project).stderr
    assert [it["outcome"] for it in written(project, "test")] == ["passed"]
    assert written(project, "traced") == []
