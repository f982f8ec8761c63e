/** A window of the stand-in editor, on a small project and the real binary. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import type { ExtensionContext } from "vscode";

import { activate, deactivate } from "../src/extension";
import { WorkspaceHost } from "../src/server/workspace-host";
import { editor, Uri } from "./fake-vscode";

export const BINARY = process.env.KNOCKON_BIN ?? assert.fail("set KNOCKON_BIN to the knockon binary");

/** Nothing runs until `activate` (the whole extension) or `host` (the server alone). */
export function openWindow(t: TestContext) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "knockon-editor-")));
  const root = join(scratch, "my project");
  const write = (path: string, text: string, mode?: number) => {
    const file = join(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  };
  write("app.py", "import cart\n");
  write("cart.py", "total = 1\n");
  execFileSync("git", ["init", "--quiet", root]);

  const environment = process.env;
  process.env = { PATH: environment.PATH, HOME: join(scratch, "home") };
  const context = editor.open([Uri.file(root)], scratch) as unknown as ExtensionContext;
  Object.assign(editor.settings.user, { "knockon.path": BINARY, "knockon.port": 0 });
  let close = async () => {};
  t.after(async () => {
    await close();
    context.subscriptions.forEach((each) => each.dispose());
    process.env = environment;
    rmSync(scratch, { recursive: true, force: true });
  });
  return {
    root,
    scratch,
    context,
    write,
    activate() {
      close = deactivate;
      activate(context);
    },
    host() {
      const host = new WorkspaceHost(context);
      close = () => host.close();
      host.open();
      return host;
    },
  };
}

export async function until<T>(look: () => T): Promise<NonNullable<T>> {
  for (let round = 0; round < 3000; round += 1) {
    const found = look();
    if (found) return found;
    await sleep(20);
  }
  assert.fail(`never came true: ${look}\n${editor.log.join("\n")}\n${JSON.stringify(editor.messages)}`);
}

export const message = (pattern: RegExp) => until(() => editor.messages.find(({ text }) => pattern.test(text)));

/** The process ids of the servers started so far. */
export const servers = () => editor.log.flatMap((line) => /as process (\d+)$/.exec(line)?.slice(1).map(Number) ?? []);
