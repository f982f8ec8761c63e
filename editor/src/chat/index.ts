// The chat view, the `@artifacts` participant, and the commands that lead to the chat.

import * as vscode from "vscode";
import { problemOf, showProblem } from "../artifacts/problem";
import type { Host } from "../host";
import { activePath } from "./active";
import { Conversation } from "./conversation";
import { participant } from "./participant";
import { browse } from "./picker";
import { pathsOf } from "./target";
import { ChatView } from "./view";

export function register(context: vscode.ExtensionContext, host: Host): void {
  const conversation = new Conversation(host);
  const view = new ChatView(host, conversation, vscode.Uri.joinPath(context.extensionUri, "dist"));

  // The explorer passes the row that was clicked and the selection; the palette passes nothing.
  const generateFor = (kind: "file" | "folder") => async (uri?: unknown, selection?: unknown) => {
    try {
      const given: unknown[] = Array.isArray(selection) && selection.length ? selection : [uri];
      const uris = given.filter((it) => it instanceof vscode.Uri);
      const paths = uris.length > 0 ? pathsOf(host, uris) : await fromPalette(host, kind);
      if (!paths) return;
      conversation.choose(paths);
      await view.reveal();
    } catch (error) {
      void showProblem(problemOf(error));
    }
  };

  context.subscriptions.push(
    conversation,
    conversation.onDidChange(() => view.update()),
    host.onDidChange(() => view.showTarget()),
    vscode.window.tabGroups.onDidChangeTabs(() => view.showTarget()),
    vscode.window.tabGroups.onDidChangeTabGroups(() => view.showTarget()),
    vscode.window.registerWebviewViewProvider("knockon.chat", view),
    vscode.commands.registerCommand("artifacts.generateFromChat", () => view.reveal()),
    vscode.commands.registerCommand("artifacts.generateForFile", generateFor("file")),
    vscode.commands.registerCommand("artifacts.generateForFolder", generateFor("folder")),
  );

  // Last, so that an editor which refuses it still has the view.
  if (typeof vscode.chat?.createChatParticipant === "function") {
    const created = vscode.chat.createChatParticipant("knockon.artifacts", participant(host));
    created.iconPath = new vscode.ThemeIcon("book");
    context.subscriptions.push(created);
  }
}

async function fromPalette(host: Host, kind: "file" | "folder"): Promise<string[] | undefined> {
  const active = kind === "file" ? await activePath(host) : undefined;
  return active === undefined ? browse(host, kind) : [active];
}
