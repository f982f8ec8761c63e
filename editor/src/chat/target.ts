// Which files a message is about.

import { posix } from "node:path";
import * as vscode from "vscode";
import { kindOf, sourceOf } from "../artifacts/open";
import { some } from "../artifacts/reply";
import type { Host } from "../host";
import type { Target } from "./messages";

/** The server takes no more paths in one call. It also bounds the look-ups for a pasted log. */
const MOST_PATHS = 200;
const THIS_FILE = /\b(this|current|active|open) file\b/i;
const THIS_FOLDER = /\b(this|current) (folder|directory)\b/i;
const WORKSPACE = /\b(whole|entire|this) (workspace|project|repo|repository|codebase)\b/i;

/** The first of: what the user chose, what the message names, the active file, the workspace. */
export async function targetOf(host: Host, message: string, chosen: string[]): Promise<Target> {
  if (chosen.length > 0) return { paths: chosen, why: "chosen" };
  const active = await activePath(host);
  const paths = new Set<string>();
  const doubts: string[] = [];
  const words = pathsIn(message).slice(0, MOST_PATHS);
  for (const word of words) {
    const found = await find(host, word, active);
    if (found.length === 1) found.forEach((path) => paths.add(path));
    else if (found.length > 1) doubts.push(`${word} could be ${some(found, 3, " or ")}`);
    else if (/\/.*\.\w+$|\/$/.test(word)) doubts.push(`${word} is not in the workspace`);
  }
  const why = paths.size > 0 ? "named in the message" : undefined;
  if (active !== undefined && THIS_FILE.test(message)) paths.add(active);
  if (active !== undefined && THIS_FOLDER.test(message)) paths.add(await folderOf(host, active));
  if (paths.size > 0) {
    return { paths: [...paths], why: [why ?? "from the active file", ...doubts].join("; ") };
  }
  // Falling back here would send code that the user did not mean.
  if (doubts.length > 0) return { paths: [], why: some(doubts, 3, "; ") };
  if (THIS_FILE.test(message) || THIS_FOLDER.test(message)) {
    return { paths: [], why: "no file of the workspace is open" };
  }
  if (WORKSPACE.test(message)) return { paths: ["."], why: "named in the message" };
  if (active === undefined) return { paths: ["."], why: "no file of it is open" };
  return { paths: [active], why: "from the active file" };
}

/**
 * The words that may be paths. A plain word is none, or "list the missing tests" would be about
 * the folder `tests`: it needs a dot, a slash, quotes, or `#` or `@` in front.
 */
export function pathsIn(message: string): string[] {
  const words = [...message.matchAll(/`([^`\n]+)`|"([^"\n]+)"|\S+/g)].flatMap((match) => {
    const quoted = match[1] ?? match[2];
    if (match[0].length > 1000 || match[0].includes("://")) return [];
    const bare = match[0].replace(/^[(<'"`]+/, "").replace(/(['’]s)?[)>'"`,.;:!?]*$/, "");
    if (quoted === undefined && !/^[#@]|[./\\]/.test(bare)) return [];
    const word = (quoted ?? bare.replace(/^[#@](file:|folder:)?/, ""))
      .replace(/(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$/, "")
      .replaceAll("\\", "/");
    return /[^./\s]/.test(word) ? [word] : [];
  });
  return [...new Set(words)];
}

/** The file in the editor. An open artifact stands for its source. */
export async function activePath(host: Host): Promise<string | undefined> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  // The output panel counts as an editor, but has no column.
  const editor = [activeTextEditor, ...visibleTextEditors].find((it) => it?.viewColumn);
  const path = editor && host.pathOf(editor.document.uri);
  return path === undefined ? undefined : ((await sourceOf(host, path)) ?? path);
}

export async function folderOf(host: Host, path: string): Promise<string> {
  return (await kindOf(host, path)) === "folder" ? path : posix.dirname(path);
}

/** Throws if one lies outside the project, since leaving it out would go unnoticed. */
export function pathsOf(host: Host, uris: readonly vscode.Uri[]): string[] {
  const paths = uris.map((uri) => {
    const path = host.pathOf(uri);
    if (path === undefined) throw new Error(`${uri.fsPath} is not in ${host.root.fsPath}`);
    return path;
  });
  return [...new Set(paths)];
}

/** A path from the root, an absolute one, or the end of a source file's path. */
async function find(host: Host, word: string, active?: string): Promise<string[]> {
  const isAbsolute = /^([a-z]:)?\//i.test(word);
  const path = isAbsolute
    ? host.pathOf(vscode.Uri.file(word))
    : posix.normalize(word).replace(/\/$/, "");
  if (path === undefined || path.split("/")[0] === "..") return [];
  if (await kindOf(host, path)) return [path];
  if (isAbsolute || !/\.\w+$/.test(path)) return [];
  const endsSo = (it: string) => it.endsWith(`/${path}`);
  if (active !== undefined && endsSo(active)) return [active];
  const { matches } = await host.ask("search_files", { query: `/${path}`.slice(-1000) });
  return matches.filter(endsSo);
}
