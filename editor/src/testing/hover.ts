/** The tests that run a line, in its hover. */

import * as vscode from "vscode";

import { count } from "../../../web/src/components/figures";
import { signalOf } from "../artifacts/generation";
import type { Host } from "../host";
import { literal } from "../notice";
import { savedLine } from "../unsaved";

export const RUN_TESTS_OF_LINE = "knockon.runTestsOfLine";
const MOST_LISTED = 8;

export function hoverProvider(host: Host): vscode.HoverProvider {
  return {
    async provideHover(document, position, token) {
      const [path, line] = [host.pathOf(document.uri), savedLine(document, position.line + 1)];
      if (path === undefined || line === undefined || host.state.kind !== "ready") return undefined;
      // A file that git ignores has no answer, and that is no fault.
      const answer = await host.ask("get_line_tests", { path, line }, signalOf(token)).catch(() => undefined);
      if (!answer?.total) return undefined;
      const link = `command:${RUN_TESTS_OF_LINE}?${encodeURIComponent(JSON.stringify([path, line]))}`;
      const rows = answer.tests.slice(0, MOST_LISTED).map(({ id, outcome }) => {
        return `- ${literal(id.replace(/\s+/g, " "))}${outcome === "failed" ? " (**failed**)" : ""}`;
      });
      if (answer.total > MOST_LISTED) rows.push(`- and ${answer.total - MOST_LISTED} more`);
      const offer = answer.total === 1 ? "Run it" : "Run them";
      const head = `knockon: ${count(answer.total, "test runs", "tests run")} this line. [${offer}](<${link}>)`;
      const text = new vscode.MarkdownString([head, "", ...rows].join("\n"));
      text.isTrusted = { enabledCommands: [RUN_TESTS_OF_LINE] };
      return new vscode.Hover(text);
    },
  };
}
