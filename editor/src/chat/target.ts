// Which files a message is about. What is sent cannot be taken back, so a doubt ends in a question.

import { posix } from "node:path";
import type * as vscode from "vscode";
import { kindOf } from "../artifacts/open";
import { listed, some } from "../artifacts/reply";
import type { Host } from "../host";
import { activePath, folderOf, visiblePaths } from "./active";
import { Finder } from "./find";
import { type Mention, mentionsIn, plainWordsIn, workspaceIn } from "./mentions";
import type { Target } from "./messages";

/** The server takes no more paths in one call. It also bounds the look-ups for a pasted log. */
const MOST_PATHS = 200;
const MOST_CHOICES = 6;
const THIS_FILE = /\b(this|current|active|open) file\b/i;
const THIS_FOLDER = /\b(this|current) (folder|directory)\b/i;

/** What a message says of its target. */
interface Reading {
  paths: string[];
  doubts: string[];
  /** What the doubtful words may mean. */
  candidates: string[];
}

/** What the user chose or the message names, which must agree, or else the active file. */
export async function targetOf(host: Host, message: string, chosen: string[]): Promise<Target> {
  const active = await activePath(host);
  const { paths, doubts, candidates } = await read(host, message, chosen, active);
  const workspace = workspaceIn(message);
  const namesWorkspace = workspace !== undefined;
  if (namesWorkspace && paths.length > 0) {
    doubts.push(`the message names both the workspace and ${listed(paths)}`);
  } else if (workspace === "unclear") {
    doubts.push("the message speaks of the workspace, but may mean only a part of it");
  }
  const named = namesWorkspace && paths.length === 0 ? ["."] : paths;
  if (chosen.length > 0 && named.some((it) => !chosen.includes(it))) {
    doubts.push(`the message names ${listed(named)}, but you chose ${listed(chosen)}`);
  }
  if (doubts.length === 0) {
    if (chosen.length > 0) return { paths: chosen, why: "chosen" };
    if (named.length > 0) return { paths: named, why: "named in the message" };
    if (active !== undefined) return { paths: [active], why: "from the active file" };
    doubts.push("the message names no target, and no file of the workspace is active");
  }
  const meant = candidates.slice(0, 3).map((it) => [...new Set([...paths, it])]);
  const offered = [...meant, paths, chosen, ...(await visiblePaths(host)).map((it) => [it])];
  const narrow = offered.filter((it) => it.length > 0 && !it.includes("."));
  const distinct = [...new Map(narrow.map((it) => [it.join("\n"), it])).values()];
  // The workspace is last, so that it is never the answer to a stray Enter.
  const choices = [...distinct.slice(0, MOST_CHOICES - 1), ["."]];
  return { paths: [], why: some([...new Set(doubts)], 3, "; "), choices };
}

async function read(host: Host, message: string, chosen: string[], active?: string): Promise<Reading> {
  const reading: Reading = { paths: [], doubts: [], candidates: [] };
  const finder = new Finder(host, chosen, active);
  const mentions = [...new Map(mentionsIn(message).map((it) => [it.kind + it.word, it])).values()];
  const lookUp = async (all: Mention[], settled: string[]) => {
    if (all.length > MOST_PATHS) reading.doubts.push("the message has too many names to look up");
    for (const mention of all.slice(0, MOST_PATHS)) {
      const found = await finder.find(mention);
      if (!found) continue;
      if ("path" in found) reading.paths.push(found.path);
      else if (!settled.some((it) => found.candidates.includes(it) && isNamed(it, mention.word))) {
        reading.doubts.push(found.doubt);
        reading.candidates.push(...found.candidates);
      }
    }
  };
  const assumed = chosen.length > 0 || active === undefined ? chosen : [active];
  await lookUp(mentions.filter((it) => it.kind !== "hint"), []);
  await readPointers(host, message, chosen, active, reading);
  if (reading.paths.length === 0) {
    const namesWorkspace = workspaceIn(message) !== undefined;
    await lookUp(mentions.filter((it) => it.kind === "hint"), namesWorkspace ? [] : assumed);
    if (namesWorkspace || chosen.length > 0) await readPlainWords(finder, message, chosen, reading);
  }
  return { ...reading, paths: [...new Set(reading.paths)] };
}

/** A word anywhere in the message may name what is meant, as in "now do billing". */
async function readPlainWords(finder: Finder, message: string, chosen: string[], reading: Reading): Promise<void> {
  const isChosen = (path: string) => chosen.some((it) => `${path}/`.startsWith(`${it}/`));
  const words = plainWordsIn(message).filter((word) => !chosen.some((it) => isNamed(it, word)));
  for (const [word, paths] of await finder.withNames(words)) {
    if (paths.some(isChosen)) continue;
    reading.doubts.push(`${word} may mean ${some(paths, 3, " or ")}`);
    reading.candidates.push(...paths);
  }
}

function isNamed(path: string, word: string): boolean {
  return posix.parse(path).name.toLowerCase() === word.toLowerCase();
}

/** "This file" and "this folder" mean a chosen one. Otherwise, as "the open file", they start from the active file. */
async function readPointers(
  host: Host,
  message: string,
  chosen: string[],
  active: string | undefined,
  { paths, doubts }: Reading,
): Promise<void> {
  for (const [kind, pattern] of [["file", THIS_FILE], ["folder", THIS_FOLDER]] as const) {
    const words = pattern.exec(message)?.[0].toLowerCase();
    if (words === undefined) continue;
    const kinds = words.startsWith("this") ? await Promise.all(chosen.map((it) => kindOf(host, it))) : [];
    const pointedAt = chosen.filter((_, at) => kinds[at] === kind);
    const path = active !== undefined && kind === "folder" ? await folderOf(host, active) : active;
    if (pointedAt.length > 0) paths.push(...pointedAt);
    else if (path === undefined) doubts.push(`the message says "${words}", but no file of the workspace is active`);
    else if (path === ".") doubts.push(`the folder of ${active} is the whole workspace`);
    else paths.push(path);
  }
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
