"""Drives `knockon artifacts` on a project, with no model."""

import json
from pathlib import Path
from typing import Any

from support import Project

INDEX = ".artifacts/.index.json"
SOURCES = {
    "src/app.ts": "export const a = 1;\nexport const b = 2;\n",
    "src/auth/login.ts": "export const login = 1;\n",
    "src/auth/logout.ts": "export const logout = 1;\n",
}


class Shadow:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.draft = project.root.with_name("draft.md")

    def ask(self, *args: str | Path, status: int = 0) -> dict[str, Any]:
        return self.project.json("artifacts", *args, status=status)

    def save(self, path: str, kind: str = "summary", text: str = "# Text\n") -> dict[str, Any]:
        self.draft.write_bytes(text.encode())
        [saved] = self.ask("save", path, "--type", kind, "--file", self.draft)["artifacts"]
        return saved

    def refusal(self, path: str, kind: str = "summary", content: bytes = b"text") -> str:
        self.draft.write_bytes(content)
        return self.ask("save", path, "--type", kind, "--file", self.draft, status=2)["code"]

    def states(self, *args: str) -> dict[str, str]:
        """Each artifact's state, by its path below the root."""
        listed = self.ask("list", *args)["artifacts"]
        return {it["artifactPath"].removeprefix(".artifacts/"): it["state"] for it in listed}

    def index(self) -> dict[str, Any]:
        return json.loads(self.project.read(INDEX))

    def backups(self) -> list[str]:
        found = (self.project.root / ".artifacts/.backups").rglob("*")
        files = [file for file in found if file.suffix != ".prompt"]
        return sorted(file.read_bytes().decode() for file in files if file.is_file())
