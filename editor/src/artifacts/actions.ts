// What the tree's commands do.

import * as vscode from "vscode";
import { count } from "../../../web/src/components/figures";
import type { Host } from "../host";
import { plain } from "../notice";
import * as generation from "./generation";
import type { Artifact } from "./generation";
import { openBeside } from "./open";
import { problemOf, showProblem } from "./problem";
import { type Reply, some } from "./reply";

export async function open(host: Host, chosen: Artifact[]): Promise<void> {
  for (const it of chosen) await openBeside(host, it.artifactPath, it.sourcePath);
}

export async function regenerate(host: Host, chosen: Artifact[]): Promise<void> {
  const title = `Regenerating ${count(chosen.length, "artifact")}`;
  await remake(title, (signal) => generation.regenerate(host, chosen, signal));
}

export async function refreshStale(host: Host): Promise<void> {
  const { artifacts } = await host.ask("list_artifacts", {});
  const stale = artifacts.filter((it) => it.state === "stale" && !it.superseded);
  if (stale.length === 0) return inform("No artifact is stale.");
  await remake("Regenerating the stale artifacts", (signal) =>
    generation.refreshStale(host, stale, signal),
  );
}

export async function remove(host: Host, chosen: Artifact[]): Promise<void> {
  if (!(await confirmDeletion("artifact", chosen))) return;
  const deleted: Artifact[] = [];
  for (const { artifactPath } of chosen) {
    try {
      deleted.push((await host.ask("delete_artifact", { artifactPath })).deleted);
    } catch (error) {
      void showProblem(problemOf(error));
    }
  }
  const kept = backups(deleted);
  if (kept.length > 0) inform(some(kept, 3, " "));
}

export async function clean(host: Host): Promise<void> {
  const { artifacts, warnings } = await host.ask("clean_artifacts", { dryRun: true });
  if (artifacts.length === 0) {
    const notes = warnings.map((it) => it.message);
    return inform(some(["There is no orphan to delete.", ...notes], 4, " "));
  }
  if (!(await confirmDeletion("orphaned artifact", artifacts))) return;
  // Only those that were shown: another source may have gone while the dialog was open.
  const artifactIds = artifacts.map((it) => it.artifactId);
  const done = await host.ask("clean_artifacts", { artifactIds });
  const lines = [
    `Deleted ${count(done.artifacts.length, "artifact")}.`,
    ...backups(done.artifacts),
    ...done.warnings.map((it) => it.message),
  ];
  inform(some(lines, 4, " "));
}

/** For a command that comes from the palette, with no row of the tree. */
export async function pick(host: Host): Promise<Artifact[]> {
  const { artifacts } = await host.ask("list_artifacts", {});
  if (artifacts.length === 0) {
    inform("There are no artifacts yet.");
    return [];
  }
  const picked = await vscode.window.showQuickPick(
    artifacts.map((it) => ({ label: it.artifactPath, description: it.state, artifact: it })),
    { placeHolder: "Which artifact?", matchOnDescription: true },
  );
  return picked ? [picked.artifact] : [];
}

async function remake(title: string, run: (signal: AbortSignal) => Promise<Reply>): Promise<void> {
  const { artifacts, notes, problems, cancelled } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_, token) => run(generation.signalOf(token)),
  );
  const [first] = problems;
  if (first) {
    const more = problems.length > 1 ? ` (and ${problems.length - 1} more failed)` : "";
    void showProblem({ ...first, message: first.message + more });
  }
  if (cancelled || (first && artifacts.length === 0)) return;
  inform(some([`Regenerated ${count(artifacts.length, "artifact")}.`, ...notes], 4, " "));
}

async function confirmDeletion(noun: string, chosen: Artifact[]): Promise<boolean> {
  const paths = chosen.map((it) => it.artifactPath);
  const answer = await vscode.window.showWarningMessage(
    `Delete ${count(chosen.length, noun)}?`,
    { modal: true, detail: some(paths, 20, "\n") },
    "Delete",
  );
  return answer === "Delete";
}

function backups(deleted: Artifact[]): string[] {
  return deleted.flatMap((it) => (it.backupPath ? [`The text of ${it.artifactPath} is kept as ${it.backupPath}.`] : []));
}

function inform(message: string): void {
  void vscode.window.showInformationMessage(plain(message));
}
