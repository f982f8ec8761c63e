import type { Schema } from "../../api/operations";
import { Badge, type Tone } from "../../components/Badge";

export const STATES: Record<Schema<"ArtifactState">, { label: string; tone: Tone }> = {
  fresh: { label: "Fresh", tone: "good" },
  stale: { label: "Stale", tone: "warn" },
  orphaned: { label: "Orphaned", tone: "bad" },
};

export function State({ state }: { state: Schema<"ArtifactState"> }) {
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}
