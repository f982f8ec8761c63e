"""The official Python MCP client, talking to `knockon mcp` in a project."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import Client, StdioServerParameters

from support import KNOCKON, TIMEOUT, Project

ERAS = ["legacy", "auto"]


def talk(
    project: Project, session: Callable[[Client], Awaitable[Any]], *args: str, mode: str = "auto"
) -> Any:
    """What `session` returns, given a connected client."""
    server = StdioServerParameters(
        command=str(KNOCKON), args=["mcp", *args], cwd=project.root, env=project.env
    )

    async def connected() -> Any:
        async with asyncio.timeout(TIMEOUT), Client(server, mode=mode) as client:
            return await session(client)

    return asyncio.run(connected())


async def answer(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.structured_content


async def text_of(client: Client, uri: str) -> str:
    [content] = (await client.read_resource(uri)).contents
    return content.text
