/** knockon's entry in an editor's MCP file, which `knockon init` writes. */

import { execFile } from "node:child_process";
import { copyFile, mkdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";

import type { ExtensionContext } from "vscode";

import { ApiError } from "./api";
import type { Host } from "./host";
import { BINARY_NAME, bundledBinary, isFile } from "./server/binary";
import { fieldsOf } from "./server/child";

export interface Client {
  id: string;
  name: string;
  /** What the user does after a write. */
  next: string;
}

interface Change {
  path: string;
  status: "added" | "updated" | "unchanged" | "skipped" | "failed";
  note?: string | null;
}

const INIT_MS = 30_000;

export function clientOf(appName: string): Client {
  const next = "Refresh the agent's MCP servers to load it.";
  if (/antigravity/i.test(appName)) {
    return { id: "antigravity", name: "Antigravity", next: "Press Refresh under Manage MCP Servers to load it." };
  }
  if (/cursor/i.test(appName)) return { id: "cursor", name: "Cursor", next };
  if (/devin/i.test(appName)) return { id: "devin", name: "Devin", next };
  if (/windsurf/i.test(appName)) return { id: "windsurf", name: "Windsurf", next };
  return { id: "vscode", name: "the editor", next };
}

export async function addToClient(binary: string, root: string, client: Client, flags: string[]): Promise<Change> {
  const args = ["--root", root, "--json", "init", "--client", client.id, ...flags];
  // A file that is refused gives an exit status and an answer, so the answer decides.
  const [fault, stdout] = await new Promise<[Error | null, string]>((resolve) => {
    execFile(binary, args, { timeout: INIT_MS, windowsHide: true }, (error, text) => resolve([error, text]));
  });
  const { changes, error } = fieldsOf(stdout);
  const change = (changes as Change[] | undefined)?.[0];
  if (change && change.status !== "failed" && change.status !== "skipped") return change;
  const cause = change ? `${change.path} was left as it is: ${change.note}` : String(error ?? fault?.message);
  throw new ApiError("INIT_FAILED", cause, "fix that and run knockon: Connect the Editor's Agent");
}

/** A binary whose path outlives an update, which the extension's own folder does not. */
export async function lastingBinary(context: ExtensionContext, host: Host): Promise<string> {
  const binary = await host.binary();
  if (binary !== bundledBinary(context)) return binary;
  const copy = copyPath(context);
  const { size, mtimeMs } = await stat(binary);
  const stamp = `${binary} ${size} ${mtimeMs}`;
  if (context.globalState.get("copiedBinary") === stamp && (await isFile(copy))) return copy;

  await mkdir(dirname(copy), { recursive: true });
  const fresh = `${copy}.${process.pid}`;
  await copyFile(binary, fresh);
  // Windows lets a running program be renamed, but not replaced.
  if (process.platform === "win32" && (await isFile(copy))) {
    await rm(`${copy}.old`, { force: true });
    await rename(copy, `${copy}.old`);
  }
  await rename(fresh, copy);
  await context.globalState.update("copiedBinary", stamp);
  return copy;
}

/** After an update, brings the copy that clients' files name up to date. */
export async function renewCopy(context: ExtensionContext, host: Host): Promise<void> {
  if (context.globalState.get("copiedBinary")) await lastingBinary(context, host);
}

function copyPath(context: ExtensionContext): string {
  return join(context.globalStorageUri.fsPath, BINARY_NAME);
}
