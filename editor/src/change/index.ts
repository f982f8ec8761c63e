/** The change where people work: in the gutter, in Problems and in the status bar. */

import * as vscode from "vscode";

import { ApiError, type Host } from "../host";
import { addCommand } from "../notice";
import { coalesce } from "./coalesce";
import { Gutter } from "./gutter";
import type { Reading } from "./overview";
import { Problems } from "./problems";
import { runAffected } from "./run";
import { Status } from "./status";

export function register(context: vscode.ExtensionContext, host: Host): void {
  const [gutter, problems, status] = [new Gutter(host), new Problems(host), new Status(host)];
  let reading: Reading = { fault: "The server is starting." };
  let [changes, changesSeen] = [0, 0];

  const showStatus = () => status.show(reading, changesSeen < changes);
  const show = (next: Reading) => {
    reading = next;
    gutter.show(reading.overview);
    problems.show(reading.overview);
    showStatus();
  };
  const ask = coalesce(async () => {
    const seen = changes;
    try {
      const overview = await host.ask("get_change_overview", {});
      changesSeen = seen;
      if (host.state.kind === "ready") show({ overview });
    } catch (error) {
      if (host.state.kind === "ready") show({ fault: explain(error) });
    }
  });
  const refresh = () => {
    changes += 1;
    showStatus();
    ask();
  };
  // An answer must not outlast the server that would have corrected it.
  const follow = () => {
    const { state } = host;
    if (state.kind === "ready") refresh();
    else show({ fault: state.kind === "starting" ? "The server is starting." : explain(state.error) });
  };

  context.subscriptions.push(
    gutter,
    problems,
    status,
    host.onDidChange(refresh),
    host.onDidChangeState(follow),
    vscode.window.onDidChangeVisibleTextEditors(() => gutter.show(reading.overview)),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("knockon.gutter")) gutter.show(reading.overview);
    }),
    // An event with no change of content says that the file became unsaved, or saved or reverted.
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0 || host.pathOf(document.uri) === undefined) return;
      if (document.isDirty) showStatus();
      else refresh();
    }),
    vscode.workspace.onDidCloseTextDocument(showStatus),
  );
  addCommand(context, "knockon.runAffected", () => runAffected(host));
  follow();
}

function explain(error: unknown): string {
  if (error instanceof ApiError && error.help) return `${error.message}; ${error.help}`;
  return error instanceof Error ? error.message : String(error);
}
