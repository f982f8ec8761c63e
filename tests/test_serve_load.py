"""`knockon serve` under many clients, and under requests generated from its OpenAPI document."""

import itertools
import json
import os
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import pytest

from support import ROOT, lacking

CLIENTS = 64
SECONDS = float(os.environ.get("KNOCKON_LOAD_SECONDS", 60))
EXAMPLES = os.environ.get("KNOCKON_API_EXAMPLES", "5")
MODERN = "2026-07-28"


def test_64_clients_get_right_answers_in_level_memory_while_files_change(project, serve):
    if not Path("/proc/self/status").exists():
        lacking("it reads the server's memory from /proc")
    steady = {f"steady_{n}.py" for n in range(30)}
    project.commit(dict.fromkeys(steady, "import hub\n") | {"hub.py": "", "pytest.ini": ""})
    server = serve("--port", "0")
    listeners = [server.events() for _ in range(4)]
    stop, answered = threading.Event(), []

    def over_mcp():
        meta = {"protocolVersion": MODERN, "clientCapabilities": {}}
        meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
        params = {"name": "search_files", "arguments": {"query": "steady"}, "_meta": meta}
        headers = {
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": MODERN,
            "Mcp-Method": "tools/call",
            "Mcp-Name": "search_files",
        }
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        reply = server.post("/mcp", message, headers=headers)
        return json.loads(reply.text[reply.text.index("{") :])["result"]["structuredContent"]

    questions = [
        lambda: steady <= set(server.post("/dependents", {"file": "hub.py"}).answer["dependents"]),
        lambda: not steady & {it["path"] for it in server.call("check_change").answer["changed"]},
        lambda: over_mcp()["total"] == len(steady),
        lambda: server.get("/circular-dependencies").answer["total"] == 0,
        lambda: server.get("/api/failures").answer["total"] == 0,
    ]

    def client(number):
        try:
            while not stop.is_set():
                number += 1
                assert questions[number % len(questions)](), number % len(questions)
                answered.append(number)
        finally:
            stop.set()

    memory, end = [], time.monotonic() + SECONDS
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(client, number) for number in range(CLIENTS)]
        try:
            for step in itertools.count():
                project.write({f"new/{step}/a.py": "import hub\n", "hub.py": f"x = {step}\n"})
                if step >= 5:
                    (project.root / f"new/{step - 5}/a.py").unlink()
                    (project.root / f"new/{step - 5}").rmdir()
                # Threads and their heaps are still being made during the first rounds.
                if len(answered) > 4 * CLIENTS:
                    memory.append(resident_kb(server.process.pid))
                is_enough = len(answered) > 12 * CLIENTS and len(memory) >= 30
                if stop.wait(0.05) or (is_enough and time.monotonic() > end):
                    break
        finally:
            stop.set()
    for each in clients:
        each.result()

    third = len(memory) // 3
    early, late = median(memory[:third]), median(memory[-third:])
    print(f"{len(answered)} answers; {early} KB at first, {late} KB at last")
    assert late <= 1.25 * early
    for listener in listeners:
        assert [listener.next()[0] for _ in range(2)] == ["ready", "change"]
    assert "refused" not in server.stop()


def resident_kb(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


@pytest.mark.isolated
def test_schemathesis_finds_no_server_error(broken_shop, gemini, serve, tmp_path):
    program = shutil.which("schemathesis", path=ROOT / "target/schemathesis/bin")
    program = program or lacking("Schemathesis is missing; scripts/test installs it")
    broken_shop.run("failures", "import", "junit.xml")
    server = serve("--port", "0")
    document = server.get("/api/openapi.json").answer
    # A stream of events has no end.
    del document["paths"]["/api/events"]
    [failure] = server.call("list_failures").answer["failures"]
    source, test = "src/shop/cart.py", "tests/test_cart.py"
    real = dict.fromkeys(["file", "path", "to", "file_path"], source)
    offer(real | {"from": test, "failure_id": failure["id"]}, document)
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    command = [
        *(program, "run", "openapi.json", "--url", server.url),
        *("--header", f"Authorization: Bearer {server.token}"),
        *("--checks", "not_a_server_error", "--phases", "fuzzing", "--mode", "all"),
        *("--max-examples", EXAMPLES, "--seed", "1", "--generation-database", "none"),
        *("--suppress-health-check", "all", "--request-timeout", "170", "--no-color"),
    ]
    output = broken_shop.spawn(command, cwd=tmp_path).stdout
    print(output)
    assert f"Tested: {sum(map(len, document['paths'].values()))}\n" in output
    assert not re.search(r"refused 5\d\d", server.stop())


def offer(real, node):
    """Adds a real value to each field named in `real`, as made-up ones only get a 404."""
    if isinstance(node, dict):
        for child in node.values():
            offer(real, child)
        for name, field in node.get("properties", {}).items():
            if name in real and isinstance(field, dict) and field.get("type") == "string":
                node["properties"][name] = {"anyOf": [{"const": real[name]}, field]}
