"""Runs active scans on the servers in tests/servers."""

import json
import shlex
import sys

from support import ROOT

SERVERS = ROOT / "tests/servers"
# For servers that do answer, however busy the machine is.
PATIENT = ("--timeout", "90")


def piped(kind):
    return [sys.executable, "-S", str(SERVERS / "piped.py"), kind]


def probe(project, target, *flags, **options):
    """The one entry that an active scan gives for a URL, or for a command's words."""
    named = ["--url", target]
    if isinstance(target, list):
        named = ["--command", shlex.join(map(str, target))]
    [server] = scan(project, "--mode", "active", *named, *flags, **options)
    return server


def probe_declared(project, entries, *flags, **options):
    """The entries of a configuration file, probed, by name."""
    project.write({"servers.json": json.dumps({"mcpServers": entries})})
    sources = ["--sources", "config", "--config", "servers.json"]
    servers = scan(project, "--mode", "both", *sources, *flags, **options)
    return {server["name"]: server for server in servers}


def scan(project, *flags, **options):
    report = project.json("scan", *flags, *(() if "--timeout" in flags else PATIENT), **options)
    assert report["errors"] == []
    return report["servers"]


def counts(server):
    return [len(server[name]) for name in ("tools", "resources", "resource_templates", "prompts")]


def the_error(server):
    [error] = server["errors"]
    return error
