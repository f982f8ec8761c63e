/** The tests in the Test Explorer: by folder, file, class or group, and parameters. */

import { posix } from "node:path";

import * as vscode from "vscode";

import type { Host, Output } from "../host";
import { lineOf, partsOf } from "./names";

export type TestFile = Output<"list_tests">["files"][number];

export class TestTree {
  /** A folder's id ends in a slash, and any other is one that `knockon run --test` takes. */
  readonly items = new Map<string, vscode.TestItem>();

  constructor(
    private readonly controller: vscode.TestController,
    private readonly host: Host,
  ) {}

  /** Keeps the items that stay, and with them their results and what is unfolded. */
  update(files: TestFile[]): void {
    const wanted = new Set<string>();
    const put = (parent: vscode.TestItem | undefined, id: string, label: string, path: string) => {
      wanted.add(id);
      const known = this.items.get(id);
      if (known) return known;
      const item = this.controller.createTestItem(id, withoutIcons(label), this.host.uri(path));
      (parent?.children ?? this.controller.items).add(item);
      this.items.set(id, item);
      return item;
    };
    const size = this.items.size;
    for (const { path, tests } of files) {
      const folder = posix.dirname(path);
      const above = folder === "." ? undefined : put(undefined, `${folder}/`, folder, folder);
      const file = put(above, path, posix.basename(path), path);
      for (const test of tests) partsOf(path, test.id).reduce<vscode.TestItem>((parent, it) => put(parent, it.id, it.label, path), file);
    }
    const hasGrown = this.items.size > size;
    for (const [id, item] of this.items) {
      if (wanted.has(id)) continue;
      (item.parent?.children ?? this.controller.items).delete(id);
      this.items.delete(id);
    }
    if (hasGrown) vscode.workspace.textDocuments.forEach((document) => this.locate(document));
  }

  /** Gives the tests of an open file their lines, where the editor shows a button for each. */
  locate(document: vscode.TextDocument): void {
    const file = this.items.get(this.host.pathOf(document.uri) ?? "");
    if (!file) return;
    const lines = document.getText().split(/\r?\n/);
    const below = (parent: vscode.TestItem, start: number) =>
      parent.children.forEach((item) => {
        const line = lineOf(lines, item.label, start);
        if (line !== item.range?.start.line) item.range = line === undefined ? undefined : new vscode.Range(line, 0, line, 0);
        below(item, line ?? start);
      });
    below(file, 0);
  }
}

/** The fewest ids that stand for `items` without `excluded`. */
export function idsOf(items: Iterable<vscode.TestItem>, excluded: readonly vscode.TestItem[]): string[] {
  const holdsExcluded = new Set<vscode.TestItem>();
  for (const item of excluded) for (let above = item.parent; above; above = above.parent) holdsExcluded.add(above);
  const of = (item: vscode.TestItem): string[] => {
    if (excluded.includes(item)) return [];
    const isFolder = !item.parent && item.id.endsWith("/");
    return isFolder || holdsExcluded.has(item) ? childrenOf(item.children).flatMap(of) : [item.id];
  };
  return [...items].flatMap(of);
}

export function childrenOf(collection: vscode.TestItemCollection): vscode.TestItem[] {
  return [...collection].map(([, item]) => item);
}

/** In a label, `$(name)` would be an icon. */
function withoutIcons(label: string): string {
  return label.replaceAll("$(", "\\$(");
}
