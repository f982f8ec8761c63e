"""What people ask of artifacts, from the command line and from an MCP client, against the mock."""

from datetime import datetime

import pytest
from talking import ERAS, answer, talk, text_of

FILES = {
    "src/app.ts": 'import { login } from "./features/auth/login";\nlogin("from the app");\n',
    "src/features/auth/login.ts": 'import { open } from "./session";\nexport const login = open;\n',
    "src/features/auth/session.ts": "export const open = (who: string) => who.length;\n",
    "src/billing.ts": "export const unrelatedToAuth = 1;\n",
}


@pytest.fixture(params=["command line", *ERAS])
def generate(request, project, gemini):
    project.commit(FILES)

    def ask(path, prompt):
        if request.param == "command line":
            return project.json("artifacts", "generate", path, "--prompt", prompt)
        return talk(
            project,
            lambda client: answer(client, "generate_artifact", paths=[path], prompt=prompt),
            mode=request.param,
        )

    return ask


def written(project, made):
    """The text on disk of each artifact in an answer. All must be listed as fresh."""
    listed = project.json("artifacts", "list")["artifacts"]
    fresh = {it["artifactId"] for it in listed if it["state"] == "fresh"}
    assert fresh == {it["artifactId"] for it in made["artifacts"]}
    return {it["artifactPath"]: project.read(it["artifactPath"]) for it in made["artifacts"]}


def test_a_file_gets_a_summary_and_a_test_plan(project, gemini, generate):
    prompt = "Generate a high-level summary and test plan for the current file."
    assert written(project, generate("src/app.ts", prompt)) == {
        ".artifacts/src/app.ts/summary.md": "# summary\n\nWritten by the mock.\n",
        ".artifacts/src/app.ts/test-plan.md": "# test-plan\n\nWritten by the mock.\n",
    }
    [request] = gemini.requests
    assert 'login("from the app");' in request.input
    assert request.input.endswith(prompt)


def test_a_folder_gets_an_overview_and_its_missing_tests(project, gemini, generate):
    prompt = "Create an architectural overview and list of missing tests for this feature."
    made = generate("src/features/auth", prompt)
    assert set(written(project, made)) == {
        ".artifacts/src/features/auth/overview.md",
        ".artifacts/src/features/auth/missing-tests.md",
    }
    assert set(made["filesUsed"]) == {path for path in FILES if "/auth/" in path}
    [request] = gemini.requests
    assert "who.length" in request.input
    assert "unrelatedToAuth" not in request.input


def test_an_agent_gets_a_reference_that_it_can_follow(project, generate):
    [made] = generate("src/app.ts", "Summarize this file")["artifacts"]
    path = ".artifacts/src/app.ts/summary.md"
    assert made["artifactPath"] == path
    assert (made["sourcePath"], made["type"]) == ("src/app.ts", "summary")
    assert datetime.fromisoformat(made["createdAt"]).tzinfo
    on_disk = project.read(path)

    async def session(client):
        got = await answer(client, "get_artifact", artifactId=made["artifactId"])
        resource = await text_of(client, f"artifact-file:///{path}")
        await answer(client, "delete_artifact", artifactPath=path)
        return got["content"], resource, (await answer(client, "list_artifacts"))["artifacts"]

    assert talk(project, session) == (on_disk, on_disk, [])
    assert not (project.root / path).exists()
