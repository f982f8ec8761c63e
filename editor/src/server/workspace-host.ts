/** The host of this window's project: when its server runs, and with what. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { isAbsolute, relative, sep } from "node:path";

import { type ExtensionContext, Uri, window, workspace } from "vscode";

import { ApiError, type Input, type OperationName, type Output } from "../api";
import type { Host, ServerState } from "../host";
import { modelEnvironment } from "../keys";
import { addCommand, explain, plain } from "../notice";
import { chosen, generationOptions, SERVER_SETTINGS } from "../settings";
import { findBinary } from "./binary";
import type { Launch } from "./child";
import { call } from "./client";
import { Supervisor } from "./supervisor";

const ASKS_A_MODEL: OperationName[] = ["generate_artifact", "refresh_artifacts"];

export class WorkspaceHost implements Host {
  readonly log = window.createOutputChannel("knockon", { log: true });
  // The editor restarts its extensions when the first folder changes.
  private readonly folder = workspace.workspaceFolders?.[0];
  readonly root = this.folder?.uri ?? Uri.parse("knockon:/no-folder");
  private readonly server = new Supervisor(() => this.launch(), this.log);
  readonly onDidChangeState = this.server.onDidChangeState;
  readonly onDidChange = this.server.onDidChange;
  readonly generationOptions = generationOptions;
  // One token for the window, so that an open dashboard outlives a restart.
  private readonly token = process.env.KNOCKON_TOKEN ?? randomUUID();
  private closed = false;
  private readonly generations = new Set<Promise<unknown>>();
  /** A restart that waits for the generations under way. */
  private restartDue?: Promise<void>;

  constructor(private readonly context: ExtensionContext) {}

  get state(): ServerState {
    return this.server.state;
  }

  /** Starts the server, and again whenever what it was started with changes. */
  open(): void {
    this.context.subscriptions.push(
      this.onDidChangeState((state) => this.report(state)),
      workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      this.context.secrets.onDidChange(() => this.restartWhenIdle()),
      workspace.onDidChangeConfiguration((change) => {
        if (SERVER_SETTINGS.some((name) => change.affectsConfiguration(name))) this.restartWhenIdle();
      }),
    );
    addCommand(this.context, "knockon.showLog", () => this.log.show());
    addCommand(this.context, "knockon.restartServer", () => {
      this.restart();
      if (this.state.kind === "off") throw this.state.error;
    });
    this.restart();
    void this.mentionOtherFolders();
  }

  close(): Promise<void> {
    this.closed = true;
    return this.server.stop(new ApiError("CLOSING", "the editor is closing", ""));
  }

  async ask<Name extends OperationName>(name: Name, input: Input<Name>, signal?: AbortSignal): Promise<Output<Name>> {
    const isGeneration = ASKS_A_MODEL.includes(name);
    // The old server would send the source to a model that the user no longer wants.
    if (isGeneration && this.restartDue && !signal?.aborted) {
      await Promise.race([this.restartDue, ...(signal ? [once(signal, "abort")] : [])]);
    }
    const answer = call(await this.server.address(signal), name, input, signal);
    if (isGeneration) this.generations.add(answer);
    try {
      return (await answer) as Output<Name>;
    } finally {
      this.generations.delete(answer);
    }
  }

  async binary(): Promise<string> {
    const obstacle = this.obstacle();
    if (obstacle) throw obstacle;
    return findBinary(this.context);
  }

  environment(): Promise<Record<string, string>> {
    return modelEnvironment(this.context, this.log);
  }

  async link(): Promise<string> {
    const { url, token } = await this.server.address();
    return `${url}/#token=${encodeURIComponent(token)}`;
  }

  uri(path: string): Uri {
    return Uri.joinPath(this.root, path);
  }

  pathOf(uri: Uri): string | undefined {
    if (uri.scheme !== "file" || this.root.scheme !== "file") return undefined;
    const path = relative(this.root.fsPath, uri.fsPath);
    const parts = path.split(sep);
    return isAbsolute(path) || parts[0] === ".." ? undefined : parts.join("/") || ".";
  }

  /** A restart would drop an answer that is being paid for. */
  private restartWhenIdle(): void {
    if (this.generations.size === 0) return this.restart();
    this.restartDue ??= Promise.allSettled(this.generations).then(() => {
      this.restartDue = undefined;
      this.restart();
    });
  }

  private restart(): void {
    if (this.closed) return;
    const obstacle = this.obstacle();
    if (obstacle) void this.server.stop(obstacle);
    else this.server.start();
  }

  private obstacle(): ApiError | undefined {
    if (!this.folder) return new ApiError("NO_FOLDER", "no folder is open", "open the project's folder");
    if (this.root.scheme !== "file") return new ApiError("NO_FOLDER", "this workspace is not on disk", "open a clone of it");
    if (!workspace.isTrusted) return new ApiError("UNTRUSTED", "this folder is not trusted", "trust it");
    return undefined;
  }

  private async launch(): Promise<Launch> {
    const port = chosen<number>("knockon.port");
    if (port !== undefined && !(Number.isInteger(port) && port >= 0 && port <= 65535)) {
      throw new ApiError("PORT_UNUSABLE", `the setting knockon.port is ${JSON.stringify(port)}`, "use a number from 0 to 65535");
    }
    const environment = { ...(await this.environment()), KNOCKON_TOKEN: this.token };
    return { binary: await this.binary(), root: this.root.fsPath, port, environment };
  }

  private report(state: ServerState): void {
    if (state.kind === "off") this.log.info(`no server: ${state.error.message}`);
    if (state.kind !== "failed") return;
    this.log.error(state.error.message);
    void explain(state.error);
  }

  private async mentionOtherFolders(): Promise<void> {
    const { workspaceState } = this.context;
    if (!this.folder || workspace.workspaceFolders?.length === 1 || workspaceState.get("toldOfFolders")) return;
    const text = `knockon looks at the first folder only, ${this.folder.name}. For another, move it to the top or open it in a window of its own.`;
    void window.showInformationMessage(plain(text));
    await workspaceState.update("toldOfFolders", true);
  }
}
