/** The editor's settings, as far as the user has set them. */

import { workspace } from "vscode";

import type { GenerationOptions } from "./host";

/** A change to one of these needs a new server. */
export const SERVER_SETTINGS = ["knockon.path", "knockon.provider", "knockon.modelEndpoint", "knockon.port"];

/** A setting that decides what runs or where code goes, so a workspace's value is never read. */
export function machineSetting(name: "path" | "provider" | "modelEndpoint"): string | undefined {
  const value = workspace.getConfiguration().inspect(`knockon.${name}`)?.globalValue;
  return (typeof value === "string" && value.trim()) || undefined;
}

/** Leaves out the manifest's default, which would override knockon.toml. The server checks the value. */
export function chosen<Value>(name: string): Value | undefined {
  const levels = workspace.getConfiguration().inspect<Value | null>(name);
  const value = levels?.workspaceValue ?? levels?.globalValue;
  return value === null || value === "" ? undefined : value;
}

export function generationOptions(): GenerationOptions {
  return {
    model: chosen("artifacts.gemini.model"),
    temperature: chosen("artifacts.gemini.temperature"),
    maxFilesPerFolder: chosen("artifacts.maxFilesPerFolder"),
    maxFileSizeKB: chosen("artifacts.maxFileSizeKB"),
    conflictStrategy: chosen("artifacts.conflictStrategy"),
  };
}
