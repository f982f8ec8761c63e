"""What `failures import` does to the history. How reports are read is in crates/failures/tests."""

import pytest

RED = '<testsuite><testcase classname="a" name="b"><failure message="no"/></testcase></testsuite>'
GREEN = '<testsuite><testcase classname="a" name="b"/></testsuite>'


def test_the_same_file_twice_adds_nothing(project):
    project.write({"junit.xml": RED})
    first, second = (project.json("failures", "import", "junit.xml") for _ in range(2))
    assert second == first | {"already_imported": True}
    assert [it["count"] for it in project.json("failures", "list")["failures"]] == [1]


@pytest.mark.parametrize("bad", ["", "<testsuites/>", GREEN[:-5]])
def test_an_empty_or_cut_off_report_resolves_nothing(project, bad):
    project.write({"junit.xml": RED})
    project.run("failures", "import", "junit.xml")
    project.write({"green.xml": GREEN, "bad.xml": bad})
    assert "bad.xml" in project.run("failures", "import", "green.xml", "bad.xml", status=2).stderr
    assert [it["status"] for it in project.json("failures", "list")["failures"]] == ["new"]
