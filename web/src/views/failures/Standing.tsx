import { Badge } from "../../components/Badge";
import { STATUSES } from "./filters";
import type { Failure } from "./members";

/** Resolved is not green, since it may have been closed without a passing run. */
const TONES = { new: "bad", in_progress: "warn", resolved: "neutral" } as const;

export function Standing({ failure }: { failure: Failure }) {
  return (
    <>
      {failure.label && <span className="muted mono">{failure.label}</span>}
      <Badge tone={TONES[failure.status]}>{STATUSES[failure.status]}</Badge>
      {failure.removed && <Badge tone="neutral">Test removed</Badge>}
      {failure.flaky && <Badge tone="warn">Flaky</Badge>}
    </>
  );
}
