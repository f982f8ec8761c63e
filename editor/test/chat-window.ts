/** The stand-in editor with a model (tests/gemini.py), the chat's page and the tree's rows. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { stat } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";

import * as artifacts from "../src/artifacts";
import * as chat from "../src/chat";
import { commands, editor, EventEmitter, FileType, Uri, window, workspace } from "./fake-vscode";
import { openWindow, until } from "./window";

export async function openChat(t: TestContext, { withKey = true } = {}) {
  const model = await startModel(t);
  const { root, write, context, host: startHost } = openWindow(t);
  process.env.GOOGLE_GEMINI_BASE_URL = model.url;
  if (withKey) process.env.GEMINI_API_KEY = model.key;

  const treeView = { message: undefined, description: "", dispose() {} };
  const opened = [];
  const uri = (path: string) => Uri.file(join(root, path));
  Object.assign(workspace, {
    textDocuments: [],
    fs: { stat: async (it: Uri) => ({ type: (await stat(it.fsPath)).isDirectory() ? FileType.Directory : FileType.File }) },
  });
  Object.assign(window, {
    visibleTextEditors: [],
    createTreeView: (id, { treeDataProvider }) => (editor.views.set(id, treeDataProvider), treeView),
  });
  commands.registerCommand("vscode.open", (it: Uri, { viewColumn }) => opened.push([relative(root, it.fsPath), viewColumn]));
  showTab(undefined);
  const host = startHost();
  artifacts.register(context, host);
  chat.register(context, host);

  const tree = editor.views.get("artifactsView");
  const rows = async (node?: unknown, depth = 0) => {
    const found = [];
    for (const child of await tree.getChildren(node)) {
      const { label, description } = await tree.getTreeItem(child);
      const line = `${"  ".repeat(depth)}${label}${description ? ` (${description})` : ""}`;
      found.push({ node: child, line }, ...(await rows(child, depth + 1)));
    }
    return found;
  };
  const show = (path: string) => showTab({ uri: uri(path) });
  return { root, write, uri, context, host, model, opened, tree, treeView, rows, show };
}

export function showTab(input?: object) {
  window.tabGroups.activeTabGroup.activeTab = input && { input };
}

/** Shows the chat view, and plays its page. */
export function openPage() {
  const fromPage = new EventEmitter();
  const page = {
    turns: [],
    target: undefined,
    post: (message: object) => fromPage.fire(message),
    async targetFor(text: string) {
      page.target = undefined;
      page.post({ kind: "draft", text });
      return until(() => page.target);
    },
    /** Posts a message that starts a turn, and waits for the end of that turn. */
    async turn(message: object) {
      const before = page.turns.at(-1)?.id;
      page.post(message);
      return until(() => page.turns.slice(-1).find((it) => it.id !== before && it.reply));
    },
    say: (text: string) => page.turn({ kind: "send", text }),
    webview: {
      html: "",
      cspSource: "assets:",
      asWebviewUri: (uri: Uri) => uri,
      onDidReceiveMessage: fromPage.event,
      postMessage: async (message: object) => Object.assign(page, structuredClone(message)),
    },
  };
  editor.views.get("knockon.chat").resolveWebviewView({ visible: true, webview: page.webview, onDidDispose() {} });
  page.post({ kind: "ready", text: "" });
  return page;
}

/** The mock, behind a relay that records what it is sent and can keep it waiting. */
async function startModel(t: TestContext) {
  const mock = spawn("python3", [join(__dirname, "../../tests/gemini.py")], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => mock.kill());
  const lines = createInterface(mock.stdout)[Symbol.asyncIterator]();
  const { GOOGLE_GEMINI_BASE_URL: address, GEMINI_API_KEY: key } = JSON.parse((await lines.next()).value);
  const model = { url: "", key, inputs: [] as string[], holds: false, dropped: 0, delay: Promise.resolve() };
  const relay = createServer(async (request, reply) => {
    const body = await text(request);
    model.inputs.push(JSON.parse(body).input);
    if (model.holds) return void reply.on("close", () => (model.dropped += 1));
    await model.delay;
    const headers = { "x-goog-api-key": request.headers["x-goog-api-key"] as string };
    const answer = await fetch(address + request.url, { method: "POST", headers, body });
    reply.writeHead(answer.status, { "Content-Type": "application/json" }).end(await answer.text());
  }).listen(0, "127.0.0.1");
  t.after(() => relay.close());
  await once(relay, "listening");
  model.url = `http://127.0.0.1:${(relay.address() as AddressInfo).port}`;
  return model;
}
