/** Keeps one server running, and knows its state. */

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import { EventEmitter, type LogOutputChannel } from "vscode";

import { ApiError, asApiError } from "../api";
import type { ServerState } from "../host";
import { type Launch, startChild } from "./child";
import { type Address, cancelled, listen } from "./client";

/** The wait before each restart. After the last, the server stays down. */
const BACK_OFF_MS = [100, 500, 2000, 5000];
/** A server that ran this long starts the count anew. */
const STEADY_MS = 60_000;
const RECONNECT_MS = 1000;

export class Supervisor {
  state: ServerState = { kind: "starting" };
  private readonly stateChanged = new EventEmitter<ServerState>();
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeState = this.stateChanged.event;
  readonly onDidChange = this.changed.event;
  private token = "";
  private wanted = new AbortController();
  private running = Promise.resolve();

  constructor(
    private readonly prepare: () => Promise<Launch>,
    private readonly log: LogOutputChannel,
    private readonly backOff = BACK_OFF_MS,
  ) {}

  /** Starts a server, once the present one has given up its port. */
  start(): void {
    this.wanted.abort();
    const { signal } = (this.wanted = new AbortController());
    this.enter({ kind: "starting" });
    this.running = this.running
      .then(() => this.keepRunning(signal))
      .catch((error: unknown) => {
        if (!signal.aborted) this.enter({ kind: "failed", error: asApiError(error) });
      });
  }

  stop(reason: ApiError): Promise<void> {
    this.wanted.abort();
    this.enter({ kind: "off", error: reason });
    return this.running;
  }

  /** Waits for a server that is starting. */
  async address(signal?: AbortSignal): Promise<Address> {
    while (this.state.kind === "starting" && !signal?.aborted) await this.nextState(signal);
    if (signal?.aborted || this.state.kind === "starting") throw cancelled();
    if (this.state.kind !== "ready") throw this.state.error;
    return { url: this.state.url, token: this.token };
  }

  private async keepRunning(signal: AbortSignal): Promise<void> {
    for (let deaths = 0; ; deaths += 1) {
      const began = Date.now();
      const how = await this.runOnce(signal);
      signal.throwIfAborted();
      if (Date.now() - began > STEADY_MS) deaths = 0;
      const wait = this.backOff[deaths];
      if (wait === undefined) {
        const message = `the server died ${deaths + 1} times in a row, last with ${how}`;
        throw new ApiError("SERVER_CRASHED", message, "read the log, then run knockon: Restart Server");
      }
      this.log.warn(`the server ended with ${how}; restarting in ${wait} ms`);
      this.enter({ kind: "starting" });
      await sleep(wait, undefined, { signal });
    }
  }

  /** Says how the server died. Throws if it cannot start, which a retry would not mend, or is no longer wanted. */
  private async runOnce(signal: AbortSignal): Promise<string> {
    const launch = await this.prepare();
    signal.throwIfAborted();
    const child = startChild(launch, (line) => this.log.info(line));
    const over = new AbortController();
    const unwanted = once(signal, "abort", { signal: over.signal }).then(() => Promise.reject(cancelled()));
    try {
      const address = await Promise.race([child.address, unwanted]);
      signal.throwIfAborted();
      this.token = address.token;
      this.enter({ kind: "ready", url: address.url });
      void this.follow(address, over.signal);
      return await Promise.race([child.ended, unwanted]);
    } finally {
      over.abort();
      await child.stop();
    }
  }

  private async follow(address: Address, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await listen(address, () => this.changed.fire(), signal).catch((error) => this.log.debug(`events: ${error}`));
      await sleep(RECONNECT_MS, undefined, { ref: false });
    }
  }

  private nextState(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        listener.dispose();
        signal?.removeEventListener("abort", done);
        resolve();
      };
      const listener = this.onDidChangeState(done);
      signal?.addEventListener("abort", done);
    });
  }

  private enter(state: ServerState): void {
    this.state = state;
    this.stateChanged.fire(state);
  }
}
