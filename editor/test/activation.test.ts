import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import manifest from "../package.json";
import { chat, commands, editor, env, lm, Uri, workspace } from "./fake-vscode";
import { BINARY, message, openWindow, servers, until } from "./window";

const faults = () => editor.log.filter((line) => line.includes("is not available"));

test("without the chat and MCP APIs, every command and view is there", async (t) => {
  assert.deepEqual([chat, lm], [{}, {}]);
  openWindow(t).activate();
  await commands.executeCommand("knockon.openDashboard");
  assert.match(editor.opened[0], /^http:\/\/127\.0\.0\.1:\d+\/#token=.{36}$/);
  assert.deepEqual(faults(), []);
  const { commands: declared, views } = manifest.contributes;
  assert.deepEqual(declared.filter(({ command }) => !editor.commands.has(command)), []);
  assert.deepEqual(views.knockon.filter(({ id }) => !editor.views.has(id)), []);
});

test("APIs that throw cost nothing else", async (t) => {
  chat.createChatParticipant = lm.registerMcpServerDefinitionProvider = () => assert.fail("not here");
  t.after(() => delete chat.createChatParticipant && delete lm.registerMcpServerDefinitionProvider);
  openWindow(t).activate();
  await commands.executeCommand("knockon.openDashboard");
  assert.equal(editor.opened.length, 1);
  assert.deepEqual(manifest.contributes.commands.filter(({ command }) => !editor.commands.has(command)), []);
});

for (const [folders, expected] of [
  [undefined, /no folder is open/],
  [[{ uri: new Uri("vscode-vfs", "/shop"), name: "shop" }], /not on disk/],
]) {
  test(`a window is quiet until a command says ${expected}`, async (t) => {
    const { activate } = openWindow(t);
    workspace.workspaceFolders = folders;
    activate();
    assert.deepEqual(editor.messages, []);
    await commands.executeCommand("knockon.openDashboard");
    assert.deepEqual((await message(expected)).buttons, ["Open Folder"]);
    assert.deepEqual([servers(), faults()], [[], []]);
  });
}

test("a dashboard that is forwarded under another name is explained", async (t) => {
  t.mock.method(env, "asExternalUri", async () => Uri.parse("http://localhost:1/proxy/"));
  openWindow(t).activate();
  await commands.executeCommand("knockon.openDashboard");
  await message(/under its own number/);
  assert.deepEqual(editor.opened, []);
});

test("the manifest has the version of the binary, and lets no workspace set a program, address or key", () => {
  assert.equal(execFileSync(BINARY, ["--version"], { encoding: "utf8" }).trim(), `knockon ${manifest.version}`);
  const { properties } = manifest.contributes.configuration[0];
  for (const name of ["path", "provider", "modelEndpoint"]) assert.equal(properties[`knockon.${name}`].scope, "machine");
  assert.doesNotMatch(JSON.stringify(manifest.contributes.configuration), /\.apiKey"/);
});

test("the shadow root is written on a change for the workspace, and otherwise only when agreed", async (t) => {
  const { activate, write, root } = openWindow(t);
  const original = '# ours\n[artifacts]\nroot = "docs/made"\n';
  const file = write("knockon.toml", original);
  const text = () => readFileSync(file, "utf8");
  editor.set("user", "artifacts.shadowRoot", "mine");
  activate();
  await message(/is mine.*Write it there/);
  editor.set("user", "artifacts.shadowRoot", "yours");
  await message(/is yours.*Write it there/);
  editor.set("workspace", "artifacts.shadowRoot", "../out");
  await message(/shadowRoot was not set to \.\.\/out/);
  assert.deepEqual([text(), existsSync(join(root, "../out"))], [original, false]);

  editor.set("workspace", "artifacts.shadowRoot", "notes");
  await message(/now puts artifacts in notes/);
  assert.equal(text(), original.replace("docs/made", "notes"));
  editor.answer = (_, buttons) => buttons.find((button) => button === "Write knockon.toml");
  editor.set("workspace", "artifacts.shadowRoot", undefined);
  await until(() => text().includes('"yours"'));
});
