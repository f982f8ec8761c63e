"""What knockon sends to a model service, and what it makes of each way that one can answer."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from email.utils import formatdate
from time import time

import pytest
from gemini import KEY, USAGE, Answer, Mock, detail, error, filled, rpc_error, says

GENERATE = ("artifacts", "generate", "--prompt", "Summarize", "--type", "summary")
NOW = {"Retry-After": "0"}
WHOLE = {"artifacts": {"summary": "# Whole\n"}, "summary": "Done."}


@pytest.fixture(autouse=True)
def _source(project):
    project.write({"a.py": "x = 1\n"})


def generate(project, *args, **options):
    return project.json(*GENERATE, *(args or ["a.py"]), **options)


def failure(project, env=None):
    """The error of a generation, which must leave no file and never show the key."""
    done = project.run("--json", "--verbose", *GENERATE, "a.py", env=env, status=2)
    assert KEY not in done.stdout + done.stderr
    assert not [path for path in project.root.glob(".artifacts/**/*") if path.is_file()]
    answer = json.loads(done.stdout)
    assert answer["help"]
    return answer


def limited(message="Slow down.", *details):
    return rpc_error(429, "RESOURCE_EXHAUSTED", message, *details)


def quota(name):
    return detail("QuotaFailure", violations=[{"quotaId": name}])


def failed(code):
    return says("", "failed", errors=[{"code": code, "message": "Not this."}])


FINAL = {
    "401": (error(401, "authentication"), "KEY_REFUSED", "refused the key"),
    "key repeated": (error(403, "permission_denied", f"No {KEY}!"), "KEY_REFUSED", "No [key]!"),
    "region": (error(400, "failed_precondition"), "BILLING", "does not serve this account"),
    "402": (error(402, "payment_required"), "BILLING", "does not serve this account"),
    "quota": (error(429, "quota_exceeded"), "QUOTA", "used up"),
    "daily quota with a short delay": (
        limited("No.", quota("RequestsPerDay"), detail("RetryInfo", retryDelay="1s")),
        "QUOTA",
        "used up",
    ),
    "no quota at all": (limited("limit: 0, model: x. Please retry in 1s"), "QUOTA", "used up"),
    "long wait": (limited("No.", detail("RetryInfo", retryDelay="301s")), "RATE_LIMIT", "limiting"),
    "model": (error(404, "model_not_found"), "UNKNOWN", "no such model"),
    "request": (error(400, "parameter_unknown", "No top_z."), "REQUEST_REFUSED", "No top_z."),
    "413": (Answer(b"<html>", 413), "INPUT_TOO_LONG", "too long"),
    "blocked prompt": (error(400, "prohibited_content"), "BLOCKED", "blocked"),
    "blocked answer": (failed("safety"), "BLOCKED", "Not this."),
    "failed": (failed("internal"), "FAILED", "Not this."),
    "failed step": (
        says("", "failed", steps=[{"type": "model_output", "error": {"message": "Broke."}}]),
        "FAILED",
        "Broke.",
    ),
    "unknown status": (says(WHOLE, "dozing"), "FAILED", "dozing"),
    "blank": (says(" \n"), "ANSWER_EMPTY", "empty"),
    "no steps": (Answer({"status": "completed"}), "ANSWER_EMPTY", "empty"),
    "truncated": (says(WHOLE, "incomplete"), "ANSWER_TRUNCATED", "cut off"),
    "no token to go on": (says(WHOLE, "requires_continuation"), "ANSWER_TRUNCATED", "cut off"),
    "a web page": (Answer(b"<html>Sign in</html>"), "PROTOCOL", "not JSON"),
    "other JSON": (Answer([1]), "PROTOCOL", "no status"),
    "endless": (lambda _: Answer(b" " * (17 << 20)), "ANSWER_TOO_LARGE", "16 MiB"),
}
REFUSAL = {"message": {"content": None, "refusal": "I will not."}, "finish_reason": "stop"}
TOO_LONG = {"error": {"code": 400, "type": "exceed_context_size_error", "message": "Over 4096."}}
FINAL_OF_CHAT = {
    "no key": (error(401, "invalid_api_key"), "KEY_REFUSED", "wants a key"),
    "quota": (error(429, "insufficient_quota"), "QUOTA", "used up"),
    "model": (Answer({"error": "pull it first"}, 404), "UNKNOWN", "pull it first"),
    "context": (Answer(TOO_LONG, 400), "INPUT_TOO_LONG", "Over 4096."),
    "refusal": (Answer({"choices": [REFUSAL]}), "BLOCKED", "I will not."),
    "filter": (says(WHOLE, "content_filter"), "BLOCKED", "blocked"),
    "length": (says(WHOLE, "incomplete"), "ANSWER_TRUNCATED", "cut off"),
    "blank": (says(""), "ANSWER_EMPTY", "empty"),
    "error as 200": (error(200, "upstream", "Gone."), "FAILED", "Gone."),
    "no choices": (Answer({"choices": []}), "PROTOCOL", "no choices"),
}


@pytest.mark.parametrize(
    ("chat", "answer", "code", "words"),
    [pytest.param(False, *case, id=name) for name, case in FINAL.items()]
    + [pytest.param(True, *case, id=f"chat: {name}") for name, case in FINAL_OF_CHAT.items()],
)
def test_a_final_error_is_named_and_not_retried(project, gemini, chat, answer, code, words):
    gemini.script(answer)
    found = failure(project, gemini.openai_env if chat else None)
    assert found["code"] == f"MODEL_{code}"
    assert words in found["error"]
    assert len(gemini.requests) == 1


def test_a_wrong_key_is_told_from_a_bad_request(project, gemini):
    assert failure(project, {"GOOGLE_API_KEY": "wrong"})["code"] == "MODEL_KEY_REFUSED"


def test_a_key_is_trimmed_and_an_empty_one_skipped(project, gemini):
    generate(project, env={"GOOGLE_API_KEY": " ", "GEMINI_API_KEY": f"{KEY}\r\n"})
    [request] = gemini.requests
    assert (request.path, request.headers["x-goog-api-key"]) == ("/v1/interactions", KEY)
    assert request.body["store"] is False
    assert "generation_config" not in request.body


@pytest.mark.parametrize(
    ("env", "code", "words"),
    [
        ({"GEMINI_API_KEY": ""}, "NO_API_KEY", "save_artifact"),
        ({"GEMINI_API_KEY": f"{KEY}\nmore"}, "INVALID_PROVIDER", "GEMINI_API_KEY"),
        ({"KNOCKON_PROVIDER": "openai"}, "NO_API_KEY", "OPENAI_BASE_URL"),
        ({"KNOCKON_PROVIDER": "opnai"}, "INVALID_PROVIDER", "opnai"),
        ({"GOOGLE_GEMINI_BASE_URL": f"localhost:1/{KEY}"}, "INVALID_PROVIDER", "BASE_URL"),
        ({"KNOCKON_MODEL_TIMEOUT": "soon"}, "INVALID_PROVIDER", "KNOCKON_MODEL_TIMEOUT"),
    ],
)
def test_a_bad_setting_sends_nothing(project, gemini, env, code, words):
    found = failure(project, env)
    assert found["code"] == code
    assert words in found["error"] + found["help"]
    assert not gemini.requests


def test_chat_gets_its_own_key_and_never_geminis(project, gemini):
    assert failure(project, gemini.openai_env | {"KNOCKON_MODEL": ""})["code"] == "NO_MODEL"
    project.write({"knockon.toml": "[artifacts]\nmax_output_tokens = 900\n"})
    assert generate(project, env=gemini.openai_env)["usage"] == USAGE
    keyed = {"OPENAI_API_KEY": "own", "OPENAI_BASE_URL": f"{gemini.url}/v1/"}
    generate(project, env=gemini.openai_env | keyed)
    assert [request.headers["authorization"] for request in gemini.requests] == [None, "Bearer own"]
    for request in gemini.requests:
        assert KEY not in str(request.headers)
        assert (request.path, request.body["max_tokens"]) == ("/v1/chat/completions", 900)
        assert request.body["response_format"]["json_schema"]["strict"] is True


def test_the_model_comes_from_the_flag_the_environment_then_the_project(project, gemini):
    generate(project)
    project.write({"knockon.toml": '[artifacts]\nmodel = "project"\n'})
    generate(project)
    generate(project, env={"KNOCKON_MODEL": "variable"})
    generate(project, "a.py", "--model", "flag", env={"KNOCKON_MODEL": "variable"})
    models = [request.body["model"] for request in gemini.requests]
    assert models == ["gemini-4-hydrogen", "project", "variable", "flag"]


def test_neither_a_redirect_nor_a_proxy_takes_a_local_request_elsewhere(project, gemini):
    with closing(Mock()) as other:
        gemini.script(Answer(status=307, headers={"Location": f"{other.url}/v1/interactions"}))
        assert failure(project, {"HTTP_PROXY": other.url})["code"] == "MODEL_REDIRECT"
        assert not other.requests


def test_silence_is_a_time_out(project, gemini):
    gemini.hold()
    assert failure(project, {"KNOCKON_MODEL_TIMEOUT": "1"})["code"] == "MODEL_TIMEOUT"
    assert len(gemini.requests) <= 1


def test_a_dead_network_is_named_without_the_password(project, gemini):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        env = {"GOOGLE_GEMINI_BASE_URL": f"http://me:{KEY}@{address}", "KNOCKON_MODEL_RETRIES": "0"}
        found = failure(project, env)
    assert found["code"] == "MODEL_UNREACHABLE"
    assert address in found["error"]


@pytest.mark.parametrize(("status", "code"), [(429, "RATE_LIMIT"), (503, "UNAVAILABLE")])
def test_retries_end(project, gemini, status, code):
    gemini.answer = error(status, "busy", f"Not now, {KEY}.", NOW)
    assert failure(project)["code"] == f"MODEL_{code}"
    assert len(gemini.requests) == 5


def test_retries_back_off_after_a_lost_or_half_answer(project, gemini):
    gemini.script(Answer(status=None), Answer(b'{"sta', headers={"Content-Length": 99}))
    assert generate(project)["usage"] == USAGE
    first, second, third = gemini.requests
    assert first.body == third.body
    assert second.at - first.at >= 0.5
    assert third.at - second.at >= 1


@pytest.mark.parametrize(
    "answer",
    [
        error(503, "busy", headers={"Retry-After": "1.2"}),
        lambda _: error(
            429, "busy", headers={"Retry-After": formatdate(time() + 2.5, usegmt=True)}
        ),
        limited("No.", quota("RequestsPerMinute"), detail("RetryInfo", retryDelay="1.2s")),
        limited("Please retry in 1.2s."),
    ],
    ids=["seconds", "date", "RetryInfo", "message"],
)
def test_a_retry_waits_as_long_as_the_server_asks(project, gemini, answer):
    gemini.script(answer)
    generate(project)
    first, second = gemini.requests
    # Left to itself, knockon waits a second at most.
    assert second.at - first.at >= 1.2


def test_a_continued_answer_is_joined(project, gemini):
    text = json.dumps(WHOLE)
    gemini.script(says(text[:30], "requires_continuation", continuation_token="t"), says(text[30:]))
    assert generate(project)["usage"] == {name: 2 * count for name, count in USAGE.items()}
    assert project.read(".artifacts/a.py/summary.md") == "# Whole\n"
    first, second = gemini.requests
    assert second.body == first.body | {"continuation_token": "t"}


def test_continuations_end(project, gemini):
    gemini.answer = says("more", "requires_continuation", continuation_token="t")
    assert failure(project)["code"] == "MODEL_ANSWER_TRUNCATED"
    assert len(gemini.requests) == 4


def test_what_a_service_says_is_one_short_line(project, gemini):
    gemini.script(error(400, "invalid_request", "\x1b[2Jtwo\nlines " + "long " * 9000))
    stderr = project.run(*GENERATE, "a.py", status=2).stderr
    assert "two lines" in stderr
    assert "\x1b" not in stderr
    assert len(stderr) < 1000


@pytest.fixture
def many(project):
    files = {f"m{number}.py": f"marker_{number}_ = 1\n" for number in range(10)}
    project.write(files)
    return list(files)


def test_four_requests_run_at_once_and_each_answer_finds_its_file(project, gemini, many):
    def echo(request):
        [number] = [number for number in range(10) if f"marker_{number}_" in request.input]
        return says(filled(request.schema) | {"artifacts": {"summary": f"m{number}.py\n"}})

    gemini.answer = echo
    gemini.hold()
    with ThreadPoolExecutor() as pool:
        done = pool.submit(generate, project, *many)
        gemini.wait_for(4)
        # Time for a fifth to come, if nothing held it back.
        with pytest.raises(TimeoutError):
            done.result(timeout=0.3)
        gemini.release()
        done.result()
    assert gemini.most_at_once == 4
    assert [project.read(f".artifacts/{path}/summary.md").strip() for path in many] == many


def test_a_spent_quota_stops_the_requests_that_wait(project, gemini, many):
    gemini.answer = error(429, "quota_exceeded")
    assert "MODEL_QUOTA" in project.run("--json", *GENERATE, *many, status=2).stdout
    assert len(gemini.requests) == 4
