"""A mock of Gemini's Interactions API and of OpenAI's chat completions.

test_gemini_mock.py holds it to Google's SDK. As a program, it prints the variables that point
knockon at it, as one line of JSON, and serves until it is ended.

    gemini.script(error(429, "rate_limit_exceeded"), says({"summary": "…"}))
    gemini.answer = lambda request: says(filled(request.schema, request.input))
"""

import json
import re
import sys
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "made-up-Zq7-for-the-mock"
USAGE = {"inputTokens": 900, "outputTokens": 40, "thoughtTokens": 200}
# What a model would call the documents that a prompt asks for.
TYPES = {
    "summar": "summary",
    "overview": "overview",
    "test plan": "test-plan",
    "missing tests": "missing-tests",
}


@pytest.fixture
def gemini(project):
    """The mock, with the project's environment pointed at it."""
    with closing(Mock()) as mock:
        project.env |= mock.env
        yield mock


@dataclass
class Request:
    path: str
    headers: Message
    body: dict
    at: float = field(default_factory=time.monotonic)

    @property
    def is_chat(self):
        return self.path.endswith("/chat/completions")

    @property
    def system(self):
        if self.is_chat:
            return self.body["messages"][0]["content"]
        return self.body.get("system_instruction", "")

    @property
    def input(self):
        return self.body["messages"][-1]["content"] if self.is_chat else self.body["input"]

    @property
    def schema(self):
        wanted = self.body.get("response_format", {})
        return wanted.get("json_schema", wanted).get("schema", {"type": "string"})


@dataclass
class Answer:
    """`body` is bytes, or else is sent as JSON. `status=None` hangs up without a word."""

    body: object = b""
    status: int | None = 200
    headers: dict = field(default_factory=dict)


class Mock:
    def __init__(self, port=0):
        self.requests = []
        self.answer = lambda request: says(filled(request.schema, request.input))
        self.most_at_once = 0
        self._scripted = []
        self._at_once = 0
        self._changed = threading.Condition()
        self._held = None
        self._open = threading.Event()
        self._open.set()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self._server.mock = self
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": KEY}
        self.openai_env = {
            "KNOCKON_PROVIDER": "openai",
            "KNOCKON_MODEL": "local",
            "OPENAI_BASE_URL": f"{self.url}/v1",
        }

    def script(self, *answers):
        """Gives these to the next requests: each an `Answer`, or a function of the request."""
        self._scripted += answers

    def hold(self, only=None):
        """Keeps answers back until `release`: all, or those to requests that contain `only`."""
        self._held = only
        self._open.clear()

    def release(self):
        self._open.set()

    def wait_for(self, count):
        """Returns once `count` requests have come in all."""
        with self._changed:
            assert self._changed.wait_for(lambda: len(self.requests) >= count, timeout=60)

    def close(self):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, request):
        with self._changed:
            self.requests.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
            answer = refusal(request) or (self._scripted.pop(0) if self._scripted else self.answer)
            self._changed.notify_all()
        if self._held is None or self._held in request.input:
            self._open.wait()
        while callable(answer):
            answer = answer(request)
        with self._changed:
            self._at_once -= 1
        return answer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.mock.respond(Request(self.path, self.headers, body))
        if answer.status is None:
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        with suppress(ConnectionError):
            self.send_response(answer.status)
            for name, value in (headers | answer.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def refusal(request):
    """What the service answers before any model sees the request."""
    if request.path == "/v1/chat/completions":
        return None
    if not re.fullmatch("/v1(beta)?/interactions", request.path):
        return error(404, "not_found", "No such route.")
    if request.headers["x-goog-api-key"] != KEY:
        reason = detail("ErrorInfo", reason="API_KEY_INVALID")
        return Answer([rpc_error(400, "INVALID_ARGUMENT", "API key not valid.", reason).body], 400)
    return None


def says(content, status="completed", **fields):
    """A model's answer in the format of the request. Content that is not text is sent as JSON."""
    text = content if isinstance(content, str) else json.dumps(content)

    def answer(request):
        build = completion if request.is_chat else interaction
        return Answer({"model": request.body["model"]} | build(text, status) | fields)

    return answer


def interaction(text, status):
    # The text comes in two items after a thought, so that a reader has to join and to skip.
    halves = [text[: len(text) // 2], text[len(text) // 2 :]]
    thought = [{"type": "text", "text": "Thinking it over."}]
    return {
        "status": status,
        "steps": [
            {"type": "thought", "signature": "c2ln", "summary": thought},
            {"type": "model_output", "content": [{"type": "text", "text": it} for it in halves]},
        ],
        "usage": {
            "total_input_tokens": USAGE["inputTokens"],
            "total_output_tokens": USAGE["outputTokens"],
            "total_thought_tokens": USAGE["thoughtTokens"],
            "total_tokens": sum(USAGE.values()),
        },
    }


def completion(text, status):
    reason = {"completed": "stop", "incomplete": "length"}.get(status, status)
    message = {"role": "assistant", "content": text}
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {
            "prompt_tokens": USAGE["inputTokens"],
            "completion_tokens": USAGE["outputTokens"] + USAGE["thoughtTokens"],
            "completion_tokens_details": {"reasoning_tokens": USAGE["thoughtTokens"]},
        },
    }


def error(status, code, message="The mock says no.", headers=None):
    """An error in the form that Interactions and OpenAI share."""
    return Answer({"error": {"code": code, "message": message}}, status, headers or {})


def rpc_error(status, name, message, *details):
    """An error in Google's older form."""
    body = {"code": status, "status": name, "message": message, "details": details}
    return Answer({"error": body}, status)


def detail(kind, **fields):
    return {"@type": f"type.googleapis.com/google.rpc.{kind}"} | fields


def filled(schema, prompt="", name="answer"):
    """A value that fits `schema`. A list of documents has one for each type that is asked for."""
    match schema:
        case {"enum": [first, *_]}:
            return first
        case {"type": "object"}:
            properties = schema.get("properties", {}).items()
            return {
                key: filled(inner, prompt, name if key == "content" else key)
                for key, inner in properties
            }
        case {"type": "array", "items": {"properties": {"type": kind}} as item}:
            kinds = kind.get("enum") or types_in(prompt)
            return [filled(item, prompt, kind) | {"type": kind} for kind in kinds]
        case {"type": "array"}:
            return [filled(schema.get("items", {}), prompt, name)]
        case {"type": "integer" | "number"}:
            return 1
        case {"type": "boolean"}:
            return True
    if "JSON" in schema.get("description", ""):
        return json.dumps({"title": name})
    return f"# {name}\n\nWritten by the mock.\n"


def types_in(prompt):
    """The user's words come last."""
    task = prompt.strip().rpartition("\n")[2].lower()
    return [kind for words, kind in TYPES.items() if words in task] or ["notes"]


if __name__ == "__main__":
    print(json.dumps(Mock(int(sys.argv[1]) if sys.argv[1:] else 0).env), flush=True)
    threading.Event().wait()
