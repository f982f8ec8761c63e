import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import * as vscode from "vscode";

import type { Host } from "../host";

/** Runs the affected tests as a task, so that their output is in a terminal and can be stopped. */
export async function runAffected(host: Host): Promise<void> {
  if (host.state.kind === "off") throw host.state.error;
  const execution = new vscode.ProcessExecution(await host.binary(), ["--root", ".", "run", "--affected"], {
    cwd: host.root.fsPath,
    env: pythonEnvironment(host.root.fsPath),
  });
  const scope = vscode.workspace.getWorkspaceFolder(host.root) ?? vscode.TaskScope.Workspace;
  // The type `process` is the editor's own, so it needs no provider.
  const task = new vscode.Task({ type: "process" }, scope, "Run affected tests", "knockon", execution, []);
  task.group = vscode.TaskGroup.Test;
  task.presentationOptions = { clear: true, panel: vscode.TaskPanelKind.Dedicated };
  await vscode.tasks.executeTask(task);
}

/** A task starts no shell, so nothing else would activate the project's virtual environment. */
function pythonEnvironment(root: string): Record<string, string> {
  const folder = [".venv", "venv"].map((name) => join(root, name)).find((it) => existsSync(join(it, "pyvenv.cfg")));
  if (!folder) return {};
  const programs = join(folder, process.platform === "win32" ? "Scripts" : "bin");
  return { VIRTUAL_ENV: folder, PATH: [programs, process.env.PATH].filter(Boolean).join(delimiter) };
}
