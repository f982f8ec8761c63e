import * as vscode from "vscode";

import type { Host } from "../host";
import { literal } from "../notice";
import type { Reading } from "./overview";
import { summarize } from "./summary";

const ICONS = { good: "$(pass)", bad: "$(error)", doubt: "$(question)" };
const LINKS = {
  "knockon.runAffected": "Run affected tests",
  "knockon.openDashboard": "Open dashboard",
  "knockon.showLog": "Show log",
};

/** The summary in the status bar. */
export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("change", vscode.StatusBarAlignment.Left);

  constructor(private readonly host: Host) {
    this.item.name = "knockon";
  }

  show(reading: Reading, isOutdated: boolean): void {
    const unsaved = vscode.workspace.textDocuments.filter((it) => it.isDirty && this.host.pathOf(it.uri) !== undefined);
    const { tone, text, details } = summarize(reading, unsaved.length, isOutdated);
    const tooltip = new vscode.MarkdownString();
    for (const detail of details) tooltip.appendMarkdown(`${literal(detail)}\n\n`);
    const links = Object.entries(LINKS).map(([command, title]) => `[${title}](command:${command})`);
    tooltip.appendMarkdown(links.join(" · "));
    tooltip.isTrusted = { enabledCommands: Object.keys(LINKS) };

    this.item.text = `${ICONS[tone]} knockon: ${text}`;
    this.item.accessibilityInformation = { label: `knockon: ${text}`, role: "button" };
    this.item.tooltip = tooltip;
    this.item.backgroundColor = tone === "bad" ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    this.item.command = reading.overview ? "knockon.openDashboard" : "knockon.showLog";
    if (this.host.state.kind === "off") this.item.hide();
    else this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
