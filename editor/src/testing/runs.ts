/** The runs that the Test Explorer asks for. */

import * as vscode from "vscode";

import { coalesce } from "../change/coalesce";
import type { ChangeWatch } from "../change/watch";
import type { Host } from "../host";
import { explain } from "../notice";
import { fieldsOf } from "../server/child";
import { faultIn, runKnockon } from "./program";
import type { Results } from "./results";
import { childrenOf, idsOf } from "./tree";

/** Windows allows a command line 32,767 characters. */
const LONGEST_NAMES = 24_000;

export class Runs {
  private underWay = 0;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly results: Results,
    private readonly watch: ChangeWatch,
    private readonly host: Host,
  ) {}

  /** Follows the history. A run that is under way shows its own results. */
  readonly sync = coalesce(async () => {
    const { overview } = this.watch.reading;
    if (!overview || this.underWay > 0) return;
    try {
      const { files } = await this.host.ask("list_tests", {});
      if (this.underWay === 0 && overview === this.watch.reading.overview) this.results.show(files, overview);
    } catch (fault) {
      this.host.log.error("the tests cannot be listed:", fault);
    }
  });

  /** `whole` has the options for a request that names no test. */
  async start(request: vscode.TestRunRequest, token: vscode.CancellationToken, whole: string[]): Promise<void> {
    if (request.continuous) return this.runOnEachSave(request, token).catch(explain);
    const excluded = request.exclude ?? [];
    const named = request.include ?? (excluded.length > 0 && whole.length === 0 ? childrenOf(this.controller.items) : undefined);
    const ids = named && idsOf(named, excluded);
    if (ids?.length === 0) return;
    const run = this.open(request);
    // A run that the editor did not start is cancelled by its own token.
    const stop = new vscode.CancellationTokenSource();
    const listeners = [token, run.token].map((it) => it.onCancellationRequested(() => stop.cancel()));
    const enqueue = (item: vscode.TestItem) => {
      if (excluded.includes(item)) return;
      this.results.forget(item.id);
      if (item.children.size === 0) run.enqueued(item);
      item.children.forEach(enqueue);
    };
    named?.forEach(enqueue);
    try {
      await runKnockon(this.host, ["run", ...(ids ? testOptions(ids) : whole)], stop.token, { onOutput: (text) => print(run, text) });
    } catch (fault) {
      void explain(fault);
    }
    listeners.forEach((it) => it.dispose());
    await this.close(run);
  }

  private async runOnEachSave(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    let run: vscode.TestRun | undefined;
    const endRound = () => {
      if (run) void this.close(run);
      run = undefined;
    };
    const onOutput = (text: string) => print((run ??= this.open(request)), text);
    const onLine = (line: string) => {
      const fault = faultIn(fieldsOf(line));
      if (fault) void explain(fault);
      endRound();
    };
    await runKnockon(this.host, ["run", "--watch"], token, { onOutput, onLine }).finally(endRound);
  }

  private open(request: vscode.TestRunRequest): vscode.TestRun {
    this.underWay += 1;
    return this.controller.createTestRun(request, undefined, false);
  }

  private async close(run: vscode.TestRun): Promise<void> {
    try {
      const [{ files }, overview] = await Promise.all([
        this.host.ask("list_tests", {}),
        this.host.ask("get_change_overview", {}),
      ]);
      this.results.show(files, overview, run);
    } catch (fault) {
      run.end();
      this.host.log.error("the results cannot be shown:", fault);
    } finally {
      this.underWay -= 1;
      this.watch.refresh();
    }
  }
}

/** Too many tests give way to their files, and too many files to the whole suites. */
export function testOptions(ids: string[]): string[] {
  const files = [...new Set(ids.map((id) => id.split("::", 1)[0] ?? id))];
  const options = [ids, files].map((names) => names.map((name) => `--test=${name}`));
  return options.find((it) => it.join(" ").length <= LONGEST_NAMES) ?? [];
}

/** The editor shows it in a terminal, which needs both line ends. */
function print(run: vscode.TestRun, text: string): void {
  run.appendOutput(text.replace(/\r?\n/g, "\r\n"));
}
