import * as vscode from "vscode";
import type { Host } from "../host";

/** What is at a path of the project, if anything. */
export async function kindOf(host: Host, path: string): Promise<"file" | "folder" | undefined> {
  try {
    const { type } = await vscode.workspace.fs.stat(host.uri(path));
    return type & vscode.FileType.Directory ? "folder" : "file";
  } catch {
    return undefined;
  }
}

/** The source of the artifact at `path`. Undefined if there is none, or no server to say. */
export async function sourceOf(host: Host, path: string): Promise<string | undefined> {
  if (!/\.(md|json)$/i.test(path)) return undefined;
  const listed = await host.ask("list_artifacts", {}).catch(() => undefined);
  return listed?.artifacts.find((it) => it.artifactPath === path)?.sourcePath;
}

/** Shows an artifact to the right of its source. That of a folder, or an orphan, opens alone. */
export async function openBeside(host: Host, path: string, source?: string): Promise<void> {
  if (!(await kindOf(host, path))) throw new Error(`${path} no longer exists`);
  let viewColumn = vscode.ViewColumn.Active;
  if (source !== undefined && (await kindOf(host, source)) === "file") {
    const shown = vscode.window.visibleTextEditors.find(
      (editor) => host.pathOf(editor.document.uri) === source,
    );
    const left = shown?.viewColumn ?? vscode.ViewColumn.One;
    const options = { viewColumn: left, preserveFocus: true };
    await vscode.commands.executeCommand("vscode.open", host.uri(source), options);
    viewColumn = left + 1;
  }
  await vscode.commands.executeCommand("vscode.open", host.uri(path), { viewColumn });
}
