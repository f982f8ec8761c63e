"""What each kind of scripted server answers, whatever its transport."""

MODERN = "2026-07-28"
VERSION = "io.modelcontextprotocol/protocolVersion"
INFO = {"name": "scripted", "version": "1.2"}
CAPABILITIES = {"tools": {}, "resources": {}, "prompts": {}}
SCHEMA = {"type": "object", "properties": {"a": {}, "b": {}}, "required": ["b"]}
TOOLS = [{"name": f"tool{number}", "inputSchema": SCHEMA} for number in range(5)]
LISTS = {
    "tools/list": ("tools", TOOLS),
    "resources/list": ("resources", [{"uri": f"x://{name}", "name": name} for name in "abc"]),
    "resources/templates/list": (
        "resourceTemplates",
        [{"uriTemplate": "x://{+path}{?from,to}", "name": "range"}],
    ),
    "prompts/list": (
        "prompts",
        [{"name": name, "arguments": [{"name": "who", "required": True}]} for name in "pqr"],
    ),
}


def answer(kind, message):
    """The reply to a message, or None."""
    if "id" not in message or "method" not in message:
        return None
    body = respond(kind, message["method"], message.get("params", {}))
    return body and {"jsonrpc": "2.0", "id": message["id"]} | body


def respond(kind, method, params):
    if kind == "not-mcp":
        return {"result": {"capabilities": {"hoverProvider": True}}}
    if kind == "refusing":
        return error(-32601)
    if kind == "future":
        return error(-32022, data={"supported": ["2099-01-01"]})
    if kind == "modern":
        if params.get("_meta", {}).get(VERSION) != MODERN:
            return error(-32602)
        if method == "server/discover":
            meta = {"io.modelcontextprotocol/serverInfo": INFO}
            found = {"supportedVersions": [MODERN], "capabilities": CAPABILITIES, "_meta": meta}
            return {"result": found}
    elif method == "initialize":
        offered = {"tools": {}} if kind == "tools-only" else CAPABILITIES
        found = {"protocolVersion": "2025-03-26", "capabilities": offered, "serverInfo": INFO}
        return {"result": found}
    if method not in LISTS or (kind == "no-templates" and "templates" in method):
        return error(-32601)
    return page(kind, *LISTS[method], params.get("cursor"))


def page(kind, key, items, cursor):
    # The second page's cursor is the empty string, which does not mean the end.
    start = 0 if cursor is None else int(cursor or 2)
    if kind == "mute-lists":
        return None
    if kind == "endless":
        return {"result": {key: items[:1], "nextCursor": str(start + 1)}}
    if kind == "circular":
        return {"result": {key: items[:1], "nextCursor": "1"}}
    following = None if start + 2 >= len(items) else str(start + 2) if start else ""
    return {"result": {key: items[start : start + 2], "nextCursor": following}}


def error(code, **more):
    return {"error": {"code": code, "message": "refused"} | more}
