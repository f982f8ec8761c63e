/** "Find the Cause": proves which edit broke a test, shows it, and offers to undo it. */

import { execFile } from "node:child_process";

import * as vscode from "vscode";

import { ranges } from "../../../web/src/api/lineSets";
import { count } from "../../../web/src/components/figures";
import { ApiError, type Host } from "../host";
import { plain } from "../notice";
import { runKnockon } from "./program";

export const PATCH_SCHEME = "knockon-cause";

interface Cause {
  tests: string[];
  status: "proven" | "not_the_change" | "flaky" | "undecided";
  edits: { path: string; lines: string }[];
  patch: string;
  reason: string | null;
}

export class CauseFinder implements vscode.TextDocumentContentProvider {
  private readonly patches: string[] = [];

  constructor(
    private readonly host: Host,
    private readonly onDidSearch: () => void,
  ) {}

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.patches[Number(uri.query)] ?? "";
  }

  /** With no ids, of all open failures. */
  async find(failureIds: string[]): Promise<void> {
    const options = { location: vscode.ProgressLocation.Notification, title: "Finding the cause", cancellable: true };
    const answer = await vscode.window.withProgress(options, (progress, token) =>
      runKnockon(this.host, ["bisect", ...failureIds], token, {
        onOutput: (text) => progress.report({ message: plain(text.trim().split("\n").at(-1) ?? "") }),
      }),
    );
    this.onDidSearch();
    const causes = answer.causes as Cause[] | undefined;
    if (causes?.length === 0) void vscode.window.showInformationMessage("knockon: no test is failing.");
    await Promise.all(causes?.map((cause) => this.offer(cause)) ?? []);
  }

  private async offer(cause: Cause): Promise<void> {
    const tests = cause.tests.length === 1 ? cause.tests[0] : count(cause.tests.length, "test");
    if (cause.status !== "proven") {
      return void vscode.window.showWarningMessage(plain(`knockon: no edit is proven to break ${tests}: ${cause.reason}.`));
    }
    await this.show(cause);
    const places = cause.edits.map(({ path, lines }) => (lines ? `${path}:${lines}` : path)).join(", ");
    const proof = plain(`knockon: it is proven that the edit at ${places} breaks ${tests}.`);
    if (!(await vscode.window.showInformationMessage(proof, "Undo the Edit"))) return;
    await this.apply(cause, []);
    const undone = plain(`knockon: the edit at ${places} is undone.`);
    if (await vscode.window.showInformationMessage(undone, "Put It Back")) await this.apply(cause, ["--reverse"]);
  }

  /** The edited lines, with the patch that undoes them to their right. */
  private async show({ edits: [edit], patch }: Cause): Promise<void> {
    const [[first, last] = [1, 1]] = ranges(edit?.lines ?? "");
    const selection = new vscode.Range(first - 1, 0, last, 0);
    // The edit may be the deletion of that file.
    if (edit) await vscode.window.showTextDocument(this.host.uri(edit.path), { selection }).then(undefined, () => undefined);
    const uri = vscode.Uri.from({ scheme: PATCH_SCHEME, path: "/Undo the cause.diff", query: `${this.patches.push(patch) - 1}` });
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: true });
  }

  private async apply({ edits, patch }: Cause, options: string[]): Promise<void> {
    const isUnsaved = (path: string) => vscode.workspace.textDocuments.some((it) => it.isDirty && this.host.pathOf(it.uri) === path);
    const unsaved = edits.find(({ path }) => isUnsaved(path));
    if (unsaved) throw new ApiError("UNSAVED", `${unsaved.path} has unsaved edits`, "save it, and find the cause again");
    // The patch's paths start at the top of the repository.
    const top = await git(this.host.root.fsPath, ["rev-parse", "--show-toplevel"], "");
    await git(top.replace(/\r?\n$/, ""), ["apply", "--whitespace=nowarn", ...options], patch);
  }
}

function git(cwd: string, words: string[], input: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile("git", words, { cwd, windowsHide: true }, (error, output, complaint) => {
      if (!error) return resolve(output);
      const why = complaint.trim().split("\n").at(-1) || error.message;
      reject(new ApiError("PATCH_FAILED", `nothing was changed, as git refused (${why})`, "find the cause again"));
    });
    child.stdin?.on("error", () => undefined).end(input);
  });
}
