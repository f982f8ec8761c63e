import { useState } from "react";
import { Bar, BarChart, LabelList, XAxis, YAxis } from "recharts";

import type { Output } from "../../api/operations";
import { Card } from "../../components/Card";
import { Tabs } from "../../components/Tabs";
import styles from "./Analytics.module.css";
import { GROUPINGS } from "./filters";

const MOST_BARS = 10;
const ROW = 44;
const FORMS = [
  { value: "chart", label: "Chart" },
  { value: "table", label: "Table" },
];

export function GroupChart({ analysis }: { analysis: Output<"analyze_failures"> }) {
  const [form, setForm] = useState("chart");
  const kind = GROUPINGS[analysis.group_by];
  const title = `By ${kind.toLowerCase()}`;
  const rows = analysis.groups.slice(0, MOST_BARS).map((group) => {
    const { group_id, count, open, file_path, line_number } = group;
    // Two causes may differ only in their place.
    const place = analysis.group_by === "pattern" && [file_path, line_number].filter(Boolean).join(":");
    const name = place ? `${group.name} at ${place}` : group.name;
    const resolved = count - open;
    const parts = [open && `${open} open`, resolved && `${resolved} resolved`];
    return { group_id, name, open, resolved, caption: `${parts.filter(Boolean).join(", ")} · ${name}` };
  });
  return (
    <Card title={title} actions={<Tabs label={title} value={form} onChange={setForm} options={FORMS} />}>
      {form === "chart" ? (
        <div className={styles.chart} role="img" aria-label={rows.map((it) => it.caption).join(". ")}>
          <BarChart
            responsive
            width="100%"
            height={ROW * rows.length + 34}
            layout="vertical"
            data={rows}
            barSize={12}
            margin={{ top: 10, right: 12, left: 6 }}
            accessibilityLayer={false}
          >
            <XAxis type="number" allowDecimals={false} domain={[0, "dataMax"]} height={24} stroke="var(--muted)" />
            <YAxis type="category" dataKey="group_id" hide />
            {/* A bar of no length would lose its label. */}
            <Bar dataKey="open" stackId="all" fill="var(--bad)" isAnimationActive={false} minPointSize={0.01}>
              <LabelList
                dataKey="caption"
                content={({ y, value }) => (
                  <foreignObject y={Number(y) - 20} width="100%" height={18}>
                    <div className={styles.caption} title={String(value)}>
                      {value}
                    </div>
                  </foreignObject>
                )}
              />
            </Bar>
            <Bar dataKey="resolved" stackId="all" fill="var(--muted)" isAnimationActive={false} />
          </BarChart>
        </div>
      ) : (
        <table className={styles.table}>
          <thead>
            <tr>
              <th>{kind}</th>
              <th>Open</th>
              <th>Resolved</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={row.group_id}>
                <td>{row.name}</td>
                <td>{row.open}</td>
                <td>{row.resolved}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {rows.length < analysis.total_groups && (
        <p className="muted">
          The largest {rows.length} of {analysis.total_groups}.
        </p>
      )}
    </Card>
  );
}
