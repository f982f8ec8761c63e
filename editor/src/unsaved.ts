/** The server's line numbers are those of saved files. This carries them over unsaved edits. */

import { readFileSync } from "node:fs";

import { diffArrays } from "diff";
import * as vscode from "vscode";

/** Past so many edited lines the comparison is given up, and lines keep their numbers. */
const MOST_EDITS = 2000;

/** For each saved line, its number in the editor, and whether it is still there in some form. */
export type LineMap = { line: number; isKept: boolean }[];

const maps = new WeakMap<vscode.TextDocument, { version: number; map: LineMap }>();

/** Where a line of the saved file is shown. A deleted one gives the line that follows it. */
export function shownLine(uri: vscode.Uri, saved: number): LineMap[number] {
  const document = vscode.workspace.textDocuments.find((it) => it.isDirty && it.uri.toString() === uri.toString());
  return (document && mapOf(document)[saved - 1]) ?? { line: saved, isKept: true };
}

/** Nothing for a line that is not saved yet. */
export function savedLine(document: vscode.TextDocument, shown: number): number | undefined {
  if (!document.isDirty) return shown;
  return mapOf(document).findIndex((it) => it.isKept && it.line === shown) + 1 || undefined;
}

export function compare(saved: string, shown: string): LineMap {
  const lines = (text: string) => text.replace(/^\uFEFF/, "").split(/\r?\n/);
  const parts = diffArrays(lines(saved), lines(shown), { maxEditLength: MOST_EDITS }) ?? [];
  const map: LineMap = [];
  let next = 1;
  parts.forEach(({ added, removed, count }, at) => {
    // Removed lines come before the added ones that took their place.
    const replacing = removed && parts[at + 1]?.added ? (parts[at + 1]?.count ?? 0) : 0;
    const kept = removed ? replacing : count;
    for (let line = 0; !added && line < count; line += 1) {
      map.push({ line: next + Math.min(line, kept), isKept: line < kept });
    }
    if (!removed) next += count;
  });
  return map;
}

function mapOf(document: vscode.TextDocument): LineMap {
  const known = maps.get(document);
  if (known?.version === document.version) return known.map;
  let map: LineMap = [];
  try {
    map = compare(readFileSync(document.uri.fsPath, "utf8"), document.getText());
  } catch {
    // A file that is gone from the disk has no saved lines.
  }
  maps.set(document, { version: document.version, map });
  return map;
}
