import { type ShownState, shownState } from "../../api/artifactState";
import type { Schema } from "../../api/operations";
import { Badge, type Tone } from "../../components/Badge";

export const STATES: Record<ShownState, { label: string; tone: Tone }> = {
  fresh: { label: "Fresh", tone: "good" },
  stale: { label: "Stale", tone: "warn" },
  superseded: { label: "Superseded", tone: "neutral" },
  orphaned: { label: "Orphaned", tone: "bad" },
};

export function State({ artifact }: { artifact: Schema<"Artifact"> }) {
  const { tone, label } = STATES[shownState(artifact)];
  return <Badge tone={tone}>{label}</Badge>;
}
