"""Who may use the server, and what its log keeps."""

import pytest

ROUTES = ["/health", "/query", "/api/openapi.json", "/api/events", "/mcp", "/nowhere"]


def test_a_foreign_host_or_origin_is_refused_on_every_route(server):
    port = server.port
    hosts = [f"example.test:{port}", f"localhost.example.test:{port}", "localhost:1", ""]
    origins = [
        "http://example.test",
        "null",
        "http://localhost",
        f"http://localhost:{port + 1}",
        f"https://localhost:{port}",
        f"http://127.0.0.1:{port}.example.test",
    ]
    for route in ROUTES:
        for host in hosts:
            assert server.get(route, headers={"Host": host}).refusal == (403, "FORBIDDEN_HOST")
        for origin in origins:
            reply = server.get(route, headers={"Origin": origin})
            assert reply.refusal == (403, "FORBIDDEN_ORIGIN")
    for own in [f"localhost:{port}", f"127.0.0.1:{port}"]:
        assert server.get("/health", headers={"Host": own, "Origin": f"http://{own}"}).status == 200


def test_private_routes_need_the_token(server):
    token = server.token
    for route in [
        "/api/openapi.json",
        "/api/events",
        "/api/generation",
        "/api/generation/cancel",
        "/api/ops/check_change",
        "/api/ops/x",
        "/mcp",
    ]:
        for offered in [None, "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}0", token]:
            headers = {"Authorization": offered} if offered else {}
            reply = server.get(route, headers=headers, token=False)
            assert reply.refusal == (401, "UNAUTHORIZED")
            assert reply.headers["WWW-Authenticate"] == "Bearer"
    headers = {"Authorization": f"bearer {token}"}
    assert server.get("/api/openapi.json", headers=headers).status == 200


def test_the_token_is_random_chosen_or_off(serve, server):
    assert serve("--port", "0").token != server.token
    chosen = serve("--port", "0", env={"KNOCKON_TOKEN": "open-sesame\r"})
    assert chosen.token == "open-sesame"
    assert chosen.get("/api/openapi.json").status == 200
    unguarded = serve("--port", "0", "--no-auth")
    assert unguarded.token is None
    assert unguarded.get("/api/openapi.json").status == 200
    assert unguarded.get("/health", headers={"Origin": "null"}).status == 403


@pytest.mark.parametrize("token", ["", "  ", "naïve"])
def test_an_unusable_token_is_an_error(project, token):
    error = project.json("serve", "--port", "0", env={"KNOCKON_TOKEN": token}, status=2)
    assert error["code"] == "INVALID_TOKEN"


def test_the_log_has_refusals_but_no_token_or_query(serve):
    server = serve("--port", "0", "--verbose")
    server.get(f"/nowhere/{server.token}?needle=1")
    server.get("/api/events", token=False)
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    message = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
    accept = {"Accept": "application/json, text/event-stream"}
    assert server.post("/mcp?needle=1", message, headers=accept).status == 200
    connection = server.connect()
    connection.connect()
    connection.sock.sendall("GET /\x9b2J HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    connection.sock.recv(1)
    connection.close()

    log = server.stop()
    assert f"started at {server.url}" in log
    assert "refused 404 GET /nowhere/[token] ROUTE_NOT_FOUND" in log
    assert "refused 401 GET /api/events UNAUTHORIZED" in log
    assert "\\u{9b}2J" in log
    # With --verbose, the MCP library may log the end of its session after this line.
    assert " stopped\n" in log
    for secret in [server.token, "needle", "\x9b"]:
        assert secret not in log
