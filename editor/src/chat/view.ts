// The chat view, which needs nothing of the editor but a webview.

import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { openBeside, sourceOf } from "../artifacts/open";
import { problemOf, showProblem } from "../artifacts/problem";
import { REMEDIES } from "../artifacts/reply";
import type { Host } from "../host";
import type { Conversation } from "./conversation";
import type { FromPage, ToPage } from "./messages";
import { askTarget, pickTarget } from "./picker";
import { targetOf } from "./target";

export class ChatView implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private draft = "";
  private lookUps = 0;

  constructor(
    private readonly host: Host,
    private readonly conversation: Conversation,
    private readonly assets: vscode.Uri,
  ) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    view.webview.onDidReceiveMessage((message: FromPage) =>
      this.receive(message).catch((error: unknown) => void showProblem(problemOf(error))),
    );
    view.webview.options = { enableScripts: true, localResourceRoots: [this.assets] };
    view.webview.html = page(view.webview, this.assets);
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand("knockon.chat.focus");
    this.post({ kind: "focus" });
  }

  async update(): Promise<void> {
    this.post({ kind: "turns", turns: this.conversation.turns });
    await this.showTarget();
  }

  async showTarget(): Promise<void> {
    if (!this.view?.visible) return;
    const lookUp = ++this.lookUps;
    const target = await targetOf(this.host, this.draft, this.conversation.chosen).catch(
      (error: unknown) => ({ paths: [], why: problemOf(error).message }),
    );
    if (lookUp === this.lookUps) this.post({ kind: "target", target });
  }

  private async receive(message: FromPage): Promise<void> {
    switch (message.kind) {
      case "ready":
        this.draft = message.text;
        return this.update();
      case "draft":
        this.draft = message.text;
        return this.showTarget();
      case "send":
        this.draft = "";
        return this.conversation.send(message.text);
      case "retry":
        return this.conversation.retry(message.id);
      case "answer":
        return this.answer(message.id, message.choice);
      case "cancel":
        return this.conversation.cancel();
      case "clear":
        return this.conversation.clear();
      case "changeTarget": {
        const paths = await pickTarget(this.host);
        if (paths) this.conversation.choose(paths);
        return this.reveal();
      }
      case "open":
        return this.open(message.path);
      case "remedy": {
        const remedy = REMEDIES[message.remedy];
        await vscode.commands.executeCommand(remedy.command, ...remedy.arguments);
      }
    }
  }

  private async answer(id: number, choice?: number): Promise<void> {
    const question = this.conversation.turns.find((it) => it.id === id)?.question;
    if (!question) return;
    const paths = choice === undefined ? await askTarget(this.host, question) : question.choices?.[choice];
    if (paths) await this.conversation.settle(id, paths);
  }

  /** The page may open only what a reply links to. */
  private async open(path: string): Promise<void> {
    const isLinked = this.conversation.turns.some(
      ({ reply }) => reply?.artifacts.includes(path) || reply?.filesUsed.includes(path),
    );
    if (isLinked) await openBeside(this.host, path, await sourceOf(this.host, path));
  }

  private post(message: ToPage): void {
    void this.view?.webview.postMessage(message);
  }
}

function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomBytes(16).toString("hex");
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Chat</title>
<link rel="stylesheet" href="${asset("chat.css").toString()}">
</head>
<body>
<main id="conversation">
  <p id="welcome" class="quiet">Ask for documents about a file, a folder or the workspace, such as
  “Write a summary and a test plan”. The target's source is sent to your model.</p>
  <div id="log" role="log" aria-label="Conversation"></div>
</main>
<footer>
  <div class="row">
    <span id="target" aria-live="polite"></span>
    <button id="change" class="link" aria-label="Change target">Change</button>
  </div>
  <textarea id="message" aria-label="Message" aria-describedby="target" rows="2"
    placeholder="What should be written?"></textarea>
  <div class="row">
    <button id="send" title="Enter. Shift+Enter starts a new line">Send</button>
    <button id="cancel" class="secondary" title="Escape" hidden>Cancel</button>
    <button id="clear" class="link" hidden>Clear</button>
  </div>
</footer>
<script nonce="${nonce}" src="${asset("chat.js").toString()}"></script>
</body>
</html>`;
}
