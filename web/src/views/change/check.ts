import type { Output } from "../../api/operations";

export type Check = Output<"get_change_overview">;
export type ChangedFile = Check["changed"][number];
export type SelectedTest = Check["tests"]["selected"][number];
export type Suspect = Check["suspects"][number];
export type Tone = "good" | "bad" | "warn" | "neutral";

/** In the order of the attention that they need. */
export const TEST_STATES = {
  failed: { tone: "bad", word: "Failed" },
  not_run: { tone: "warn", word: "Not run" },
  skipped: { tone: "neutral", word: "Skipped" },
  passed: { tone: "good", word: "Passed" },
} as const;

/** Its lists are never cut short. */
export const LISTS_ALL = "knockon --json check";

export function graphAddress(file: string): string {
  return `/graph?${new URLSearchParams({ file })}`;
}

export function warning(check: Check, code: string) {
  return check.warnings.find((it) => it.code === code);
}

export function place(suspect: Suspect): string {
  return `${suspect.path}:${suspect.line}`;
}
