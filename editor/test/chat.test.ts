import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { pathsIn, targetOf } from "../src/chat/target";
import { openChat, openPage } from "./chat-window";
import { chat, commands, editor, EventEmitter, Location, Uri, window, workspace } from "./fake-vscode";
import { message, until } from "./window";

test("the target is what the message names, else the active file, and never a guess", async (t) => {
  const { host, write, show, root } = await openChat(t);
  for (const path of ["src/a/util.py", "src/b/util.py", "src/b/only.py", "tests/test_cart.py", "my docs/é.py"]) write(path, "x = 1\n");
  write("../outside.py", "x = 1\n");
  const check = async (cases: [string, string[]][]) => {
    for (const [words, paths] of cases) assert.deepEqual((await targetOf(host, words, [])).paths, paths, words);
  };
  await check([
    ["Write an overview", ["."]],
    ["Summarize this file", []],
    ["Summarize this folder", []],
    ["Summarize util.py", []],
  ]);
  show("src/a/util.py");
  await check([
    ["List the missing tests, and/or use Node.js, e.g. https://example.com/a/b.html", ["src/a/util.py"]],
    ["Summarize util.py", ["src/a/util.py"]],
    ["Explain (only.py:12), then ./cart.py's API.", ["src/b/only.py", "cart.py"]],
    ["Describe `tests`, #src and tests/", ["tests", "src"]],
    ['Read "my docs/é.py"\r\nand src\\b', ["my docs/é.py", "src/b"]],
    [`Read \`${root}/app.py\``, ["app.py"]],
    ["Compare this file with @app.py", ["app.py", "src/a/util.py"]],
    ["An overview of this folder", ["src/a"]],
    ["An overview of the whole project", ["."]],
    ["Summarize src/typo.py", []],
    ["Summarize ../outside.py", []],
    [`Summarize ${join(root, "../outside.py")}`, []],
  ]);
  window.visibleTextEditors = [window.activeTextEditor];
  window.activeTextEditor = { document: { uri: Uri.parse("output:log") } };
  await check([["Summarize", ["src/a/util.py"]]]);
  window.visibleTextEditors = [];
});

test("a path is found whatever punctuation surrounds it", () => {
  let seed = 7;
  const any = (items: string[]) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  for (let round = 0; round < 2000; round += 1) {
    const path = any(["", "src/", "a.b/[id]/", ".github/"]) + any(["cart", "é", "x-1", "__init__"]) + any([".py", ".test.ts"]);
    const [left, right] = any(["|", "(|)", "`|`", '"|"', "'|'", "<|>", "#|", "(`|`)", "#file:|"]).split("|");
    const place = any(["", ":3", ":3:14", "#L3-L9"]);
    const words = `Explain${any([" ", "\n", "\r\n", "\t"])}${left}${path}${place}${right}${any(["", ".", ",", "?!"])} well`;
    assert.deepEqual(pathsIn(words), [path], words);
  }
});

test("a message makes artifacts, whose links open beside the source", async (t) => {
  const { show, write, uri, model, opened } = await openChat(t);
  const page = openPage();
  const nonce = /script-src 'nonce-(\w+)'/.exec(page.webview.html)?.[1];
  assert.match(page.webview.html, new RegExp(`default-src 'none'.*<script nonce="${nonce}"`, "s"));

  show("cart.py");
  const { reply } = await page.say("Write a summary and a test plan for the current file");
  assert.deepEqual(reply.artifacts, [".artifacts/cart.py/summary.md", ".artifacts/cart.py/test-plan.md"]);
  assert.deepEqual([reply.filesUsed, reply.problems], [["cart.py"], []]);
  assert.match(reply.summary, /Written by the mock/);
  page.post({ kind: "open", path: "app.py" });
  page.post({ kind: "open", path: reply.artifacts[0] });
  await until(() => opened.length >= 2);
  assert.deepEqual(opened, [["cart.py", 1], [reply.artifacts[0], 2]]);
  show(reply.artifacts[0]);
  assert.deepEqual((await page.targetFor("Shorter, please")).paths, ["cart.py"]);

  write("auth/login.py", "x = 1\n");
  write("auth/.env", "PASSWORD=not-for-the-model\n");
  await commands.executeCommand("artifacts.generateForFolder", uri("auth"), [uri("auth"), uri("app.py")]);
  const second = await page.say("An overview, unlike cart.py");
  assert.deepEqual(second.reply.artifacts.sort(), [".artifacts/app.py/overview.md", ".artifacts/auth/overview.md"]);
  assert.deepEqual(second.reply.filesLeftOut.map((it) => it.path), ["auth/.env"]);
  assert.deepEqual((await page.targetFor("")).paths, ["cart.py"], "a choice is for one message");
  await commands.executeCommand("artifacts.generateForFile", uri("../elsewhere.py"));
  await message(/elsewhere.py is not in/);

  window.showQuickPick = async (items) => items.find((it) => it.label === "Workspace");
  page.post({ kind: "changeTarget" });
  await until(() => page.target.paths[0] === ".");
  assert.deepEqual((await page.say("An overview")).reply.artifacts, [".artifacts/_workspace/overview.md"]);

  const sent = model.inputs.length;
  assert.match((await page.say("Summarize src/typo.py")).reply.problems[0].message, /src\/typo.py is not in the workspace/);
  assert.equal(model.inputs.length, sent);
  assert.equal(openPage().turns.length, 4, "a page that was hidden gets the conversation back");
});

test("a missing key, an unsaved file and a cancelled request each have a way on", async (t) => {
  const { show, write, uri, root, model, context } = await openChat(t, { withKey: false });
  const page = openPage();
  show("cart.py");
  const { id, reply } = await page.say("Summarize");
  commands.registerCommand("knockon.setApiKey", () => context.secrets.store("GOOGLE_API_KEY", model.key));
  page.post({ kind: "remedy", remedy: reply.problems[0].remedy });

  show("app.py");
  const unsaved = (path: string) => ({ uri: uri(path), isDirty: true, save: async () => write(path, "typed_just_now = 1\n") });
  workspace.textDocuments = [unsaved("cart.py"), unsaved("cart.pyi")];
  const retry = () => page.turn({ kind: "retry", id });
  assert.equal((await retry()).reply.summary, "Cancelled. Nothing was sent.");
  assert.deepEqual(model.inputs, []);

  editor.answer = () => "Use the saved text";
  model.holds = true;
  const held = retry();
  await until(() => model.inputs.length);
  page.post({ kind: "cancel" });
  assert.equal((await held).reply.cancelled, true);
  await until(() => model.dropped);
  assert.match(model.inputs[0], /total = 1/);
  assert.ok(!existsSync(join(root, ".artifacts/cart.py")));

  editor.answer = () => "Save and continue";
  model.holds = false;
  assert.deepEqual((await retry()).reply.artifacts, [".artifacts/cart.py/summary.md"]);
  assert.match(model.inputs[1], /typed_just_now/);
  assert.ok(!existsSync(join(root, "cart.pyi")));
});

test("@artifacts takes what the user attached, links what it wrote, and can be stopped", async (t) => {
  let handle;
  chat.createChatParticipant = (_, handler) => ((handle = handler), { dispose() {} });
  t.after(() => delete chat.createChatParticipant);
  const { uri, model } = await openChat(t);
  const stop = new EventEmitter<void>();
  const ask = async (prompt: string, references: object[]) => {
    const parts = { markdown: [], anchor: [], reference: [], progress: [], button: [] };
    const stream = Object.fromEntries(Object.entries(parts).map(([kind, list]) => [kind, (it) => list.push(it)]));
    await handle({ prompt, references }, {}, stream, { onCancellationRequested: stop.event });
    return parts;
  };

  const parts = await ask("Summarize", [
    ...["implicit.file", "implicit.selection", "implicit.viewport", "instructions.file.root__x", "prompt.file__x"].map(
      (id) => ({ id: `vscode.${id}`, value: uri("app.py") }),
    ),
    { id: "vscode.file", value: Object.assign(new Location(), { uri: uri("cart.py") }) },
    { id: "words", value: "app.py" },
  ]);
  assert.deepEqual([parts.anchor, parts.reference], [[uri(".artifacts/cart.py/summary.md")], [uri("cart.py")]]);
  assert.match(parts.markdown[0], /^\\# summary/, "the model's words are not Markdown");
  assert.match((await ask("Summarize", [{ id: "vscode.file", value: uri("../x.py") }])).markdown[0], /is not in/);
  assert.match((await ask(" ", [])).markdown[0], /is empty/);
  assert.equal(model.inputs.length, 1);

  model.holds = true;
  const held = ask("Summarize app.py", []);
  await until(() => model.inputs.length === 2);
  stop.fire();
  assert.deepEqual((await held).anchor, []);
  await until(() => model.dropped);
});
