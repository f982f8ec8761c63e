import * as vscode from "vscode";

import type { Host } from "../host";
import { pythonEnvironment } from "../python";

/** Runs the affected tests as a task, so that their output is in a terminal and can be stopped. */
export async function runAffected(host: Host): Promise<void> {
  if (host.state.kind === "off") throw host.state.error;
  const execution = new vscode.ProcessExecution(await host.binary(), ["--root", ".", "run", "--affected"], {
    cwd: host.root.fsPath,
    env: await pythonEnvironment(host.root),
  });
  const scope = vscode.workspace.getWorkspaceFolder(host.root) ?? vscode.TaskScope.Workspace;
  // The type `process` is the editor's own, so it needs no provider.
  const task = new vscode.Task({ type: "process" }, scope, "Run affected tests", "knockon", execution, []);
  task.group = vscode.TaskGroup.Test;
  task.presentationOptions = { clear: true, panel: vscode.TaskPanelKind.Dedicated };
  await vscode.tasks.executeTask(task);
}
