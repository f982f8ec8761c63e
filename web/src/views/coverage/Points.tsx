import { Badge } from "../../components/Badge";

export function Points({ change }: { change: number }) {
  if (change === 0) return <Badge tone="neutral">no change</Badge>;
  return <Badge tone={change > 0 ? "good" : "bad"}>{`${change > 0 ? "+" : "−"}${Math.abs(change).toFixed(1)} points`}</Badge>;
}
