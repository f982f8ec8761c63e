"""Usage: python_sdk.py [PORT]  A server on the official Python SDK, on stdio or Streamable HTTP."""

import sys

from mcp.server import MCPServer

server = MCPServer("on-the-sdk")


@server.tool()
def add(a: int, b: int = 1) -> int:
    return a + b


@server.resource("note://{title}")
def note(title: str) -> str:
    return title


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
