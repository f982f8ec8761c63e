"""A client of an MCP server on stdio. An SDK's own work would count in the server's times."""

import json
from subprocess import Popen
from typing import Any

from bench.measure import BenchError

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


class Client:
    def __init__(self, server: Popen[str]) -> None:
        """Returns once the handshake is done."""
        self._server = server
        self.ask("initialize", HELLO)
        self._send(method="notifications/initialized")

    def ask(self, method: str, params: object) -> Any:
        """The result, which is empty if the server refuses."""
        self._send(id=method, method=method, params=params)
        for reply in map(json.loads, self._server.stdout or ()):
            if reply.get("id") == method:
                return reply.get("result", {})
        raise BenchError(f"{self._server.args!r} did not answer {method}")

    def _send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self._server.stdin, flush=True)
