"""Holds the mock of Gemini to the truth, with Google's own SDK as the witness."""

import json
import os
import subprocess
import sys

import jsonschema
import pytest
from gemini import KEY, USAGE, detail, error, rpc_error, says
from google import genai
from google.genai.interactions import Interaction

from support import ROOT

MODEL = "gemini-4-hydrogen"


@pytest.fixture
def sdk(gemini, monkeypatch):
    """Makes `interactions.create` of a client that the mock's variables alone configure."""
    for name in list(os.environ):
        if name.startswith(("GOOGLE_", "GEMINI_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    clients = []

    def create(env=None, **fields):
        for name, value in (gemini.env | (env or {})).items():
            monkeypatch.setenv(name, value)
        clients.append(genai.Client())
        return clients[-1].interactions.create(**({"model": MODEL, "input": "Hello"} | fields))

    yield create
    for client in clients:
        client.close()


@pytest.mark.parametrize("status", ["completed", "incomplete", "failed"])
def test_the_sdk_reads_text_status_and_usage(gemini, sdk, status):
    gemini.script(says("Adds up a cart, in €.", status))
    answer = sdk()
    assert (answer.output_text, answer.status) == ("Adds up a cart, in €.", status)
    assert {
        "inputTokens": answer.usage.total_input_tokens,
        "outputTokens": answer.usage.total_output_tokens,
        "thoughtTokens": answer.usage.total_thought_tokens,
    } == USAGE


def test_every_field_of_an_answer_is_one_that_the_sdk_declares(gemini, sdk):
    errors = [{"code": "safety", "message": "No."}]
    answer = says("Text", "requires_continuation", continuation_token="next", errors=errors)
    gemini.script(answer)
    sdk()
    parsed = Interaction.model_validate(answer(gemini.requests[0]).body)
    assert [type(step).__name__ for step in parsed.steps] == ["ThoughtStep", "ModelOutputStep"]
    assert (parsed.continuation_token, parsed.errors[0].code) == ("next", "safety")
    for part in [parsed, parsed.usage, *parsed.steps, *parsed.steps[1].content, *parsed.errors]:
        assert not part.model_extra


@pytest.mark.parametrize(
    "answer",
    [
        error(400, "content_blocked", "It says no."),
        error(401, "authentication", "It says no."),
        error(404, "model_not_found", "It says no."),
        error(429, "quota_exceeded", "It says no.", {"Retry-After": "0.001"}),
        error(503, "unavailable", "It says no.", {"Retry-After": "0.001"}),
        rpc_error(403, "PERMISSION_DENIED", "It says no.", detail("ErrorInfo", reason="DENIED")),
    ],
    ids=lambda answer: str(answer.status),
)
def test_the_sdk_raises_on_errors(gemini, sdk, answer):
    gemini.answer = answer
    with pytest.raises(Exception, match="It says no") as raised:
        sdk()
    assert raised.value.status_code == answer.status


def test_the_sdk_raises_on_a_wrong_key(sdk):
    with pytest.raises(Exception, match="API key not valid") as raised:
        sdk({"GEMINI_API_KEY": "wrong"})
    assert raised.value.status_code == 400


@pytest.mark.parametrize("env", [{}, {"GOOGLE_GENAI_API_VERSION": "v1beta"}], ids=["v1", "v1beta"])
def test_the_sdk_sends_what_knockon_sends(project, gemini, sdk, env):
    settings = "[artifacts]\ntemperature = 0.25\nmax_output_tokens = 900\n"
    project.write({"a.py": "x = 1\n", "knockon.toml": settings})
    gemini.script(says("So", "requires_continuation", continuation_token="next"))
    project.run("artifacts", "generate", "a.py", "-p", "Summarize", env=env, status=None)
    first, continued = gemini.requests
    assert first.body["generation_config"] == {"temperature": 0.25, "max_output_tokens": 900}

    for ours in first, continued:
        answer = sdk(env, **ours.body)
        theirs = gemini.requests[-1]
        assert (theirs.path, theirs.body) == (ours.path, ours.body)
        assert theirs.headers["x-goog-api-key"] == ours.headers["x-goog-api-key"] == KEY
        assert theirs.headers["content-type"] == ours.headers["content-type"]
        jsonschema.validate(json.loads(answer.output_text), ours.schema)


def test_the_mock_runs_as_a_program(sdk):
    command = [sys.executable, ROOT / "tests/gemini.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as mock:
        try:
            assert "Written by the mock" in sdk(json.loads(mock.stdout.readline())).output_text
        finally:
            mock.kill()
