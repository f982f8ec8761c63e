"""What an active scan makes of URLs, and where their credentials go."""

import ssl
from contextlib import ExitStack

import pytest
from probing import counts, probe, probe_declared, the_error
from servers import web

from support import need

KEY = {"X-Api-Key": "made-up-for-this-test"}


@pytest.fixture
def listen():
    with ExitStack() as servers:
        yield lambda behaviour: servers.enter_context(web.listening(behaviour))


def with_key(project, url, *flags, **entry):
    return probe_declared(project, {"it": {"url": url, "headers": KEY} | entry}, *flags)["it"]


def test_a_modern_server_gets_the_headers_of_its_era(project, listen):
    site = listen(web.mcp("modern"))
    server = probe(project, site.url, "--interrogate")
    assert (server["transport"], counts(server), server["errors"]) == ("http", [5, 3, 1, 3], [])
    for request in site.requests:
        assert request.headers["Mcp-Method"] == request.message["method"]
        assert request.headers["Mcp-Protocol-Version"] == "2026-07-28"
        assert request.headers["Accept"] == "application/json, text/event-stream"


def test_a_legacy_session_is_kept_and_ended(project, listen):
    site = listen(web.mcp("legacy"))
    server = with_key(project, site.url, "--interrogate")
    assert (counts(server), server["errors"]) == ([5, 3, 1, 3], [])
    _discover, _initialize, *later = site.requests
    assert later[0].message["method"] == "notifications/initialized"
    assert later[-1].command == "DELETE"
    for request in later:
        assert request.headers["Mcp-Session-Id"] == "s1"
        assert request.headers["Mcp-Protocol-Version"] == "2025-03-26"
        assert request.headers["X-Api-Key"] == KEY["X-Api-Key"]


@pytest.mark.parametrize(
    ("behaviour", "limit", "error"),
    [
        (web.page, "90", "not in MCP"),
        (web.missing, "90", "404"),
        (web.echo, "90", "not in MCP"),
        (web.mcp("not-mcp"), "90", "not an MCP handshake"),
        (web.mcp("refusing"), "90", "-32601"),
        (web.hang, "0.3", "no answer within"),
        (web.flood("application/json"), "90", "over 8 MiB"),
        (web.flood("text/event-stream"), "90", "over 8 MiB"),
    ],
)
def test_what_is_no_server_costs_one_error(project, listen, behaviour, limit, error):
    server = probe(project, listen(behaviour).url, "--timeout", limit)
    assert (server["confirmed"], server["needs_login"]) == (False, False)
    assert error in the_error(server)


def test_a_closed_port_costs_one_error(project):
    with web.listening(web.page) as gone:
        pass
    assert "could not be reached" in the_error(probe(project, gone.url))


@pytest.mark.parametrize(
    ("challenge", "evidence"),
    [("Bearer", "login_required"), ('Bearer resource_metadata="/meta"', "oauth_metadata")],
)
def test_a_login_is_reported_and_confirms_nothing(project, listen, challenge, evidence):
    site = listen(lambda request: request.reply(401, "", {"WWW-Authenticate": challenge}))
    server = probe(project, site.url)
    assert (server["needs_login"], server["confirmed"], server["errors"]) == (True, False, [])
    assert evidence in {it["type"] for it in server["evidence"]}


def test_oauth_metadata_is_read_without_credentials(project, listen):
    def behaviour(request):
        is_metadata = request.path == "/.well-known/oauth-protected-resource"
        request.reply(200 if is_metadata else 401, {"resource": "x"})

    site = listen(behaviour)
    server = with_key(project, f"{site.url}/mcp")
    assert "oauth_metadata" in {it["type"] for it in server["evidence"]}
    assert "did not accept" in the_error(server)
    assert {it.path for it in site.requests if "X-Api-Key" in it.headers} == {"/mcp"}


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_to_another_origin_is_not_followed(project, listen, status):
    other = listen(web.mcp("modern"))
    site = listen(lambda request: request.reply(status, "", {"Location": other.url}))
    assert "redirects" in the_error(with_key(project, site.url))
    assert "redirects" in the_error(probe(project, site.url))
    assert other.requests == []


def test_a_redirect_within_the_origin_is_followed_only_without_credentials(project, listen):
    def behaviour(request):
        if request.path == "/mcp/":
            web.mcp("modern")(request)
        else:
            request.reply(307, "", {"Location": "/mcp/"})

    site = listen(behaviour)
    assert "redirects" in the_error(with_key(project, f"{site.url}/mcp"))
    assert {request.path for request in site.requests} == {"/mcp"}
    assert probe(project, f"{site.url}/mcp")["confirmed"]


def test_an_sse_endpoint_on_another_origin_is_refused(project, listen):
    other = listen(web.mcp("legacy"))
    site = listen(lambda request: request.stream(f"event: endpoint\ndata: {other.url}\n\n"))
    assert "another origin" in the_error(with_key(project, site.url, type="sse"))
    assert other.requests == []


def test_a_local_server_is_not_reached_through_a_proxy(project, listen):
    proxy, site = listen(web.page), listen(web.mcp("modern"))
    env = dict.fromkeys(["http_proxy", "HTTP_PROXY", "ALL_PROXY"], proxy.url)
    for url in (site.url, site.url.replace("127.0.0.1", "localhost")):
        assert probe(project, url, env=env)["confirmed"]
    assert proxy.requests == []


def test_https_needs_a_trusted_certificate(project):
    for name in ("own", "other"):
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
            f" -subj /CN={name} -keyout {name}.key -out {name}.pem"
            " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        )
        project.spawn([need("openssl"), *request.split()])
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(project.root / "own.pem", project.root / "own.key")
    with web.listening(web.mcp("modern"), tls) as site:
        refused = probe(project, site.url, env={"SSL_CERT_FILE": "other.pem"})
        assert "certificate" in the_error(refused)
        assert site.requests == []
        assert probe(project, site.url, env={"SSL_CERT_FILE": "own.pem"})["confirmed"]
