/** What every feature is given. */

import type { Event, LogOutputChannel, Uri } from "vscode";

import type { ApiError, Input, OperationName, Output } from "./api";

export { ApiError } from "./api";
export type { Input, OperationName, Output, Schema } from "./api";

export type ServerState =
  | { kind: "starting" }
  | { kind: "ready"; url: string }
  /** Not wanted here: no folder, an untrusted one, or the editor is closing. */
  | { kind: "off"; error: ApiError }
  | { kind: "failed"; error: ApiError };

export type GenerationOptions = NonNullable<Input<"generate_artifact">["options"]>;

export interface Host {
  /** The project. With no folder on disk, the state is `off` and `pathOf` knows no file. */
  readonly root: Uri;
  readonly log: LogOutputChannel;
  readonly state: ServerState;
  readonly onDidChangeState: Event<ServerState>;
  /** Time to ask again: the server became ready, or a file, git or the history changed. */
  readonly onDidChange: Event<void>;
  /** Waits for a server that is starting. Throws `ApiError`. */
  ask<Name extends OperationName>(name: Name, input: Input<Name>, signal?: AbortSignal): Promise<Output<Name>>;
  /** The binary's absolute path. Throws `ApiError` if there is none, or if the folder is not trusted. */
  binary(): Promise<string>;
  /** The variables to add for a process that asks a model: the provider, its address and its key. */
  environment(): Promise<Record<string, string>>;
  /** The dashboard's address, with the token. */
  link(): Promise<string>;
  /** Only what the user has set, so that `knockon.toml` decides the rest. */
  generationOptions(): GenerationOptions;
  uri(path: string): Uri;
  /** The path from the root, with `/`; "." for the root itself, and nothing for what lies outside. */
  pathOf(uri: Uri): string | undefined;
}
