"""HTTP servers in the test's own process. A behaviour is a function of the request."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from servers.answers import answer


class Request(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.message = json.loads(body or "{}")
        self.server.requests.append(self)
        with suppress(ConnectionError):
            self.server.behaviour(self)

    do_GET = do_DELETE = do_POST

    def reply(self, status, body="", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def stream(self, text):
        self.reply(200, text, {"Content-Type": "text/event-stream"})

    def log_message(self, *_):
        pass


@contextmanager
def listening(behaviour, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Request) as server:
        server.behaviour, server.requests, server.ended = behaviour, [], threading.Event()
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()


def mcp(kind):
    def behaviour(request):
        reply = answer(kind, request.message)
        if not reply:
            request.reply(202)
        elif request.message["method"] == "initialize":
            request.reply(200, reply, {"Mcp-Session-Id": "s1"})
        else:
            note = json.dumps({"jsonrpc": "2.0", "method": "notifications/message"})
            request.stream(f": hi\n\ndata:\n\ndata: {note}\n\ndata: {json.dumps(reply)}\r\n\r\n")

    return behaviour


def page(request):
    request.reply(200, "<h1>Shop</h1>", {"Content-Type": "text/html"})


def missing(request):
    request.reply(404)


def echo(request):
    request.reply(200, request.message)


def hang(request):
    request.server.ended.wait()


def flood(kind):
    def behaviour(request):
        request.reply(200, "data: ", {"Content-Type": kind})
        while True:
            request.wfile.write(b"x" * 65536)

    return behaviour
