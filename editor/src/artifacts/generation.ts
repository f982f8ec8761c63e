// Asking the model, for the chat view, the participant and the tree alike.

import * as vscode from "vscode";
import type { Host, Output } from "../host";
import { problem, problemOf } from "./problem";
import { type Reply, named, reply, some } from "./reply";

export type Artifact = Output<"list_artifacts">["artifacts"][number];
type Generated = Output<"generate_artifact">;

export function generate(
  host: Host,
  prompt: string,
  paths: string[],
  signal: AbortSignal,
): Promise<Reply> {
  return attempt(host, paths, signal, () =>
    host.ask("generate_artifact", { prompt, paths, options: host.generationOptions() }, signal),
  );
}

/** Remakes these artifacts, fresh or not, each with its own prompt. */
export function regenerate(host: Host, chosen: Artifact[], signal: AbortSignal): Promise<Reply> {
  const artifactIds = chosen.map((it) => it.artifactId);
  return remake(host, chosen, { artifactIds }, signal);
}

/** `stale` only says whose sources to save: the server knows which versions are due. */
export function refreshStale(host: Host, stale: Artifact[], signal: AbortSignal): Promise<Reply> {
  return remake(host, stale, {}, signal);
}

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

function remake(
  host: Host,
  artifacts: Artifact[],
  input: { artifactIds?: string[] },
  signal: AbortSignal,
): Promise<Reply> {
  // An unsaved edit of the document itself gets its backup only if it is saved first.
  const paths = artifacts.flatMap((it) => [it.sourcePath, it.artifactPath]);
  const { model, conflictStrategy } = host.generationOptions();
  return attempt(host, paths, signal, () =>
    host.ask("refresh_artifacts", { ...input, model, conflictStrategy }, signal),
  );
}

async function attempt(
  host: Host,
  paths: string[],
  signal: AbortSignal,
  ask: () => Promise<Generated>,
): Promise<Reply> {
  try {
    if (!(await offerToSave(host, paths)) || signal.aborted) {
      return reply({ cancelled: true, summary: "Cancelled. Nothing was sent." });
    }
    return replyTo(await ask());
  } catch (error) {
    if (signal.aborted) return reply({ cancelled: true, summary: "Cancelled." });
    return reply({ problems: [problemOf(error)] });
  }
}

/** The server reads files from the disk. False if the user backs out. */
async function offerToSave(host: Host, paths: string[]): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.flatMap((document) => {
    const path = document.isDirty ? host.pathOf(document.uri) : undefined;
    const isTarget = (it: string) => it === "." || it === path || path?.startsWith(`${it}/`);
    return path !== undefined && paths.some(isTarget) ? [{ document, path }] : [];
  });
  if (unsaved.length === 0) return true;
  const [save, skip] = ["Save and continue", "Use the saved text"];
  const names = unsaved.map((it) => it.path);
  const answer = await vscode.window.showWarningMessage(
    "Save before generating? The model gets the files as last saved.",
    { modal: true, detail: some(names, 10, "\n") },
    save,
    skip,
  );
  if (answer !== save) return answer === skip;
  for (const { document, path } of unsaved) {
    if (!(await document.save())) throw new Error(`${path} could not be saved, so nothing was sent`);
  }
  return true;
}

function replyTo(answer: Generated): Reply {
  const backups = answer.artifacts.flatMap((it) =>
    it.backupPath ? [`The earlier text of ${it.artifactPath} is kept as ${it.backupPath}`] : [],
  );
  return reply({
    summary: answer.summary.trim(),
    artifacts: answer.artifacts.map((it) => it.artifactPath),
    filesUsed: answer.filesUsed,
    filesLeftOut: answer.filesLeftOut,
    notes: [
      ...backups,
      ...(answer.skipped ?? []).map((it) => `${it.path} was skipped: ${it.reason}`),
      ...(answer.warnings ?? []).map((it) => it.message),
    ],
    problems: answer.errors.map((it) =>
      problem(it.code, `Nothing was written for ${named(it.path)}: ${it.error}`, it.help),
    ),
  });
}
