"""What a model is told and what becomes of its answer, against the mock."""

import json
import os

import pytest
from gemini import USAGE, error, filled, says

APP = {"src/app.py": "def add(a, b):\n    return a + b\n"}
LAYERS = {
    "lib/a_leaf.py": "from lib import m_middle, z_core\n",
    "lib/m_middle.py": "from lib import z_core\n",
    "lib/z_core.py": "VALUE = 1\n",
    "lib/notes.txt": "Some notes.\n",
}
TOKEN = "ghp_" + "a1B2" * 9


def generate(project, *args, prompt="Summarize it", **options):
    return project.json("artifacts", "generate", *args, "--prompt", prompt, **options)


def told(project, *args):
    [request] = generate(project, *args, "--dry-run")["requests"]
    return request["body"]["input"]


def paths(answer):
    return [artifact["artifactPath"] for artifact in answer["artifacts"]]


def left_out(answer):
    return {entry["path"]: entry["reason"] for entry in answer["filesLeftOut"]}


def has_tree(project):
    return (project.root / ".artifacts").exists()


def test_one_request_gives_several_types_and_ends_with_the_prompt(project, gemini):
    project.commit(APP)
    prompt = "- Keep `this` {as}\n  it is, é "
    answer = generate(project, "src/app.py", "-t", "summary", "-t", "Test Plan", prompt=prompt)
    [request] = gemini.requests
    assert request.input.endswith(f"\n{prompt}")
    assert "1| def add(a, b):\n2|     return a + b\n" in request.input
    assert paths(answer) == [f".artifacts/src/app.py/{it}.md" for it in ("summary", "test-plan")]
    assert project.read(paths(answer)[1]).startswith("# test-plan")
    assert {artifact["state"] for artifact in answer["artifacts"]} == {"fresh"}
    assert (answer["filesUsed"], answer["usage"], answer["errors"]) == (["src/app.py"], USAGE, [])


def test_the_model_is_told_the_graph_the_tests_the_gaps_and_the_failures(broken_shop):
    shop = broken_shop
    shop.run("failures", "import", "junit.xml")
    [cart] = [
        it for it in shop.json("coverage", "files")["files"] if it["path"].endswith("cart.py")
    ]
    [failure, *_] = shop.json("failures", "list")["failures"]
    text = told(shop, cart["path"])
    facts = dict(line.split(": ", 1) for line in text.split("```")[0].splitlines() if ": " in line)
    assert facts["Lines not run by any test"] == (cart["uncovered_lines"] or "none")
    assert facts["Lines run by tests"] == cart["covered_lines"]
    assert "tests/test_cart.py" in facts["Test files that reach it by imports"]
    assert "tests/test_cart.py" in facts["Imported by"]
    assert f"failed {failure['test_name']}" in text
    assert failure["test_name"] in text.split("Open failures:")[1]


def test_coverage_is_claimed_only_where_it_holds(project):
    project.commit(APP | {"src/other.py": "from src import app\n"})
    project.write({"lcov.info": "SF:src/app.py\nDA:1,1\nDA:2,0\nend_of_record\n"})
    assert "Lines run by tests: 1\nLines not run by any test: 2\n" in told(project, "src/app.py")
    other = told(project, "src/other.py")
    assert "Coverage: not measured" in other
    assert "Imports from the project: src/app.py" in other
    os.utime(project.root / "lcov.info", (1, 1))
    assert "Coverage: out of date" in told(project, "src/app.py")
    project.write({"lcov.info": "<html></html>"})
    assert "Coverage: not measured" in told(project, "src/app.py")


def test_lines_edited_since_a_run_are_neither_tested_nor_untested(project):
    source = "def used():\n    return 1\n\n\ndef unused():\n    return 2\n"
    test = "from app import used\n\n\ndef test_used():\n    assert used()\n"
    project.commit({"app.py": source, "test_app.py": test})
    project.run("run")
    project.write({"app.py": "# Moves every line.\n" + source.replace("return 1", "return 3")})
    text = told(project, "app.py")
    assert "Lines run by tests: 2,6\nLines not run by any test: 7\n" in text
    assert "so not known: 1,3\n" in text


def test_a_full_budget_still_accounts_for_every_file(project):
    files = {f"lib/m{number:03}.py": "VALUE = 1\n" for number in range(120)}
    project.commit(files)
    answer = generate(project, "lib", "--dry-run", "--token-budget", "300")
    assert [*answer["filesUsed"], *left_out(answer)] == list(files)
    assert set(left_out(answer).values()) == {"over the token budget"}


def test_a_folder_gives_its_most_central_files_first(project, gemini):
    project.commit(LAYERS)
    order = ["lib/z_core.py", "lib/m_middle.py", "lib/a_leaf.py", "lib/notes.txt"]
    assert generate(project, "lib")["filesUsed"] == order
    answer = generate(project, "lib", "--max-files", "2")
    assert answer["filesUsed"] == order[:2]
    assert left_out(answer) == dict.fromkeys(order[2:], "over the limit of 2 files")
    assert "not shown: 2\n\nlib/a_leaf.py\nlib/notes.txt\n" in gemini.requests[1].input
    assert paths(generate(project, ".")) == [".artifacts/_workspace/summary.md"]


def test_globs_narrow_the_settings_and_cannot_widen_them(project, gemini):
    project.commit(LAYERS | {"knockon.toml": '[artifacts]\nexclude = ["z_*"]\n'})
    answer = generate(project, "lib", "--include", "*.py", "--exclude", "a_*", "--exclude", "!z_*")
    assert answer["filesUsed"] == ["lib/m_middle.py"]
    assert left_out(answer) == {
        "lib/z_core.py": "excluded in knockon.toml",
        "lib/a_leaf.py": "excluded by a glob",
        "lib/notes.txt": "not included by a glob",
    }
    assert generate(project, "lib/z_core.py", status=2)["code"] == "NOTHING_TO_SEND"


def test_the_budget_holds_and_each_cut_is_told(project, gemini):
    long = "".join(f"name_{number} = {number}\n" for number in range(500))
    project.commit(LAYERS | {"lib/m_middle.py": LAYERS["lib/m_middle.py"] + long})
    answer = generate(project, "lib", "--token-budget", "600")
    assert left_out(answer) == {"lib/m_middle.py": "over the token budget"}
    [warning] = generate(project, "lib/m_middle.py", "--token-budget", "600")["warnings"]
    assert warning["code"] == "file_cut"
    assert " of 501 are shown" in gemini.requests[1].input
    assert all(len(it.input.split("# Task")[0]) <= 600 * 3 for it in gemini.requests)
    assert "--token-budget" in generate(project, "lib", "--token-budget", "5", status=2)["help"]


def test_ignored_binary_and_secret_files_are_never_sent(project, gemini):
    hidden = {"src/.env": "HIDDEN=1", "src/local.py": "HIDDEN = 1", "src/logo.png": "HIDDEN\0"}
    hidden["src/large.txt"] = "HIDDEN" * 100_000
    project.write(hidden | {"../outside.py": "HIDDEN = 1"})
    (project.root / "src/link.py").symlink_to(".env")
    (project.root / "src/out.py").symlink_to("../../outside.py")
    project.commit(APP | {".gitignore": "local.py\n"})
    answer = generate(project, "src")
    assert answer["filesUsed"] == ["src/app.py"]
    assert left_out(answer)["src/.env"] == "may hold secrets"
    assert left_out(answer)["src/logo.png"] == "binary"
    for path in [*hidden, "src/link.py", "src/out.py", "../outside.py", ".git/config"]:
        generate(project, path, status=2)
    [request] = gemini.requests
    assert "HIDDEN" not in request.input


def test_what_git_ignores_is_named_as_left_out(project):
    project.commit(APP | {".gitignore": "local.py\nout/\n"})
    project.write({"src/local.py": "A = 1\n", "src/out/deep/a.js": "a\n", "local.py": "A = 1\n"})
    project.json("artifacts", "save", "src", "-t", "notes", "-f", "local.py")
    inside = dict.fromkeys(["src/local.py", "src/out"], "ignored, or no file of the project")
    assert left_out(generate(project, "src", "--dry-run")) == inside
    assert set(left_out(generate(project, ".", "--dry-run"))) == {"local.py", *inside}
    assert left_out(generate(project, "src/app.py", "--dry-run")) == {}


@pytest.mark.parametrize("by_setting", [False, True])
def test_an_excluded_file_is_not_named_and_its_failures_are_not_quoted(project, by_setting):
    project.commit(
        {
            "app.py": "VALUE = 1\n",
            "merger.py": "import app\n\n\ndef price():\n    raise ValueError('takeover')\n",
            "test_merger.py": "import merger\n\n\ndef test_bid():\n    merger.price()\n",
            "test_app.py": "import merger\n\n\ndef test_open():\n    merger.price()\n",
        }
    )
    project.run("run", status=1)
    words = ["merger", "test_bid", "takeover"]
    whole = told(project, "app.py")
    assert [word for word in words if word in whole] == words
    if by_setting:
        project.write({"knockon.toml": '[artifacts]\nexclude = ["*merger.py"]\n'})
    text = told(project, "app.py", *([] if by_setting else ["--exclude", "*merger.py"]))
    assert [word for word in words if word in text] == []
    assert "Imported by: [excluded]\n" in text
    assert "test_open" in text


def test_a_secret_in_the_name_of_a_failed_test_is_not_sent(project):
    test = (
        f'@pytest.mark.parametrize("key", ["{TOKEN}"])\ndef test_login(key):\n    assert app.OK\n'
    )
    project.commit({"app.py": "OK = 0\n", "test_app.py": f"import app, pytest\n\n\n{test}"})
    project.run("run", status=1)
    text = told(project, "app.py")
    assert TOKEN not in text
    assert text.count("test_login[") == 2


def test_secrets_in_text_are_redacted_and_lines_keep_their_numbers(project, gemini):
    key = "\n".join(["-----BEGIN PRIVATE" + " KEY-----", "QUJDREVG", "-----END PRIVATE KEY-----"])
    project.commit({"app.py": f'A = "{TOKEN}"\nB = """{key}"""\nLAST = "```"\n'})
    generate(project, "app.py", prompt=f"Summarize {TOKEN}")
    context = gemini.requests[0].input.split("# Task")[0]
    assert TOKEN not in gemini.requests[0].input
    assert "QUJDREVG" not in context
    assert '5| LAST = "```"\n````\n' in context
    assert TOKEN not in project.read(".artifacts/.index.json")


def test_line_ends_and_a_byte_order_mark_change_nothing_that_is_sent(project):
    project.commit(APP)
    plain = told(project, "src/app.py")
    project.write({"src/app.py": "\ufeff" + APP["src/app.py"].replace("\n", "\r\n")})
    assert told(project, "src/app.py") == plain


@pytest.mark.parametrize("provider", ["gemini", "openai"])
def test_a_dry_run_shows_exactly_what_is_then_sent(project, gemini, provider):
    project.commit({"src/app.py": "if True:\n\tpass\n", "src/b.py": "# \x1b[2J\n"})
    project.env |= gemini.openai_env if provider == "openai" else {}
    no_key = {"GEMINI_API_KEY": ""}
    [shown] = generate(project, "src", "--dry-run", env=no_key)["requests"]
    text = project.run("artifacts", "generate", "src", "-p", "Summarize it", "--dry-run").stdout
    assert not gemini.requests
    assert not has_tree(project)
    generate(project, "src")
    [request] = gemini.requests
    assert (shown["url"], shown["body"]) == (gemini.url + request.path, request.body)
    assert request.system in text
    assert request.input.replace("\x1b", "\\u{1b}") in text


def test_without_a_key_the_way_out_is_named(project):
    project.commit(APP)
    answer = generate(project, "src/app.py", status=2)
    assert answer["code"] == "NO_API_KEY"
    assert "GEMINI_API_KEY" in answer["help"]
    assert "save_artifact" in answer["help"]


def test_flags_win_over_settings(project, gemini):
    settings = (
        'model = "m1"\ntemperature = 0.5\nmax_output_tokens = 99\nfile_name = "{type}.ai.{ext}"'
    )
    project.commit(APP | {"knockon.toml": f"[artifacts]\n{settings}\n"})
    assert paths(generate(project, "src")) == [".artifacts/src/summary.ai.md"]
    generate(project, "src", "--model", "m2", "--temperature", "0", "--max-output-tokens", "7")
    sent = [(it.body["model"], it.body["generation_config"]) for it in gemini.requests]
    chosen = [(model, it["temperature"], it["max_output_tokens"]) for model, it in sent]
    assert chosen == [("m1", 0.5, 99), ("m2", 0, 7)]


def test_json_documents_are_json(project, gemini):
    project.commit(APP)
    [path] = paths(generate(project, "src", "-t", "api", "--format", "json"))
    assert (path, json.loads(project.read(path))) == (".artifacts/src/api.json", {"title": "api"})
    gemini.script(says({"artifacts": {"api": "{not json"}}))
    answer = generate(project, "src", "-t", "api", "--format", "json", status=2)
    assert "not valid JSON" in answer["error"]
    assert json.loads(project.read(path)) == {"title": "api"}


def test_names_from_the_model_stay_in_the_targets_folder(project, gemini):
    project.commit(APP)
    names = ["../../../x", "Test Plan.md", "test_plan", "/", "NUL", ".index.json"]
    documents = [{"type": name, "content": name} for name in names]
    gemini.script(says(f"```json\n{json.dumps({'artifacts': documents})}\n```"))
    kinds = ["x", "test-plan", "test-plan-2", "document", "nul-document", "index"]
    assert paths(generate(project, "src")) == [f".artifacts/src/{kind}.md" for kind in kinds]


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("Sure! Here it is.", "is not JSON"),
        ([], "holds no artifact"),
        ({"artifacts": {"a": "text"}}, "has no `b`"),
        ({"artifacts": {"a": "text", "b": " "}}, "is empty"),
        ({"artifacts": {"a": "text", "b": 3}}, "is not text"),
    ],
)
def test_an_unusable_answer_writes_nothing(project, gemini, answer, fault):
    project.commit(APP)
    gemini.script(says(answer))
    refusal = generate(project, "src", "-t", "a,b", status=2)
    assert (refusal["code"], fault in refusal["error"]) == ("MODEL_ANSWER_INVALID", True)
    assert not has_tree(project)


def test_one_targets_failure_is_told_and_loses_no_other(project, gemini):
    project.commit(APP | {"bad.py": "BLOCK = 1\n"})
    gemini.answer = lambda it: (
        error(400, "safety") if "BLOCK" in it.input else says(filled(it.schema, it.input))
    )
    targets = ["gone.py", "bad.py", "src/app.py", "./src/app.py"]
    done = project.run("--json", "artifacts", "generate", *targets, "-p", "Summarize", status=2)
    answer = json.loads(done.stdout)
    assert paths(answer) == [".artifacts/src/app.py/summary.md"]
    codes = {it["path"]: it["code"] for it in answer["errors"]}
    assert codes == {"gone.py": "FILE_NOT_FOUND", "bad.py": "MODEL_BLOCKED"}
    assert "error: bad.py: " in done.stderr


def test_a_file_edited_while_the_model_writes_is_stale_at_once(project, gemini):
    project.commit(APP)

    def edit(request):
        project.append("src/app.py", "MORE = 1\n")
        return says(filled(request.schema, request.input))

    gemini.script(edit)
    assert [it["state"] for it in generate(project, "src/app.py")["artifacts"]] == ["stale"]
    project.run("artifacts", "check", status=1)


@pytest.mark.parametrize(
    "flags",
    [
        ["--temperature", "3"],
        ["--temperature", "nan"],
        ["--max-files", "0"],
        ["--include", "../x"],
        ["--type", "../x"],
        ["--type", ",".join("abcdefghijklm")],
    ],
)
def test_bad_options_are_refused_before_anything_is_sent(project, gemini, flags):
    project.commit(APP)
    assert generate(project, "src", *flags, status=2)["code"].startswith("INVALID_")
    assert not gemini.requests
