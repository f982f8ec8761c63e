"""Drives knockon through random work on a project, with the plain suite as the referee."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from simulation.projects import GATE
from support import KNOCKON, TIMEOUT, Project, scrubbed_environment

# These are not in git, so they stay as they are when the branch changes.
UNTRACKED = ("dotenv", "generated")
# The places of these are the machine's, and all checkouts share them.
SHARED = ("variable", "package")
ACTIONS = {
    "spoil": 7,
    "vary": 6,
    "run_affected": 10,
    "run_whole": 2,
    "run_filtered": 3,
    "run_interrupted": 2,
    "run_overlapped": 3,
    "commit": 3,
    "undo": 2,
    "switch": 2,
    "change_worktree": 1,
    "prune": 1,
}


class World:
    def __init__(self, folder, model, seed):
        self.model, self.chance, self.folder = model, random.Random(seed), folder
        self.log, self.tally, self.refereed = [], Counter(), {}
        (folder / "home").mkdir()
        self.env = scrubbed_environment(folder / "home") | self.python()
        self.values = {name: right[0] for name, (right, _) in model.places.items()}
        self.project, self.branch = Project(folder / "first", self.env), "main"
        self.write()
        self.project.commit()
        self.project.git("branch", "topic")
        self.project.git("worktree", "add", "-b", "side", folder / "second")
        self.committed = {name: dict(self.values) for name in ("main", "topic", "side")}
        self.away = Project(folder / "second", self.env), "side", dict(self.values)

    def python(self):
        """An environment with this pytest, and an editable install of the first checkout."""
        subprocess.run(
            [sys.executable, "-m", "venv", "--without-pip", self.folder / "venv"], check=True
        )
        [self.site] = (self.folder / "venv").glob("lib/*/site-packages")
        paths = [self.folder / "first/src", Path(pytest.__file__).parents[1]]
        (self.site / "paths.pth").write_text("".join(f"{it}\n" for it in paths))
        (self.site / "gate.py").write_text(GATE)
        path = f"{self.folder}/venv/bin{os.pathsep}{os.environ['PATH']}"
        return {"PATH": path, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def play(self, steps):
        """Raises at the first `pass` while the plain suite fails."""
        for _ in range(steps):
            weights = ACTIONS | {"mend": 12 * len(self.wrong())}
            [action] = self.chance.choices(list(weights), list(weights.values()))
            self.log.append(action)
            has_settled = getattr(self, action)()
            answer = self.project.json("check")
            verdict = answer["verdict"]
            self.tally[verdict] += 1
            story = "\n".join([*self.log[-25:], f"wrong: {self.wrong()}", str(answer["tests"])])
            if verdict == "pass" and self.has_run():
                assert self.referee_passes(), f"a false pass at step {self.tally.total()}\n{story}"
            elif has_settled:
                assert not self.referee_passes(), (
                    f"{verdict} after a run that should settle it\n{story}"
                )
        return self.tally

    def has_run(self):
        """With no change and no run, `pass` says only that the change needs no test."""
        return self.project.json("runs", "list")["total"] > 0

    def referee_passes(self):
        key = tuple(self.values.items())
        if key not in self.refereed:
            own = {
                "PYTHONPATH": str(self.project.root / "src"),
                "PYTEST_ADDOPTS": "-pno:cacheprovider",
            }
            done = self.project.spawn(self.model.referee, status=None, env=own)
            self.refereed[key] = done.returncode == 0
            assert self.refereed[key] == (not self.wrong()), f"{self.wrong()}\n{done.stdout}"
        return self.refereed[key]

    def wrong(self):
        return [
            name for name, (_, wrong) in self.model.places.items() if self.values[name] in wrong
        ]

    def write(self):
        def filled(text):
            return re.sub(r"<(\w+)>", lambda name: self.values[name[1]], text)

        for old in self.site.glob("gears-*"):
            shutil.rmtree(old)
        for name, template in self.model.files.items():
            path, text = filled(name), filled(template)
            file = self.site / path[5:] if path.startswith("site/") else self.project.root / path
            if template and not text:
                file.unlink(missing_ok=True)
            elif not file.exists() or file.read_text() != text:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text)
        for name, target in self.model.links.items():
            if not (self.project.root / name).is_symlink():
                (self.project.root / name).parent.mkdir(exist_ok=True)
                (self.project.root / name).symlink_to(target)
        link = self.project.root / "zone"
        link.unlink(missing_ok=True)
        link.symlink_to(f"zones/{self.values['link']}.txt")
        (self.project.root / "tool.sh").chmod(int(self.values["mode"], 8))
        self.env.pop("DEPOT_MODE", None)
        self.env.update({"DEPOT_MODE": self.values["variable"]} if self.values["variable"] else {})

    def set(self, name, values):
        self.values[name] = self.chance.choice(values)
        self.log[-1] += f" {name}={self.values[name]!r}"
        self.write()

    def spoil(self, among=None):
        name = self.chance.choice([it for it in among or self.values if self.model.places[it][1]])
        self.set(name, self.model.places[name][1])

    def vary(self):
        name = self.chance.choice(list(self.values))
        self.set(name, self.model.places[name][0])

    def mend(self):
        name = self.chance.choice(self.wrong())
        self.set(name, self.model.places[name][0])

    def commit(self):
        self.project.git("add", "--all")
        self.project.git("commit", "--allow-empty", "--message", "Work")
        self.committed[self.branch] = dict(self.values)

    def undo(self):
        self.take(self.committed[self.branch], kept=(*UNTRACKED, *SHARED))

    def switch(self):
        if self.branch != "side":
            self.commit()
            self.branch = "topic" if self.branch == "main" else "main"
            self.project.git("switch", self.branch)
            self.undo()

    def change_worktree(self):
        here = self.project, self.branch, self.values
        (self.project, self.branch, values), self.away = self.away, here
        self.take(values, kept=SHARED)

    def take(self, values, kept):
        self.values = values | {name: self.values[name] for name in kept}
        self.write()

    def prune(self):
        self.project.run("runs", "prune")

    def run(self, *words):
        self.log[-1] += f" {' '.join(words)}"
        return self.project.run("run", *words, status=None).returncode == 0

    def command(self):
        """The usual command does a script's other steps too."""
        return [] if self.model.has_script else ["--", *self.model.command]

    def run_affected(self):
        return self.run(self.chance.choice(["--affected", "--pending"]), *self.command())

    def run_whole(self):
        self.run(*self.chance.choice([[], [], ["--no-coverage"]]), *self.command())
        return True

    def run_filtered(self):
        option = self.chance.choice([[], ["--affected"]])
        self.run(*option, "--", *self.model.command, *self.chance.choice(self.model.filters))

    def run_interrupted(self):
        with self.held_run() as running, suppress(ProcessLookupError):
            os.killpg(
                running.pid, self.chance.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
            )

    def run_overlapped(self):
        """While one run waits, files are edited, and perhaps another run starts and ends."""
        with self.held_run():
            for _ in range(self.chance.randint(1, 2)):
                # What is generated or installed meanwhile is taken for the command's own work.
                names = [it for it in self.values if it not in ("generated", "package")]
                self.spoil(names) if self.chance.random() < 0.5 or not self.wrong() else self.mend()
            if self.chance.random() < 0.5:
                self.run_affected()

    @contextmanager
    def held_run(self):
        """pytest waits before a random test. Node.js is caught wherever it happens to be."""
        pipe, place = self.folder / "gate", self.chance.randint(1, 18)
        pipe.unlink(missing_ok=True)
        os.mkfifo(pipe)
        words = [KNOCKON, "run", *self.chance.choice([[], ["--affected"]]), *self.command()]
        self.log[-1] += f" {' '.join(words[1:])} at {place}"
        env = self.env | {"KNOCKON_GATE": f"{place} {pipe}", "TMPDIR": str(self.folder)}
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with subprocess.Popen(
            words, cwd=self.project.root, env=env, start_new_session=True, **quiet
        ) as running:
            gate = None
            time.sleep(place / 20 if self.model.has_script else 0)
            while not self.model.has_script and gate is None and running.poll() is None:
                time.sleep(0.01)
                with suppress(OSError):
                    gate = os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)
            try:
                yield running
            finally:
                if gate is not None:
                    os.close(gate)
                running.wait(TIMEOUT)
