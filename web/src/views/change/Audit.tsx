import type { Schema } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { count } from "../../components/figures";

export function Audit({ audit }: { audit: Schema<"Audit"> }) {
  const { runs, missed, missed_tests: missedTests, saved_ms: saved, total_ms: total } = audit;
  return (
    <Card title="How selection has done">
      <div className="stack">
        <p>
          <Badge tone={missed > 0 ? "bad" : "good"}>{count(missed, "failure")} missed</Badge> in {count(runs, "whole run")}, each
          compared with what would have been selected.
        </p>
        <p>
          Selection leaves out <strong>{duration(saved)}</strong> of their {duration(total)} of tests
          {total > 0 && ` (${Math.round((100 * saved) / total)}%)`}.
        </p>
        {missedTests.length > 0 && <p className="mono">Last missed: {missedTests.at(-1)}</p>}
      </div>
    </Card>
  );
}

function duration(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  if (seconds < 1) return `${milliseconds} ms`;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60).toLocaleString("en")} min`;
}
