"""Starts `knockon serve` and talks to it over real sockets."""

import http.client
import json
import queue
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from urllib.parse import urlsplit

from support import KNOCKON, TIMEOUT


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        assert self.headers["Content-Type"] == "application/json"
        return json.loads(self.text)

    @property
    def answer(self):
        assert self.status == 200, self.text
        return self.json

    @property
    def refusal(self):
        """The status and code of an error, which must have the standard shape."""
        assert set(self.json) == {"error", "code", "help", "timestamp"}
        return self.status, self.json["code"]

    @classmethod
    def read(cls, connection):
        response = connection.getresponse()
        return cls(response.status, response.headers, response.read().decode())


class Server:
    def __init__(self, project, *args, env=None, program=KNOCKON):
        self.project = project
        self.stderr = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        self.process = subprocess.Popen(
            [program, "--json", "serve", *args],
            cwd=project.root,
            env=project.env | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.stderr,
        )
        first = json.loads(self.process.stdout.readline())
        assert set(first) == {"url", "token"}, first
        self.url, self.token = first["url"], first["token"]
        self.port = urlsplit(self.url).port
        self.authorization = {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)

    def request(self, method, path, body=None, *, headers=None, token=True):
        """Sends a dict or a list as JSON, and any other body as it is."""
        if isinstance(body, dict | list):
            body = json.dumps(body)
        headers = (self.authorization if token else {}) | (headers or {})
        connection = self.connect()
        try:
            connection.request(method, path, body, {"Content-Type": "application/json"} | headers)
            return Reply.read(connection)
        finally:
            connection.close()

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def call(self, operation, **arguments):
        return self.post(f"/api/ops/{operation}", arguments)

    def events(self):
        return Events(self)

    def wait(self):
        """Waits for a clean exit, and returns the log."""
        try:
            status = self.process.wait(TIMEOUT)
        finally:
            self.process.kill()
        self.stderr.seek(0)
        log = self.stderr.read()
        assert status == 0, log
        assert "panicked at" not in log, log
        return log

    def stop(self):
        self.process.terminate()
        return self.wait()

    def close(self):
        with self.stderr, self.process:
            self.stop()


class Events:
    """An open `/api/events`."""

    def __init__(self, server):
        connection = server.connect()
        connection.request("GET", "/api/events", headers=server.authorization)
        self.socket = connection.sock
        self.received = queue.Queue()
        response = connection.getresponse()
        assert response.headers["Content-Type"] == "text/event-stream"
        threading.Thread(target=self.read, args=[connection, response], daemon=True).start()

    def read(self, connection, response):
        try:
            for line in response:
                field, _, value = line.decode().strip().partition(": ")
                if field == "event":
                    name = value
                elif field == "data":
                    self.received.put((name, {key for key, on in json.loads(value).items() if on}))
            self.received.put(("end", set()))
        except http.client.IncompleteRead:
            self.received.put(("cut", set()))
        finally:
            connection.close()

    def next(self):
        """The next event's name, and those of its fields that are true."""
        return self.received.get(timeout=TIMEOUT)
