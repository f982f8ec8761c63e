/** Shows the recorded outcomes, wherever the tests were run from. */

import * as vscode from "vscode";

import type { Overview } from "../change/overview";
import type { Host } from "../host";
import { shownLine } from "../unsaved";
import type { TestFile, TestTree } from "./tree";

type Test = TestFile["tests"][number];
type Failure = Overview["failures"][number];

export class Results {
  /** For each test, what the editor was last told. */
  private readonly told = new Map<string, string>();

  constructor(
    private readonly controller: vscode.TestController,
    private readonly tree: TestTree,
    private readonly host: Host,
  ) {}

  /** The test's outcome is told again, even if it is the same. */
  forget(id: string): void {
    this.told.delete(id);
  }

  /** Tells what has changed, in `run` or else in a run of its own, and ends that. */
  show(files: TestFile[], overview: Overview, run?: vscode.TestRun): void {
    this.tree.update(files);
    const failures = new Map([...overview.failures].reverse().map((it) => [it.test_name, it]));
    const outdated: vscode.TestItem[] = [];
    for (const { tests } of files) {
      for (const test of tests) {
        const [item, failure] = [this.tree.items.get(test.id), failures.get(test.id)];
        if (!item || !test.outcome) continue;
        const isOutdated = !test.holds;
        const [before, result] = [this.told.get(test.id), `${test.run} ${test.outcome} `];
        const now = result + (isOutdated ? "outdated" : JSON.stringify([failure?.line_today, failure?.suspect]));
        if (before === now) continue;
        this.told.set(test.id, now);
        if (isOutdated) outdated.push(item);
        if (isOutdated && before?.startsWith(result)) continue;
        run ??= this.controller.createTestRun(new vscode.TestRunRequest(), "Recorded results", false);
        this.tell(run, item, test, failure);
      }
    }
    run?.end();
    if (outdated.length > 0) this.controller.invalidateTestResults(outdated);
  }

  private tell(run: vscode.TestRun, item: vscode.TestItem, test: Test, failure?: Failure): void {
    const milliseconds = test.seconds == null ? undefined : test.seconds * 1000;
    if (test.outcome === "passed") run.passed(item, milliseconds);
    else if (test.outcome === "skipped") run.skipped(item);
    else run.failed(item, this.message(failure), milliseconds);
  }

  private message(failure?: Failure): vscode.TestMessage {
    if (!failure) return new vscode.TestMessage("It failed in its last run.");
    const { error_type, error_message, suspect, file_path, line_today, line_number } = failure;
    const error = [error_type, error_message].filter(Boolean).join(": ") || "It failed.";
    const cause = suspect ? `\n\n${suspect.proven ? "Proven cause" : "Suspect"}: ${suspect.path}:${suspect.line}` : "";
    const message = new vscode.TestMessage(error + cause);
    message.contextValue = "knockon.failure";
    if (file_path) {
      const uri = this.host.uri(file_path);
      const { line } = shownLine(uri, line_today ?? line_number ?? 1);
      message.location = new vscode.Location(uri, new vscode.Position(Math.max(line - 1, 0), 0));
    }
    return message;
  }
}
