"""reference.py BINARY FOLDER: writes Markdown references from what knockon says of itself."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]

GENERATED = "`scripts/reference` writes this page from the binary."
# Said once at the top of a page, instead of in every table.
SHARED_ARGUMENTS = {"limit", "offset", "root"}
GLOBAL_OPTIONS = re.compile(r"\nGlobal options:\n(?:.+\n)+")
HELP_OPTION = re.compile(r"^ +-h, --help\s+Print help.*\n", re.MULTILINE)
COMMANDS = re.compile(r"^Commands:\n(?:.+\n)+", re.MULTILINE)


def main(binary: str, folder: str) -> None:
    with tempfile.TemporaryDirectory() as empty:
        knockon = [binary, "--root", empty]
        toolsets = {name: list_tools(knockon, name) for name in toolset_names(knockon)}
        pages = {
            "commands.md": commands_page(knockon),
            "tools.md": tools_page(toolsets),
            "routes.md": routes_page(fetch_openapi(knockon), toolsets),
        }
    for name, blocks in pages.items():
        Path(folder, name).write_text("\n\n".join(blocks) + "\n", encoding="utf-8", newline="\n")


def commands_page(knockon: list[str]) -> Iterator[str]:
    yield "# Commands"
    yield f"{GENERATED} Every command takes the global options."
    yield from command_sections(knockon, [])


def command_sections(knockon: list[str], words: list[str]) -> Iterator[str]:
    text = output([*knockon, *words, "--help"])
    if words:
        yield f"{'#' * (len(words) + 1)} {' '.join(words)}"
        text = HELP_OPTION.sub("", GLOBAL_OPTIONS.sub("", text))
        text = re.sub(r"\nOptions:\n(?! )", "", text)
    yield f"```text\n{text.strip()}\n```"
    for listing in COMMANDS.findall(text):
        for name in re.findall(r"^  (\S+)", listing, re.MULTILINE):
            if name != "help":
                yield from command_sections(knockon, [*words, name])


def tools_page(toolsets: dict[str, list[Json]]) -> Iterator[str]:
    yield "# MCP tools"
    yield (
        f"{GENERATED} Each heading is a toolset. The tables leave out `limit`, `offset` and\n"
        "`root`, which [MCP](mcp.md#answers) describes."
    )
    for toolset, tools in toolsets.items():
        yield f"## {toolset}"
        for tool in tools:
            yield f"### {tool['name']}"
            effect = " Read-only." if tool["annotations"].get("readOnlyHint") else ""
            yield prose(tool["description"]) + effect
            yield from arguments_table(tool["inputSchema"])


def routes_page(api: Json, toolsets: dict[str, list[Json]]) -> Iterator[str]:
    tools = {tool["name"] for offered in toolsets.values() for tool in offered}
    routes = ["| Route | Token | Takes | Answer |", "| --- | --- | --- | --- |"]
    operations: list[str] = []
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            body = body_schema(api, route)
            name = path.removeprefix("/api/ops/")
            if name == path:
                token = "no" if route.get("security") == [] else "yes"
                names = [*body["properties"], *(p["name"] for p in route.get("parameters", []))]
                takes = ", ".join(f"`{name}`" for name in names if name not in SHARED_ARGUMENTS)
                routes.append(
                    row(f"`{method.upper()} {path}`", token, takes, prose(route["description"]))
                )
            elif name not in tools:
                operations += [f"### {name}", prose(route["description"]), *arguments_table(body)]
    yield "# HTTP routes"
    yield (
        f"{GENERATED} `GET /api/openapi.json` also has the type of each\n"
        "answer, and [HTTP](http.md) the rules that all routes share."
    )
    yield "\n".join(routes)
    yield "## Operations"
    yield (
        "`POST /api/ops/{name}` needs the token, and takes the arguments as its body. The name is\n"
        "that of an [MCP tool](tools.md), or one of these."
    )
    yield from operations


def body_schema(api: Json, route: Json) -> Json:
    if "requestBody" not in route:
        return {"properties": {}}
    schema: Json = route["requestBody"]["content"]["application/json"]["schema"]
    if "$ref" in schema:
        schema = api["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return {"properties": {}} | schema


def arguments_table(schema: Json) -> Iterator[str]:
    if rows := list(argument_rows(schema, "")):
        yield "\n".join(["| Argument | Type | Meaning |", "| --- | --- | --- |", *rows])


def argument_rows(schema: Json, prefix: str) -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        is_required = name in schema.get("required", [])
        if name in SHARED_ARGUMENTS and not is_required:
            continue
        notes = ["Required"] if is_required else []
        if "description" in field:
            notes.append(prose(field["description"]).removesuffix("."))
        default = field.get("default", field.get("x-default"))
        if default is not None:
            notes.append(f"Default: `{json.dumps(default)}`")
        yield row(f"`{prefix}{name}`", type_name(field), ". ".join(notes))
        yield from argument_rows(field, f"{prefix}{name}.")


def type_name(field: Json) -> str:
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"] if value is not None)
    if "items" in field:
        return f"list of {type_name(field['items'])}"
    if "$ref" in field:
        return f"`{field['$ref'].rpartition('/')[2]}`"
    if "anyOf" in field:
        return " or ".join(filter(None, map(type_name, field["anyOf"])))
    kinds = field["type"] if isinstance(field["type"], list) else [field["type"]]
    return " or ".join(kind for kind in kinds if kind != "null")


def prose(text: str) -> str:
    """On one line, with what Markdown would take for emphasis or a tag escaped."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"[*<]", r"\\\g<0>", part) for part in parts[::2]]
    return "`".join(parts)


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def toolset_names(knockon: list[str]) -> list[str]:
    text = " ".join(output([*knockon, "mcp", "--help"]).split())
    [names] = re.findall(r"--toolsets .*?\[possible values: (.*?)\]", text)
    return list(names.split(", "))


def list_tools(knockon: list[str], toolset: str) -> list[Json]:
    client = {"name": "reference", "version": "1"}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    messages: list[Json] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)
    answers = map(json.loads, output([*knockon, "mcp", "--toolsets", toolset], lines).splitlines())
    [tools] = [answer["result"]["tools"] for answer in answers if answer.get("id") == 2]
    return list(tools)


def fetch_openapi(knockon: list[str]) -> Json:
    command = [*knockon, "serve", "--json", "--port", "0", "--until-stdin-closes"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        address = json.loads(server.stdout.readline())
        connection = http.client.HTTPConnection(urlsplit(address["url"]).netloc, timeout=60)
        headers = {"Authorization": f"Bearer {address['token']}"}
        connection.request("GET", "/api/openapi.json", headers=headers)
        api: Json = json.load(connection.getresponse())
        connection.close()
        server.communicate()
    return api


def output(command: list[str], text: str = "") -> str:
    # The help wraps to any terminal that it finds, also on stderr.
    env = os.environ | {"COLUMNS": "100", "NO_COLOR": "1"}
    done = subprocess.run(
        command, input=text, capture_output=True, encoding="utf-8", env=env, timeout=60
    )
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    main(*sys.argv[1:])
