"""`knockon init --hooks` and `--remove`."""

import json
import tomllib

import pytest
from test_init import CASES, CLIENTS, files

from support import KNOCKON

pytestmark = pytest.mark.isolated

HOOKS = {
    "claude-code": (".claude/settings.json", "CLAUDE.md", ["hooks", "Stop", -1, "hooks", 0]),
    "codex": (".codex/hooks.json", "AGENTS.md", ["hooks", "Stop", -1, "hooks", 0]),
    "gemini-cli": (".gemini/settings.json", "GEMINI.md", ["hooks", "AfterAgent", -1, "hooks", 0]),
    "cursor": (".cursor/hooks.json", ".cursor/rules/knockon.mdc", ["hooks", "stop", -1]),
    "antigravity": (".agents/hooks.json", "AGENTS.md", ["knockon", "Stop", -1]),
}
OWN_HOOKS = """\
{
\t"version": 1,
\t"hooks": {
\t\t"Stop": [
\t\t\t{"hooks": [{"type": "command", "command": "say done"}]} // mine
\t\t],
\t\t"AfterAgent": [{"hooks": [{"command": "knockon-wrapper hook stop"}]}],
\t\t"stop": [{"command": "say done"},]
\t}
}
"""


def statuses(project, *arguments, **options):
    return {
        it["part"]: it["status"] for it in project.json("init", *arguments, **options)["changes"]
    }


@pytest.mark.parametrize("client", HOOKS)
def test_the_hook_is_written_once_and_removing_leaves_nothing(project, client):
    file, instructions, path = HOOKS[client]
    project.commit({"a.py": ""})
    before, adding = files(project), ["--hooks", "--client", client]
    assert set(statuses(project, *adding, "--dry-run").values()) == {"added"}
    assert files(project) == before
    assert list(statuses(project, *adding)) == ["server", "hook", "instructions"]
    entry = json.loads(project.read(file))
    for step in path:
        entry = entry[step]
    assert entry["command"] == f"{KNOCKON} hook stop --client {client} --timeout 300"
    assert entry["timeout"] == (300_000 if client == "gemini-cli" else 300)
    project.shell(entry["command"])
    assert "knockon run --pending" in project.read(instructions)
    assert set(statuses(project, *adding).values()) == {"unchanged"}
    assert set(statuses(project, "--remove").values()) == {"removed"}
    assert project.git("clean", "-dn") == ""


@pytest.mark.parametrize("client", HOOKS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_other_byte_stays(project, client, line_end):
    file, instructions, _ = HOOKS[client]
    own = {file: "\ufeff" + OWN_HOOKS, instructions: "# Mine\n\nNo last line end"}
    project.write({path: text.replace("\n", line_end) for path, text in own.items()})
    before = files(project)
    project.run("init", "--hooks", "--client", client)
    assert project.read(file).count("say done") == 2
    assert "// mine" in project.read(file)
    assert project.read(instructions).startswith("# Mine")
    project.run("init", "--remove", "--client", client)
    assert files(project) == before


@pytest.mark.parametrize("client", CLIENTS)
@pytest.mark.parametrize("scope", [[], ["--user"]])
def test_removing_an_entry_restores_the_users_files(project, client, scope):
    for path, text in tomllib.loads((CASES / f"{client}.toml").read_text())["files"].items():
        project.write({f"../{path}": text.replace("{project}", str(project.root))})
    before = files(project)
    assert statuses(project, "--client", client, *scope) == {"server": "added"}
    assert statuses(project, "--remove", *scope) == {"server": "removed"}
    assert files(project) == before


def test_shared_instructions_stay_for_the_client_that_remains(project):
    project.run("init", "--hooks", "--client", "codex,antigravity")
    project.run("init", "--remove", "--client", "codex")
    assert project.read("AGENTS.md").count("knockon:begin") == 1


def test_an_entry_for_another_project_stays(project):
    project.write({"other/knockon.toml": ""})
    project.run("--root", "other", "init", "--client", "claude-desktop")
    assert statuses(project, "--remove") == {}


def test_variables_are_named_and_no_value_is_written(project):
    project.env["GEMINI_API_KEY"] = "made-up-key"
    old = f'[mcp_servers.knockon]\ncommand = "{KNOCKON}"\nargs = ["mcp"]\nenv_vars = ["MINE"]\n'
    project.write({".codex/config.toml": old})
    project.run("init", "--client", "codex,gemini-cli")
    names = tomllib.loads(project.read(".codex/config.toml"))["mcp_servers"]["knockon"]["env_vars"]
    assert names[:2] == ["MINE", "GEMINI_API_KEY"]
    variables = json.loads(project.read(".gemini/settings.json"))["mcpServers"]["knockon"]["env"]
    assert variables == {name: f"${name}" for name in names[1:]}


def test_what_cannot_be_changed_is_reported_and_kept(project):
    project.write({".claude/settings.json": "{", "CLAUDE.md": "<!-- knockon:begin -->\nmine\n"})
    found = statuses(project, "--hooks", "--client", "claude-code", status=2)
    assert found == {"server": "added", "hook": "failed", "instructions": "failed"}
    assert project.read("CLAUDE.md").endswith("mine\n")
    assert "claude-code" in project.json("init", "--hooks", "--client", "zed", status=2)["help"]


def test_removing_keeps_a_comment_and_a_command_of_the_users(project):
    own = '{\n  "mcpServers": {\n    // "old": {}\n  },\n  "theme": "x"\n}\n'
    project.commit({".gemini/settings.json": own})
    project.run("init", "--hooks", "--client", "gemini-cli,claude-code")
    project.replace(".claude/settings.json", "--timeout 300", "--timeout 300 && make lint")
    assert "a command of yours" in project.run("init", "--remove").stdout
    assert '// "old"' in project.read(".gemini/settings.json")
    assert "knockon" not in project.read(".gemini/settings.json")
    assert "make lint" in project.read(".claude/settings.json")
