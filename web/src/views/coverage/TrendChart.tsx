import { CartesianGrid, Legend, Line, LineChart, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";

import type { Schema } from "../../api/operations";
import { percent } from "../../components/figures";
import styles from "./Coverage.module.css";

type Point = Schema<"TrendPoint">;

const STROKES = [
  { stroke: "var(--accent)" },
  { stroke: "var(--code-keyword)", strokeDasharray: "7 4" },
  { stroke: "var(--warn)", strokeDasharray: "2 3" },
  { stroke: "var(--muted)", strokeDasharray: "10 3 2 3" },
];
const TICK = { fill: "var(--muted)", fontSize: 12 };
const TOOLTIP = { background: "var(--surface)", border: "1px solid var(--border)", borderRadius: "var(--radius)" };

/** Runs of other suites or labels measure other lines, so each has a line of its own. */
export function seriesOf({ extension, label }: Point): string {
  return (extension ? `.${extension} files` : "files") + (label ? ` (${label})` : "");
}

/** Hidden from screen readers: the table below holds the same. */
export function TrendChart({ runs }: { runs: Point[] }) {
  return (
    <div className={styles.chart} aria-hidden="true">
      <ResponsiveContainer height={260}>
        <LineChart data={runs} accessibilityLayer={false} margin={{ top: 12, right: 16 }}>
          <CartesianGrid stroke="var(--border)" vertical={false} />
          <XAxis dataKey="run" tickFormatter={(id: string) => id.slice(0, 8)} tick={TICK} stroke="var(--border)" padding={{ left: 32, right: 32 }} />
          <YAxis domain={[0, 100]} unit="%" width={44} tick={TICK} stroke="var(--border)" />
          <Tooltip contentStyle={TOOLTIP} labelFormatter={(id) => `Run ${String(id).slice(0, 8)}`} formatter={(value) => percent(Number(value))} />
          <Legend iconType="plainline" />
          {[...new Set(runs.map(seriesOf))].map((name, index) => (
            <Line
              key={name}
              name={name}
              dataKey={(run: Point) => (seriesOf(run) === name ? run.percent : null)}
              connectNulls
              isAnimationActive={false}
              strokeWidth={2}
              dot={{ fill: "var(--surface)", strokeDasharray: "none" }}
              {...STROKES[index % STROKES.length]}
            />
          ))}
        </LineChart>
      </ResponsiveContainer>
    </div>
  );
}
