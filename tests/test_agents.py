"""Claude Code, Codex and Gemini CLI themselves, set up by `init --hooks`, with a mock model.

The mock takes the agent's part too: it mends the fault once the hook's message has reached it.
"""

import json
import os
from pathlib import Path

import pytest
from mock_models import mock_model

from support import KNOCKON, ROOT, need_node_modules

pytestmark = pytest.mark.isolated

MODULES = ROOT / "tests/agents/node_modules"
KEY = "made-up-key"
CODEX_SETTINGS = """\
model = "mock"
model_provider = "mock"

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"

[projects."{root}"]
trust_level = "trusted"
"""


def claude_code(project, url):
    project.env |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}
    project.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
    return ["node", MODULES / "@anthropic-ai/claude-code/cli-wrapper.cjs", "--print"]


def codex(project, url):
    project.write({"../home/.codex/config.toml": CODEX_SETTINGS.format(url=url, root=project.root)})
    # Its own option for automation stands in for the user's trusting the hook under /hooks.
    return [MODULES / ".bin/codex", "exec", "--dangerously-bypass-hook-trust"]


def gemini_cli(project, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    project.write({"../home/.gemini/settings.json": json.dumps(settings)})
    project.env |= {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    # With nobody to ask, it offers the model only the tools that are allowed beforehand.
    allowed = ["--allowed-mcp-server-names", "knockon"]
    return [MODULES / ".bin/gemini", *allowed, "--model", "gemini-2.5-flash", "--prompt"]


def environments_of_servers():
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if process.joinpath("cmdline").read_bytes() == os.fsencode(f"{KNOCKON}\0mcp\0"):
                yield process.joinpath("environ").read_text().split("\0")
        except OSError:
            continue


@pytest.mark.parametrize("client", [claude_code, codex, gemini_cli])
def test_the_agent_has_the_tools_and_is_held_until_the_test_is_mended(shop, client):
    need_node_modules(MODULES.parent)
    shop.env |= {"GEMINI_API_KEY": KEY, "PATH": f"{ROOT}/target/node22/bin:{shop.env['PATH']}"}
    shop.git("rm", "-r", "web")
    shop.write({"AGENTS.md": "Prices are in cents.\n"})
    shop.run("init", "--hooks", "--client", client.__name__.replace("_", "-"))
    shop.commit()
    shop.run("run")
    good, requests, environments = shop.read("src/shop/cart.py"), [], []
    shop.apply("break-cart.patch")

    def on_request(text):
        requests.append(text)
        environments.extend(environments_of_servers())
        if "this change breaks" in text:
            shop.write(
                {"src/shop/cart.py": good.replace("        subtotal =", "        subtotal = 0 +")}
            )

    with mock_model(on_request) as url:
        shop.spawn([*client(shop, url), "Say that you are done."])

    turns = [it for it in requests if "knockon run --pending" in it]
    assert len(turns) == 2, [it[-2000:] for it in requests]
    assert "check_change" in turns[0]
    assert "find_tests" in turns[0]
    assert "this change breaks" not in turns[0]
    assert "test_total_with_discount" in turns[1]
    assert "src/shop/cart.py:22" in turns[1]
    assert client is gemini_cli or "Prices are in cents" in turns[0]
    assert shop.json("check")["verdict"] == "pass"
    assert environments
    assert all(f"GEMINI_API_KEY={KEY}" in it for it in environments)
    assert not any("=$" in line for it in environments for line in it)
