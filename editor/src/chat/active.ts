// What the user is looking at.

import { posix } from "node:path";
import * as vscode from "vscode";
import { kindOf, sourceOf } from "../artifacts/open";
import type { Host } from "../host";

/**
 * The file in the active tab; an artifact stands for its source. A Markdown preview does not say
 * which file it shows, and another that is in view beside it would be a guess.
 */
export async function activePath(host: Host): Promise<string | undefined> {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const { uri, modified } = (input ?? {}) as { uri?: vscode.Uri; modified?: vscode.Uri };
  return subjectOf(host, modified ?? uri);
}

/** The active file, then the others in view. */
export async function visiblePaths(host: Host): Promise<string[]> {
  const others = vscode.window.visibleTextEditors.map((it) => subjectOf(host, it.document.uri));
  const paths = await Promise.all([activePath(host), ...others]);
  return [...new Set(paths.filter((it) => it !== undefined))];
}

export async function folderOf(host: Host, path: string): Promise<string> {
  return (await kindOf(host, path)) === "folder" ? path : posix.dirname(path);
}

/** Never the workspace, which is sent only when it is asked for. */
async function subjectOf(host: Host, uri?: vscode.Uri): Promise<string | undefined> {
  const path = uri && host.pathOf(uri);
  const subject = path === undefined ? undefined : ((await sourceOf(host, path)) ?? path);
  return subject === "." ? undefined : subject;
}
