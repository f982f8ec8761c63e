"""The coverage of changed lines, the gate on it, and its formats for CI."""

import json
import os
import re
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from coverage.files import GlobMatcher, prep_patterns

from support import by_path


def lcov(files):
    return "".join(
        f"SF:{path}\n" + "".join(f"DA:{n},{h}\n" for n, h in hits.items()) + "end_of_record\n"
        for path, hits in files.items()
    )


def numbers(ranges):
    ends = [part.split("-") for part in ranges.split(",") if part]
    return {n for end in ends for n in range(int(end[0]), int(end[-1]) + 1)}


def missed_by_diff_cover(project, report, cwd="."):
    project.shell(f"diff-cover {report} --compare-branch main --format json:diff.json", cwd=cwd)
    stats = json.loads(project.read(f"{cwd}/diff.json"))["src_stats"]
    return {path: set(file["violation_lines"]) for path, file in stats.items()}


@pytest.fixture
def measured(project):
    """A committed file with a report, which `change` writes again after its edits."""
    project.commit({"old.py": "a = 1\n", ".gitignore": "lcov.info\n"})

    def change(files, hits=None):
        project.write(files | {"lcov.info": lcov({"old.py": {1: 1}} | (hits or {}))})

    return change


def test_python_agrees_with_coverage_py_and_diff_cover(shop):
    path = "src/shop/money.py"
    top = shop.read(path).count("\n")
    shop.append(
        path,
        "RATES = [\n    1,\n]\n"
        "def unused(a):\n    return max(\n        a,\n    )\n"
        "def debug():  # pragma: no cover\n    print(\n        1)\n",
    )
    shop.shell("pytest --cov --cov-report=lcov:lcov.info --cov-report=xml")
    file = by_path(shop.json("check", "--coverage", "lcov.info")["coverage"]["files"])[path]
    assert numbers(file["covered_lines"]) == {top + n for n in (1, 2, 3, 4)}
    theirs = missed_by_diff_cover(shop, "coverage.xml")
    assert theirs == {path: {top + 5}}
    assert numbers(file["uncovered_lines"]) == theirs[path] | {top + 6, top + 7}

    total, missed = shop.shell("coverage report").stdout.split()[-3:-1]
    assert totals(shop, "lcov.info") == (int(total) - int(missed), int(total))


def totals(project, report):
    answer = project.json("coverage", "files", "--report", report)
    return answer["covered"], answer["total"]


CALLBACKS = """\
export const handlers = {
  size: 1,
  later: (n: number) => {
    if (n > 1) {
      return Math.max(
        n,
      );
    } else {
      return 0;
    }
  },
  short: (n: number) =>
    Math.min(
      n,
    ),
};
export const inline = (n: number) => Math.abs(
  n,
);
export const wrapped =
  Math.abs(1);
/* v8 ignore next -- @preserve */
export function debug() {
  return 1;
}
"""


@pytest.mark.usefixtures("vitest")
def test_typescript_agrees_with_vitest_and_diff_cover(shop):
    path = "web/src/price.ts"
    top = shop.read(path).count("\n")
    shop.append(path, CALLBACKS)
    reporters = " ".join(
        f"--coverage.reporter={it}" for it in ("lcov", "cobertura", "json-summary")
    )
    shop.shell(f"npx vitest run --coverage {reporters}", cwd="web")
    report = "web/coverage/lcov.info"
    file = by_path(shop.json("check", "--coverage", report)["coverage"]["files"])[path]
    assert numbers(file["covered_lines"]) == {top + n for n in (1, 2, 3, 12, 16, 17, 20, 21)}
    theirs = missed_by_diff_cover(shop, "web/coverage/cobertura-coverage.xml")
    assert theirs == {path: {top + n for n in (4, 5, 9, 13)}}
    assert numbers(file["uncovered_lines"]) == theirs[path] | {top + n for n in (6, 7, 14, 15)}

    lines = json.loads(shop.read("web/coverage/coverage-summary.json"))["total"]["lines"]
    assert totals(shop, report) == (lines["covered"], lines["total"])


@pytest.mark.parametrize(
    "settings",
    [
        {"knockon.toml": '[coverage]\nexclude = ["tools/"]\n'},
        {".coveragerc": "\ufeff[run]\r\nOmit =\r\n  # why\r\n  x.py, tools/*\r\n"},
        {".coveragerc": "[run]\romit =\r  tools/*\r"},
        {".coveragerc.toml": '[run]\nomit = ["tools/*"]\n'},
        {"setup.cfg": "[coverage:report]\nomit = */tools/*\n"},
        {"setup.cfg": "[metadata]\nname = a\n", "tox.ini": "[coverage:run]\nomit = new.py\n"},
        {"pyproject.toml": '[tool.coverage.report]\nomit = ["./tools/**"]\n'},
    ],
)
def test_an_unmeasured_file_fails_the_gate_until_it_is_excluded(project, measured, settings):
    measured({"tools/new.py": "b = 2\n"})
    answer = project.json("check", "--fail-under", "1", status=1)
    assert answer["coverage"]["unmeasured"] == ["tools/new.py"]
    project.write(settings)
    project.run("check", "--fail-under", "100")


def test_omit_matches_what_coverage_py_matches(project, measured, monkeypatch):
    paths = {"a.py", "p/a.py", "p/b1.py", "p/q/a.py", "p/q/r/c.py", "z/p/a.py"}
    measured(dict.fromkeys(paths, "b = 2\n"))
    monkeypatch.chdir(project.root)
    patterns = "a.py p p/* p/*.py */p/* p/**/a.py p/*/a.py b?.py [ab]*.py **/q/** *c.py *p/a.py"
    for pattern in patterns.split():
        project.write({".coveragerc": f"[run]\nomit = {pattern}\n"})
        omit = GlobMatcher(prep_patterns([pattern]))
        kept = {path for path in paths if not omit.match(str(project.root / path))}
        assert set(project.json("check")["coverage"]["unmeasured"]) == kept, pattern


def test_ignored_lines_of_an_unmeasured_file_do_not_count(project, measured):
    measured(
        {
            "a.py": "def f():  # pragma: no cover\n    a = 1\n\n    return a\nb = 2\n",
            "b.js": "/* istanbul ignore file */\nrun();\n",
            "c.js": "// istanbul ignore next\nfunction f() {\n  run();\n}\nrun();\n",
        }
    )
    coverage = project.json("check")["coverage"]
    assert (coverage["unmeasured"], coverage["total"]) == (["a.py", "c.js"], 2)


def test_a_language_without_an_outline_counts_where_a_report_measures_it(project, measured):
    code = "/*\n * why\n */\nint b = 2;\n"
    names = ("A.java", "B.java", "src/test/ATest.java", "x.rb", "y.groovy", "z.groovy", "z.txt")
    measured(dict.fromkeys(names, code), {"A.java": {4: 1}, "y.groovy": {4: 0}})
    coverage = project.json("check")["coverage"]
    assert coverage["unmeasured"] == ["B.java", "x.rb", "z.groovy"]
    assert (coverage["covered"], coverage["total"]) == (1, 8)


def test_tests_inside_a_rust_file_do_not_lift_the_percentage(project, measured):
    code = (
        "#[cfg(not(test))]\nfn a() {\n    b();\n}\n"
        "#[cfg(test)]\n// why\n#[allow(unused)]\nmod t {\n    fn c() {\n        d();\n    }\n}\n"
        "#[tokio::test]\nasync fn e() {\n    f();\n}\n"
    )
    hits = dict.fromkeys((2, 3, 4), 0) | dict.fromkeys((9, 10, 11, 14, 15, 16), 1)
    measured({"a.rs": code}, {"a.rs": hits})
    coverage = project.json("check", "--fail-under", "1", status=1)["coverage"]
    assert (coverage["covered"], coverage["total"]) == (0, 3)


def test_source_that_git_calls_binary_still_counts(project, measured):
    project.commit({".gitattributes": "*.java -diff\n", "A.java": "", "a.js": 'run("\0");\n'})
    measured({"A.java": "int a;\n", "a.js": 'run("\0");\nrun();\n', "b.js": 'run("\0");\n'})
    coverage = project.json("check", "--fail-under", "1", status=1)["coverage"]
    assert (coverage["unmeasured"], coverage["total"]) == (["A.java", "a.js", "b.js"], 3)


@pytest.mark.skipif(os.name == "nt", reason="Windows gives no time of last change")
def test_a_report_dated_ahead_does_not_vouch_for_later_edits(project, measured):
    measured({"new.py": "b = 2\n"}, {"new.py": {1: 1}})
    os.utime(project.root / "lcov.info", (4e9, 4e9))
    project.run("check", "--fail-under", "100")
    project.write({"new.py": "b = 3\n"})
    os.utime(project.root / "new.py", (3e9, 3e9))
    project.run("check", "--fail-under", "100", status=1)


def test_an_empty_section_measures_nothing(project, measured):
    measured(
        {"new.py": "b = 2\n", "all.js": "export * from './a';\n"}, {"new.py": {}, "all.js": {}}
    )
    assert project.json("check", "--fail-under", "1", status=1)["coverage"]["unmeasured"] == [
        "new.py"
    ]


def test_a_new_file_too_large_to_read_fails_the_gate(project, measured):
    measured({"knockon.toml": "[limits]\nsource_file_mb = 1\n", "new.py": "b = 2\n" * 200_000})
    assert project.json("check", "--fail-under", "1", status=1)["coverage"]["unmeasured"] == [
        "new.py"
    ]


def test_a_report_of_a_longer_file_vouches_for_nothing(project, measured):
    measured({"new.py": "a = 1\nb = 2\n"}, {"new.py": {1: 1, 2: 1, 3: 1}})
    [file] = project.json("check", "--fail-under", "1", status=1)["coverage"]["files"]
    assert file["stale_lines"] == "1-2"


@pytest.mark.parametrize("form", ["text", "markdown", "github"])
def test_code_that_the_report_leaves_out_is_named(project, measured, form):
    files = {
        "a.js": "import b from 'b';\nfunction f() {\n  b();\n}\nb();\n",
        "old.py": "a = 1\nb = 2\nc = 3  # pragma: no cover\n",
    }
    project.commit({"a.js": "b();\n"})
    measured(files, {"a.js": {5: 1}})
    said = project.run("check", "--format", form).stdout
    assert "leaves out 2 changed lines of code, such as a.js:3" in said
    assert "adds no source line" not in said


def test_without_coverage_only_runnable_lines_fail_the_gate(project):
    project.commit({"a.py": "a = 1\n"})
    project.append("a.py", "# why\n")
    project.run("check", "--fail-under", "1")
    project.append("a.py", "b = 2\n")
    assert "was not measured" in project.run("check", "--fail-under", "1", status=1).stdout


def test_a_report_older_than_the_checkout_fails_with_the_way_out(project, measured):
    measured({"new.py": "b = 2\n"}, {"new.py": {1: 1}})
    os.utime(project.root / "lcov.info", (1e9, 1e9))
    said = project.run("check", "--fail-under", "80", status=1).stdout
    assert "fresh checkout" in said
    project.shell(re.search("`(touch .*?)`", said)[1])
    project.run("check", "--fail-under", "80")


@pytest.mark.parametrize("form", ["text", "markdown", "github"])
def test_a_failed_gate_never_shows_the_required_percentage(project, measured, form):
    measured({"new.py": "a = 1\nb = 2\nc = 3\n"}, {"new.py": {1: 1, 2: 1, 3: 0}})
    said = project.run("check", "--fail-under", "66.7", "--format", form, status=1).stdout
    assert "66.6%" in said


def test_json_goes_with_no_other_format(project):
    assert project.json("check", "--format", "github", status=2)["code"] == "INVALID_ARGUMENTS"


ODD_NAME = "`a|b` <img src=x> @team ::c,%0A.py"
ODD_MESSAGE = "``x`` </code><b>@team</b> [a](b) 100%\n::error::second"


@pytest.fixture
def odd(project, measured):
    files = dict.fromkeys([ODD_NAME, "two\n# lines.py"], "a = 1\nb = 2\n")
    measured(files, {ODD_NAME: {1: 0, 2: 0}})
    case = f'<testcase name="t *a*"><failure message={quoteattr(ODD_MESSAGE)}/></testcase>'
    project.write({"junit.xml": f"<testsuite>{case}</testsuite>"})
    project.run("failures", "import", "junit.xml")
    return project


def test_markdown_keeps_names_and_messages_as_text(odd):
    comment = odd.run("check", "--format", "markdown").stdout
    html = cmarkgfm.github_flavored_markdown_to_html(comment, Options.CMARK_OPT_UNSAFE)
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert {node.tag for node in page.iter()} == {"div", "h3", "p", "strong", "ul", "li", "code"}
    spans = {node.text for node in page.iter("code")}
    assert {f"{ODD_NAME}:1-2", "two\\n# lines.py", ODD_MESSAGE.split("\n")[0]} <= spans


def test_markdown_warns_of_imports_in_changed_files_only(project, measured):
    project.commit({"far.js": "import './gone';\n"})
    measured({"near.js": "import './gone';\n"})
    comment = project.run("check", "--format", "markdown").stdout
    assert "near.js:1 imports" in comment
    assert "far.js" not in comment


def test_markdown_fits_a_comment_whatever_the_limit(project, measured):
    measured({f"{'n' * 200}{n}.py": "a = 1\n" for n in range(400)})
    comment = project.run("check", "--format", "markdown", "--limit", "1000").stdout
    assert len(comment) < 32_000
    assert re.search(r"- and \d+ more", comment)


def annotations(output):
    found = []
    for line in output.splitlines():
        properties, data = re.fullmatch("::(?:error|warning|notice) (.*?)::(.*)", line).groups()
        pairs = (pair.split("=", 1) for pair in properties.split(","))
        found.append({key: unquote(value) for key, value in pairs} | {"data": unquote(data)})
    return found


def test_annotations_keep_names_and_messages_as_text(odd):
    found = {it["title"]: it for it in annotations(odd.run("check", "--format", "github").stdout)}
    assert [found["Untested"][key] for key in ("file", "line", "endLine")] == [ODD_NAME, "1", "2"]
    assert found["Not measured"]["file"] == "two\n# lines.py"
    assert ODD_MESSAGE in found["Failing test"]["data"]


def test_annotations_start_at_the_git_top_level(project, measured):
    measured({"app/a.py": "a = 1\n", "app/lcov.info": lcov({"a.py": {1: 0}})})
    said = project.run("--root", "app", "check", "--format", "github").stdout
    assert [it["file"] for it in annotations(said) if "file" in it] == ["app/a.py"]


def test_annotations_mark_failures_and_suspects(broken_shop):
    broken_shop.run("failures", "import", "junit.xml")
    found = annotations(broken_shop.run("check", "--format", "github").stdout)
    assert any(it["title"] == "Failing test" and "line" in it for it in found)
    assert ("Suspect", "src/shop/cart.py") in {(it["title"], it.get("file")) for it in found}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_untested_python_fails_the_gate_whatever_ends_its_lines(project, end):
    project.commit({"pytest.ini": "", "test_a.py": "def test_a():\n    import a\n"})
    project.write({"a.py": end.join(["def f():", "    return 1", ""])})
    project.shell("pytest --cov --cov-report=lcov:lcov.info")
    files = project.json("check", "--fail-under", "100", status=1)["coverage"]["files"]
    assert [(it["covered_lines"], it["uncovered_lines"]) for it in files] == [("1", "2")]
