import type { Schema } from "./types";

export type ShownState = Schema<"ArtifactState"> | "superseded";

/** An older version that has a successor is history, so nobody need refresh it. */
export function shownState({ state, superseded }: Schema<"Artifact">): ShownState {
  return superseded && state === "stale" ? "superseded" : state;
}
