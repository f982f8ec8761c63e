import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { isNear, mentionsIn } from "../src/chat/mentions";
import { targetOf } from "../src/chat/target";
import { openChat, openPage, showTab } from "./chat-window";
import { chat, commands, editor, EventEmitter, Location, Uri, window, workspace } from "./fake-vscode";
import { message, servers, until } from "./window";

test("the target is what the message names, else the active file, and never a guess", async (t) => {
  const { host, write, show, root } = await openChat(t);
  for (const path of ["src/a/util.py", "src/b/util.py", "src/b/only.py", "tests/test_cart.py", "my docs/é.py"]) write(path, "x = 1\n");
  write("../outside.py", "x = 1\n");
  const check = async (cases: [string, string[]][]) => {
    for (const [words, paths] of cases) assert.deepEqual((await targetOf(host, words, [])).paths, paths, words);
  };
  await check([
    ["Write an overview", []],
    ["An overview of this project", ["."]],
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
    ["Describe the tests folder", ["tests"]],
    ["Describe the folder b", ["src/b"]],
    ["Explain tests/test_cart.py::test_total", ["tests/test_cart.py"]],
    ["Write a guide to the util module for those new to this project", ["src/a/util.py"]],
    ["Explain `total` and the I/O in detail", ["src/a/util.py"]],
    ["Summarize src/typo.py", []],
    ["Summarize ../outside.py", []],
    [`Summarize ${join(root, "../outside.py")}`, []],
  ]);
});

test("a target in doubt is none, and the likeliest is offered first", async (t) => {
  const { host, write, show, uri } = await openChat(t);
  for (const path of ["src/auth/login.py", "src/billing/tax.py"]) write(path, "x = 1\n");
  const check = async (cases: [words: string, first: string, chosen?: string[]][]) => {
    for (const [words, first, chosen = []] of cases) {
      const { paths, choices } = await targetOf(host, words, chosen);
      assert.deepEqual([paths, choices?.[0].join(" "), choices?.at(-1)], [[], first, ["."]], words);
    }
  };
  const mistyped = ["src/atuh", "src/atuh/", "scr/auth", "`atuh`", "#atuh", "the atuh folder", "the folder Auth", "atuh", "auth"];
  await check(mistyped.map((it) => [`Summarize ${it}`, "src/auth"]));
  show("cart.py");
  await check([
    ...mistyped.map((it) => [`Write a test plan for ${it}, please`, "src/auth"]),
    ["Summarize lib/payments", "cart.py"],
    ["Summarize the payments folder", "cart.py"],
    ["Summarize payments.py", "cart.py"],
    ["Summarize logn.py", "src/auth/login.py"],
    ["Compare app.py with src/biling", "app.py src/billing"],
    ["Summarize this folder", "cart.py"],
    ["Describe the whole project, beginning at app.py", "app.py"],
    ["Summarize app.py", "app.py", ["."]],
    ["Summarize this file", "cart.py", ["."]],
    ["Summarize the open file", "cart.py", ["app.py"]],
    ["Summarize src/auth/login.py", "src/auth/login.py", ["src/auth"]],
    ["Summarize billing", "src/billing", ["src/auth"]],
    ["Summarize the whole project", "src/auth", ["src/auth"]],
    ["Now do billing", "src/billing", ["src/auth"]],
    ["Write tests covering Billing", "src/billing", ["."]],
    ["Summarize this repo's billing", "src/billing"],
    ["Summarize this project's biling code", "cart.py"],
    ["Summarize the bills module of this project", "cart.py"],
    ["Summarize bills for this project", "cart.py"],
    ["Write a test plan that fits this project", "cart.py"],
    ["Don't send the whole project, only the sign-in code", "cart.py"],
  ]);
  for (const words of ["Summarize this project", "Write a guide for this repo", "Describe the design of the whole project"]) {
    assert.deepEqual((await targetOf(host, words, [])).paths, ["."], words);
  }
  assert.deepEqual((await targetOf(host, "List the tests that login lacks", ["src/auth"])).paths, ["src/auth"]);
  for (const [words, chosen] of [["this folder", "src/auth"], ["auth", "src/auth"], ["this file", "app.py"], ["tax.py", "src/billing/tax.py"]]) {
    assert.deepEqual((await targetOf(host, `Summarize ${words}`, [chosen])).paths, [chosen], words);
  }

  await host.ask("save_artifact", { path: ".", type: "overview", content: "All of it\n" });
  window.visibleTextEditors = [{ document: { uri: uri("app.py") } }];
  const preview = { viewType: "mainThreadWebview-markdown.preview" };
  for (const input of [preview, { uri: uri("../other/a.py") }, { uri: Uri.parse("untitled:1") }, { uri: uri(".artifacts/_workspace/overview.md") }]) {
    showTab(input);
    await check([["Summarize", "app.py"], ["Summarize this file", "app.py"]]);
  }
  showTab({ original: Uri.parse("git:/cart.py"), modified: uri("cart.py") });
  assert.deepEqual((await targetOf(host, "Summarize", [])).paths, ["cart.py"]);
});

test("any one slip in a name is near it", () => {
  for (const name of ["auth", "billing", "test_cart.py"]) {
    for (let at = 0; at < name.length; at += 1) {
      const [head, rest] = [name.slice(0, at), name.slice(at + 1)];
      const slips = [rest, `#${rest}`, `#${name[at]}${rest}`, rest.slice(0, 1) + name[at] + rest.slice(1)];
      for (const slip of slips) assert.ok(isNear(head + slip, name), head + slip);
    }
    assert.ok(!isNear(`###${name.slice(3)}`, name));
  }
});

test("the view sends nothing until its question is answered, and then only the answer", async (t) => {
  const { write, uri, model } = await openChat(t);
  write("src/auth/login.py", "is_signed_in = 1\n");
  const page = openPage();
  const asked = await page.say("Summarize src/atuh");
  assert.deepEqual(asked.question, { paths: [], why: "src/atuh is not in the workspace", choices: [["src/auth"], ["."]] });
  await commands.executeCommand("artifacts.generateForFile", uri("app.py"));
  const second = await page.say("Summarize cart.py");
  assert.equal(second.question.why, "the message names cart.py, but you chose app.py");
  assert.deepEqual(model.inputs, []);

  const click = { kind: "answer", id: asked.id, choice: 0 };
  assert.deepEqual((await page.turn(click)).reply.filesUsed, ["src/auth/login.py"]);
  page.post(click);
  window.showQuickPick = async (items) => items.find((it) => it.label === "app.py");
  assert.deepEqual((await page.turn({ kind: "answer", id: second.id })).reply.filesUsed, ["app.py"]);
  assert.deepEqual([model.inputs.length, page.turns.length], [2, 2]);
});

test("the reply says where the text that it replaced is kept", async (t) => {
  const { write, root } = await openChat(t);
  const page = openPage();
  const [path] = (await page.say("Summarize cart.py")).reply.artifacts;
  write(path, "My own words\n");
  const [note] = (await page.say("Summarize cart.py")).reply.notes;
  assert.equal(readFileSync(join(root, /is kept as (.+)$/.exec(note)[1]), "utf8"), "My own words\n");
});

test("a changed setting waits for the generation under way, and holds for the next", async (t) => {
  const { host, model } = await openChat(t);
  const generate = (path: string) => host.ask("generate_artifact", { prompt: "Summarize", paths: [path] });
  let release;
  model.delay = new Promise((resolve) => (release = resolve));
  const first = generate("cart.py");
  await until(() => model.inputs.length);
  editor.set("user", "knockon.port", 0);
  const next = generate("app.py").then(() => servers().length);
  await host.ask("list_artifacts", {});
  release();
  assert.equal((await first).artifacts.length, 1);
  assert.equal(await next, 2);
});

test("a path is found whatever punctuation surrounds it", () => {
  let seed = 7;
  const any = (items: string[]) => items[(seed = (seed * 48271) % 2147483647) % items.length];
  for (let round = 0; round < 2000; round += 1) {
    const path = any(["", "src/", "a.b/[id]/", ".github/"]) + any(["cart", "é", "x-1", "__init__"]) + any([".py", ".test.ts"]);
    const [left, right] = any(["|", "(|)", "`|`", '"|"', "'|'", "<|>", "<b>|</b>", "#|", "(`|`)", "#file:|"]).split("|");
    const place = any(["", ":3", ":3:14", "#L3-L9"]);
    const words = `Explain${any([" ", "\n", "\r\n", "\t"])}${left}${path}${place}${right}${any(["", ".", ",", "?!"])} well`;
    assert.deepEqual(mentionsIn(words).map((it) => it.word), [path], words);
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
  const second = await page.say("An overview");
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
  assert.match((await page.say("Summarize src/typo.py")).question.why, /src\/typo.py is not in the workspace/);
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
  const attachment = [{ id: "vscode.file", value: uri("app.py") }];
  window.showQuickPick = async () => undefined;
  assert.match((await ask("Summarize src/atuh", [])).markdown[0], /^Nothing was sent/);
  assert.match((await ask("Summarize cart.py", attachment)).markdown[0], /but you chose/);
  assert.equal(model.inputs.length, 1);
  window.showQuickPick = async (items) => items[0];
  assert.deepEqual((await ask("Summarize cart.py", attachment)).reference, [uri("cart.py")]);

  model.holds = true;
  const held = ask("Summarize app.py", []);
  await until(() => model.inputs.length === 3);
  stop.fire();
  assert.deepEqual((await held).anchor, []);
  await until(() => model.dropped);
});
