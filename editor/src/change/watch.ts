/** The latest answer about the change, which all features share. */

import * as vscode from "vscode";

import { ApiError, type Host } from "../host";
import { coalesce } from "./coalesce";
import type { Reading } from "./overview";

/** An ignored file or an installed package can change the answer with no event to tell of it. */
const RECHECK_MS = 10_000;
/** Those checks take at most one part in this many of the time. */
const RECHECK_SHARE = 20;

const watches = new WeakMap<Host, ChangeWatch>();

export function watchChange(context: vscode.ExtensionContext, host: Host): ChangeWatch {
  const known = watches.get(host);
  if (known) return known;
  const watch = new ChangeWatch(host);
  watches.set(host, watch);
  context.subscriptions.push(watch);
  return watch;
}

export class ChangeWatch implements vscode.Disposable {
  reading: Reading = { fault: "The server is starting." };
  private readonly answered = new vscode.EventEmitter<void>();
  readonly onDidAnswer = this.answered.event;
  private readonly outdated = new vscode.EventEmitter<void>();
  readonly onDidOutdate = this.outdated.event;
  private changes = 0;
  private changesSeen = 0;
  private recheck?: NodeJS.Timeout;
  private isDisposed = false;
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly host: Host) {
    this.listeners = [
      host.onDidChange(() => this.refresh()),
      host.onDidChangeState(() => this.follow()),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.askIfReady()),
    ];
    this.follow();
  }

  /** Whether something has changed since the answer was asked for. */
  get isOutdated(): boolean {
    return this.changesSeen < this.changes;
  }

  refresh(): void {
    this.changes += 1;
    this.outdated.fire();
    this.ask();
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.recheck);
    for (const it of [...this.listeners, this.answered, this.outdated]) it.dispose();
  }

  private readonly ask = coalesce(async () => {
    const [seen, started] = [this.changes, Date.now()];
    clearTimeout(this.recheck);
    const reading = await this.host.ask("get_change_overview", {}).then(
      (overview): Reading => ({ overview }),
      (error: unknown): Reading => ({ fault: inWords(error) }),
    );
    if (reading.overview) this.changesSeen = seen;
    if (this.host.state.kind !== "ready" || this.isDisposed) return;
    this.show(reading);
    const pause = Math.max(RECHECK_MS, RECHECK_SHARE * (Date.now() - started));
    this.recheck = setTimeout(() => vscode.window.state.focused && this.askIfReady(), pause);
  });

  private askIfReady(): void {
    if (this.host.state.kind === "ready") this.ask();
  }

  /** An answer must not outlast the server that would have corrected it. */
  private follow(): void {
    const { state } = this.host;
    if (state.kind === "ready") this.refresh();
    else this.show({ fault: state.kind === "starting" ? "The server is starting." : inWords(state.error) });
  }

  private show(reading: Reading): void {
    this.reading = reading;
    this.answered.fire();
  }
}

function inWords(error: unknown): string {
  if (error instanceof ApiError && error.help) return `${error.message}; ${error.help}`;
  return error instanceof Error ? error.message : String(error);
}
