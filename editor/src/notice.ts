/** Others' text in notifications and Markdown, and commands that report their faults. */

import { commands, type ExtensionContext, window } from "vscode";

import { asApiError } from "./api";

const SETTING_FOR: Record<string, string> = {
  NO_BINARY: "knockon.path",
  SERVER_FAILED: "knockon.path",
  PORT_IN_USE: "knockon.port",
  PORT_UNUSABLE: "knockon.port",
};

/** Text for a notification, where `[label](command:…)` would be a link that runs a command. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Markdown that reads as these words. The editor's `appendText` lets an address become a link. */
export function literal(words: string): string {
  // An indented line would be code, in which the backslashes show.
  return words.replace(/^[ \t]+/gm, "").replace(/[!-/:-@[-`{-~]/g, "\\$&");
}

/** Shows a fault, with buttons for its way out. */
export async function explain(fault: unknown): Promise<void> {
  const { code, message, help } = asApiError(fault);
  const ways = new Map<string, [command: string, ...values: string[]]>();
  const setting = SETTING_FOR[code];
  if (setting) ways.set("Open Settings", ["workbench.action.openSettings", setting]);
  if (setting || code === "SERVER_CRASHED") ways.set("Restart Server", ["knockon.restartServer"]);
  if (code === "UNTRUSTED") ways.set("Manage Trust", ["workbench.trust.manage"]);
  else if (code === "NO_FOLDER") ways.set("Open Folder", ["vscode.openFolder"]);
  else ways.set("Show Log", ["knockon.showLog"]);

  const text = plain(help ? `knockon: ${message}. To go on, ${help}.` : `knockon: ${message}.`);
  const way = ways.get((await window.showErrorMessage(text, ...ways.keys())) ?? "");
  if (way) await commands.executeCommand(...way);
}

export function addCommand(context: ExtensionContext, id: string, run: (...values: unknown[]) => unknown): void {
  const guarded = async (...values: unknown[]): Promise<void> => {
    try {
      await run(...values);
    } catch (fault) {
      void explain(fault);
    }
  };
  context.subscriptions.push(commands.registerCommand(id, guarded));
}
