import { useOperation } from "../../api/operations";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import styles from "./Analytics.module.css";
import { Choice } from "./Choice";
import { GROUPINGS, RANGES, useChoice } from "./filters";
import { GroupChart } from "./GroupChart";

export default function Analytics() {
  const range = useChoice("range", RANGES);
  const grouping = useChoice("by", GROUPINGS);
  const scope = { time_range: range.value, include_resolved: true };
  // There are few error types, so this answer is whole and its counts can be added up.
  const types = useOperation("analyze_failures", { ...scope, group_by: "error_type" });
  const files = useOperation("analyze_failures", { ...scope, group_by: "file_path", limit: 10 });
  const causes = useOperation("analyze_failures", { ...scope, group_by: "pattern", limit: 10 });
  const all = { error_type: types, file_path: files, pattern: causes };
  const chosenFirst = [...new Set([all[grouping.value], ...Object.values(all)])];
  return (
    <div className="stack">
      <div className="row">
        <Choice label="Group by" {...grouping} />
        <Choice label="Last seen" {...range} />
      </div>
      <Loaded query={types}>
        {(analysis) => {
          const { total_failures: total, open_before_range: earlier } = analysis;
          const open = analysis.groups.reduce((sum, group) => sum + group.open, 0);
          const figures = {
            Open: open,
            Resolved: total - open,
            Causes: causes.data?.total_groups,
            Files: files.data?.total_groups,
          };
          return (
            <>
              {earlier > 0 && <strong>The range leaves out {earlier} open, seen earlier.</strong>}
              {total === 0 ? (
                <Empty title="No failures to chart" command="knockon run -- pytest" />
              ) : (
                <>
                  <dl className={styles.figures}>
                    {Object.entries(figures).map(([name, figure]) => (
                      <div key={name}>
                        <dt>{name}</dt>
                        <dd>{figure ?? "…"}</dd>
                      </div>
                    ))}
                  </dl>
                  <div className={styles.charts}>
                    {chosenFirst.map((query, at) => (
                      <Loaded key={at} query={query}>
                        {(it) => <GroupChart key={it.group_by} analysis={it} />}
                      </Loaded>
                    ))}
                  </div>
                </>
              )}
            </>
          );
        }}
      </Loaded>
    </div>
  );
}
