"""Processes for a scan to find, and a stand-in for a container engine."""

import json
import os
import select
import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler

from support import TIMEOUT

# It says when it is up, on the pipe that READY names, so that no test has to wait and see.
IDLE = """
import os, signal, socket, threading
held = [
    socket.create_server(
        (host, int(os.environ["PORT"])), family=socket.AF_INET6 if ":" in host else socket.AF_INET
    )
    for host in os.environ.get("HOSTS", "").split()
]
threading.Thread(target=threading.Event().wait, daemon=True).start()
with open(os.environ["READY"], "w") as ready:
    print(os.getpid(), file=ready)
signal.pause()
"""

# Starts each command in CHILDREN as a client would: on pipes, or on socket pairs as Node does.
PARENT = """
import json, os, signal, socket, subprocess
held = []
for command, streams in json.loads(os.environ["CHILDREN"]):
    if streams == "sockets":
        (a, stdin), (b, stdout) = socket.socketpair(), socket.socketpair()
        held += [a, b]
    else:
        stdin = subprocess.PIPE if streams == "pipes" else subprocess.DEVNULL
        stdout = subprocess.PIPE
    held.append(subprocess.Popen(command, stdin=stdin, stdout=stdout))
signal.pause()
"""


class Machine:
    """Starts programs of any name. The `no_leftover_processes` fixture ends them."""

    def __init__(self, project):
        self.project = project
        self.started = []
        self.fifo = project.root.with_name("ready")
        os.mkfifo(self.fifo)
        self.ready = os.open(self.fifo, os.O_RDWR)

    def program(self, name, source=IDLE):
        self.project.write({name: f"#!{sys.executable}\n{source}"})
        path = self.project.root / name
        path.chmod(0o755)
        return str(path)

    def start(self, *command, idlers=1, **env):
        """Runs a command on pipes, and gives the pids of its `idlers` once they are up."""
        process = subprocess.Popen(
            command,
            cwd=self.project.root,
            env=self.project.env | {"READY": str(self.fifo)} | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.started.append(process)
        said = b""
        while said.count(b"\n") < idlers:
            assert select.select([self.ready], [], [], TIMEOUT)[0], f"{command} did not start"
            said += os.read(self.ready, 4096)
        return [int(pid) for pid in said.split()]

    def parent(self, name, *children, args=()):
        """Runs a program that starts each `(command, streams)`."""
        program = self.program(name, PARENT)
        return self.start(program, *args, idlers=len(children), CHILDREN=json.dumps(children))

    def close(self):
        os.close(self.ready)
        for process in self.started:
            process.kill()
            process.stdin.close()
            process.stdout.close()
            process.wait()


class Engine(socketserver.ThreadingUnixStreamServer):
    """Answers every GET with `answer`: containers, bytes, a status, or None for silence."""

    daemon_threads = True

    def __init__(self, path, answer):
        super().__init__(str(path), EngineHandler)
        self.answer = answer
        self.asked = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class EngineHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answer
        if answer is None:
            self.rfile.read()
            return
        self.send_response(answer if isinstance(answer, int) else 200)
        self.end_headers()
        self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def log_message(self, *args):
        pass
