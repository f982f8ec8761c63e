"""`manage.py test` is recorded without pytest."""

import pytest

MANAGE = """\
import os
from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
    execute_from_command_line()
"""
RUNNER = """\
from django.test.runner import DiscoverRunner


class Own(DiscoverRunner):
    def setup_test_environment(self):
        print("the project's own runner")
        super().setup_test_environment()
"""
TESTS = """\
from unittest import skip
from django.test import SimpleTestCase
from polls.votes import double


class Votes(SimpleTestCase):
    def test_zero(self): self.assertEqual(double(0), 0)
    def test_one(self): self.assertEqual(double(1), 2, "a \\x00 byte")
    @skip("later")
    def test_later(self): pass
    def test_each(self):
        for n in (0, 2):
            with self.subTest(n=n): self.assertEqual(double(n), n + n)
"""
SET_UP = """\
from django.test import SimpleTestCase
from polls.votes import double


class Prepared(SimpleTestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        assert double(1) == 2

    def test_it(self): pass


class Plain(SimpleTestCase):
    def test_it(self): pass
"""
COMMAND = ("run", "--", "python", "manage.py", "test")


@pytest.fixture
def site(project):
    project.commit(
        {
            ".gitignore": "__pycache__\n",
            "manage.py": MANAGE,
            "settings.py": 'SECRET_KEY = "test"\nTEST_RUNNER = "runner.Own"\n',
            "runner.py": RUNNER,
            "polls/__init__.py": "",
            "polls/votes.py": "def double(n):\n    return n * 2\n",
            "polls/tests.py": TESTS,
            "polls/test_set_up.py": SET_UP,
        }
    )
    return project


def open_failures(site):
    listed = site.json("failures", "list")["failures"]
    return {it["test_name"] for it in listed if it["status"] == "new"}


def test_failures_open_under_pytests_ids_and_resolve(site):
    site.replace("polls/votes.py", "n * 2", "n * 3")
    site.write({"polls/test_load.py": "import missing\n"})
    done = site.run(*COMMAND, status=1)
    assert "the project's own runner" in done.stdout
    assert open_failures(site) == {
        "polls/tests.py::Votes::test_one",
        "polls/tests.py::Votes::test_each",
        "polls/test_set_up.py",
        "polls/test_load.py",
    }
    assert "suspect polls/votes.py:2" in site.run("check", status=None).stdout

    site.replace("polls/votes.py", "n * 3", "n + n + 0")
    site.write(
        {"polls/test_load.py": "from polls.test_set_up import Plain\nclass A(Plain): pass\n"}
    )
    done = site.run(*COMMAND, "--parallel=2")
    assert "0 failed, 1 skipped" in done.stderr
    assert open_failures(site) == set()


def test_a_runner_named_on_the_command_line_stays(site):
    done = site.run(*COMMAND, "--testrunner=django.test.runner.DiscoverRunner")
    assert "wrote no test report" in done.stderr
