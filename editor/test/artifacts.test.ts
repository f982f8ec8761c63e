import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { openChat } from "./chat-window";
import { commands, editor } from "./fake-vscode";
import { message, until } from "./window";

test("the tree mirrors the sources, and its commands mend what it marks", async (t) => {
  const { host, root, write, tree, treeView, rows, opened, model } = await openChat(t);
  const lines = async () => (await rows()).map((it) => it.line);
  const has = (path: string) => existsSync(join(root, ".artifacts", path));
  const run = async (command: string, path: string) =>
    commands.executeCommand(command, (await rows()).find(({ node }) => node.artifact?.artifactPath === `.artifacts/${path}`).node);
  assert.deepEqual([await lines(), treeView.message], [[], undefined]);

  for (const name of ["login", "old", "older"]) write(`src/auth/${name}.py`, "x = 1\n");
  await host.ask("generate_artifact", { prompt: "Summarize", paths: ["cart.py", "src/auth/login.py", "src/auth/old.py", "src/auth/older.py"] });
  let redraws = 0;
  tree.onDidChangeTreeData(() => (redraws += 1));
  write("cart.py", "total = 2\n");
  rmSync(join(root, "src/auth/old.py"));
  write(".artifacts/src/auth/login.py/summary.md", "My own words\n");
  await until(() => redraws);
  await host.ask("generate_artifact", { prompt: "An overview", paths: [".", "src/auth"] });
  assert.deepEqual(await lines(), [
    "Workspace",
    "  overview.md",
    "src (1 orphaned)",
    "  auth (1 orphaned)",
    "    overview.md",
    "    login.py",
    "      summary.md (edited)",
    "    old.py (1 orphaned)",
    "      summary.md (orphaned)",
    "    older.py",
    "      summary.md",
    "cart.py (1 stale)",
    "  summary.md (stale)",
  ]);

  await run("artifacts.open", "cart.py/summary.md");
  await run("artifacts.open", "src/auth/old.py/summary.md");
  assert.deepEqual(opened, [["cart.py", 1], [".artifacts/cart.py/summary.md", 2], [".artifacts/src/auth/old.py/summary.md", -1]]);

  model.inputs.length = 0;
  await commands.executeCommand("artifacts.refreshStale");
  await rows();
  assert.deepEqual([model.inputs.length, treeView.description], [1, "1 orphaned"]);
  await run("artifacts.regenerate", "src/auth/login.py/summary.md");
  const backup = /kept as (\S+\.md)/.exec((await message(/kept as/)).text)[1];
  assert.equal(readFileSync(join(root, backup), "utf8"), "My own words\n");

  await run("artifacts.delete", "cart.py/summary.md");
  await commands.executeCommand("artifacts.clean");
  assert.ok(has("cart.py/summary.md") && has("src/auth/old.py/summary.md"), "nothing goes without a yes");
  editor.answer = () => (rmSync(join(root, "src/auth/older.py"), { force: true }), "Delete");
  await commands.executeCommand("artifacts.clean");
  await run("artifacts.delete", "cart.py/summary.md");
  assert.deepEqual(["cart.py/summary.md", "src/auth/old.py/summary.md", "src/auth/older.py/summary.md"].map(has), [false, false, true]);

  await host.ask("save_artifact", { path: "app.py", type: "notes", content: "By an agent\n" });
  await run("artifacts.regenerate", "app.py/notes.md");
  await message(/no prompt is recorded/);

  editor.set("workspace", "artifacts.conflictStrategy", "timestamp");
  await run("artifacts.regenerate", "src/auth/login.py/summary.md");
  const { artifacts } = await host.ask("list_artifacts", {});
  assert.equal(artifacts.filter((it) => it.sourcePath === "src/auth/login.py").length, 2);

  write("knockon.toml", "[artifacts\n");
  assert.deepEqual(await lines(), []);
  assert.match(treeView.message, /cannot be listed.*knockon.toml/s, "a fault does not look like an empty tree");
});
