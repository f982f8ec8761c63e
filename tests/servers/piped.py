"""Usage: piped.py KIND  A stdio server that writes down what it gets, in its working folder."""

import fcntl
import json
import os
import sys
import time
from pathlib import Path

from answers import answer

kind = sys.argv[1]
Path("environment.json").write_text(json.dumps(dict(os.environ)))

if kind == "single":
    try:
        fcntl.flock(os.open("lock", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        sys.exit("already running")
if kind == "noisy":
    sys.stdout.buffer.write(b'Welcome \xff\n\n{"id":1,"level":"info"}\n[1]\n')
    sys.stderr.write("more than a pipe holds\n" * 20_000)
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), flush=True)

for line in sys.stdin:
    with Path("received.jsonl").open("a") as received:
        received.write(line)
    message = json.loads(line)
    if message.get("method") == "server/discover":
        if kind == "dying":
            sys.exit("unknown method")
        if kind == "stalling":
            time.sleep(600)
        if kind == "single":
            continue
    if kind == "crashing" and message.get("method") == "resources/list":
        sys.exit("Error: no database")
    if reply := answer(kind, message):
        print(json.dumps(reply), end="\r\n", flush=True)
