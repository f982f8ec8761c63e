/** The change where people work: in the gutter, in Problems and in the status bar. */

import * as vscode from "vscode";

import type { Host } from "../host";
import { addCommand } from "../notice";
import { Gutter } from "./gutter";
import { Problems } from "./problems";
import { runAffected } from "./run";
import { Status } from "./status";
import { watchChange } from "./watch";

const TYPING_PAUSE_MS = 200;

export function register(context: vscode.ExtensionContext, host: Host): void {
  const [gutter, problems, status] = [new Gutter(host), new Problems(host), new Status(host)];
  const watch = watchChange(context, host);
  let typing: NodeJS.Timeout | undefined;

  const showStatus = () => status.show(watch.reading, watch.isOutdated);
  const show = () => {
    gutter.show(watch.reading.overview);
    problems.show(watch.reading.overview);
    showStatus();
  };

  context.subscriptions.push(
    gutter,
    problems,
    status,
    { dispose: () => clearTimeout(typing) },
    watch.onDidAnswer(show),
    watch.onDidOutdate(showStatus),
    vscode.window.onDidChangeVisibleTextEditors(() => gutter.show(watch.reading.overview)),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("knockon.gutter")) gutter.show(watch.reading.overview);
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (host.pathOf(document.uri) === undefined) return;
      clearTimeout(typing);
      // Until the next answer, the lines are those of the text from before the save.
      if (document.isDirty) typing = setTimeout(() => (watch.isOutdated ? showStatus() : show()), TYPING_PAUSE_MS);
      // An event with no change of content says that the file became unsaved, or saved or reverted.
      else if (contentChanges.length === 0) watch.refresh();
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => host.pathOf(uri) !== undefined && show()),
  );
  addCommand(context, "knockon.runAffected", () => runAffected(host));
  show();
}
