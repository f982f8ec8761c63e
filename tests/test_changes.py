"""What counts as the change."""

import pytest

from support import Project, by_path, selected

CART_TESTS = {"tests/test_api.py", "tests/test_cart.py"}


def statuses(answer):
    return {entry["path"]: entry["status"] for entry in answer["changed"]}


def test_clean_tree_selects_nothing_and_stays_clean(shop):
    answer = shop.json("check")
    assert (answer["changed"], selected(answer)) == ([], set())
    assert shop.git("status", "--porcelain") == ""


def test_committed_staged_unstaged_and_untracked_all_count(shop):
    shop.git("switch", "--create", "feature")
    shop.append("src/shop/cart.py")
    shop.commit()
    shop.append("src/shop/tax.py")
    shop.git("add", "--all")
    shop.append("src/shop/api.py")
    shop.write({"tests/test_new.py": "def test_new(): ...\n"})
    answer = shop.json("check")
    assert answer["base"]["commit"] == shop.git("rev-parse", "main")
    edited = {"src/shop/api.py", "src/shop/cart.py", "src/shop/tax.py"}
    assert set(statuses(answer)) == edited | {"tests/test_new.py"}


@pytest.mark.parametrize(
    ("path", "importer", "test"),
    [
        ("src/shop/tax.py", "src/shop/api.py", "tests/test_api.py"),
        ("web/src/shipping.ts", "web/src/basket.ts", "web/tests/basket.test.ts"),
    ],
)
class TestFileThatIsGone:
    def test_deleted_file_affects_what_imported_it(self, shop, path, importer, test):
        shop.run("check")
        (shop.root / path).unlink()
        answer = shop.json("check")
        assert statuses(answer) == {path: "deleted"}
        assert by_path(answer["affected"])[importer]["via"] == path
        assert test in selected(answer)

    def test_renamed_file_affects_what_imported_the_old_name(self, shop, path, importer, test):
        renamed = path.replace(".", "_rules.")
        shop.git("mv", path, renamed)
        answer = shop.json("check")
        assert statuses(answer)[renamed] == "renamed"
        assert importer in by_path(answer["affected"])
        assert test in selected(answer)


def test_names_with_spaces_and_accents_survive_the_printed_command(shop):
    path = "tests/thé vert/test_théière.py"
    shop.write({path: "def test_brews():\n    assert 'thé'.upper() == 'THÉ'\n"})
    answer = shop.json("check")
    assert selected(answer) == {path}
    [suite] = [suite for suite in answer["tests"]["suites"] if suite["selected"]]
    assert "1 passed" in shop.shell(suite["command"]).stdout


@pytest.mark.parametrize(
    "spelling", ["./src/shop/cart.py", r"src\shop\cart.py", "{}/src/shop/cart.py"]
)
def test_a_path_may_be_spelled_in_several_ways(shop, spelling):
    assert selected(shop.json("check", spelling.format(shop.root))) == CART_TESTS


def test_root_below_the_top_level_sees_only_its_own_changes(shop):
    shop.append("src/shop/cart.py")
    shop.append("web/src/price.ts")
    answer = shop.json("--root", "web", "check")
    assert statuses(answer) == {"src/price.ts": "modified"}
    assert selected(answer) == {"tests/basket.test.ts", "tests/price.test.ts"}


def test_detached_worktree_has_its_own_change(shop):
    other = Project(shop.root.with_name("worktree"), shop.env)
    shop.git("worktree", "add", "--detach", other.root)
    shop.append("src/shop/tax.py")
    other.append("src/shop/cart.py")
    assert selected(other.json("check")) == CART_TESTS


def test_shallow_clone_without_the_base_says_what_to_fetch(shop):
    shop.git("switch", "--create", "feature")
    shop.append("src/shop/cart.py")
    shop.commit()
    clone = Project(shop.root.with_name("clone"), shop.env)
    clone.git("clone", "--depth", "1", shop.root.as_uri(), ".")
    pull_request = {
        "CI": "true",
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_BASE_REF": "main",
    }
    assert "git fetch" in clone.run("check", env=pull_request, status=2).stderr


class TestBeforeTheFirstCommit:
    @pytest.fixture(autouse=True)
    def _files(self, project):
        project.write(
            {"tea.py": "HOT = True\n", "test_tea.py": "import tea\n", "test_other.py": ""}
        )

    def test_named_paths_work_outside_git(self, project):
        assert selected(project.json("check", "tea.py")) == {"test_tea.py"}

    def test_bare_check_outside_git_says_what_to_do(self, project):
        message = project.run("check", status=2).stderr
        assert "git" in message
        assert "knockon check" in message

    def test_every_file_is_new_in_an_empty_repository(self, project):
        project.git("init")
        assert set(statuses(project.json("check"))) == {"tea.py", "test_other.py", "test_tea.py"}


def test_what_coverage_tools_leave_is_no_change(project):
    project.commit({"a.js": ""})
    left = ["coverage/lcov-report/test/a.js.html", "coverage/tmp/coverage-1.json", ".nyc_output/a"]
    project.write(dict.fromkeys([*left, "test/htmlcov/expected.html"], "{}"))
    assert [it["path"] for it in project.json("check")["changed"]] == ["test/htmlcov/expected.html"]


def test_a_file_that_was_moved_and_edited_is_a_rename_before_it_is_staged(project):
    text = "".join(f"RATE_{number} = {number}\n" for number in range(10))
    project.commit({"fee.py": text, "old.py": "GONE = 1\n"})
    (project.root / "fee.py").unlink()
    (project.root / "old.py").unlink()
    project.write({"tariff.py": text.replace("= 4", "= 40"), "new.py": "OTHER = 2\n"})
    before = project.json("check")["changed"]
    assert [it["status"] for it in before] == ["added", "deleted", "renamed"]
    project.git("add", "--all")
    assert project.json("check")["changed"] == before
