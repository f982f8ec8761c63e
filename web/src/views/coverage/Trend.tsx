import { useOperation } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Meter } from "../../components/Meter";
import { Time } from "../../components/Time";
import styles from "./Coverage.module.css";
import { seriesOf, TrendChart } from "./TrendChart";

export default function Trend({ path }: { path: string }) {
  const query = useOperation("get_coverage_trend", { path });
  return (
    <Loaded query={query}>
      {({ runs, has_older }) =>
        runs.length === 0 ? (
          <Empty title="No recent run measured this" command="knockon run">
            Each recorded run with coverage adds a point. A report that was not imported adds none.
          </Empty>
        ) : (
          <Card title="Coverage of each run">
            <p className="muted">
              Each point is one run alone, so a run of a few tests is low. The Files tab adds runs up.
              {has_older && " Earlier runs are left out."}
            </p>
            <TrendChart runs={runs} />
            <div className={styles.scrolls} role="region" aria-label="Runs" tabIndex={0}>
              <table className={styles.unbroken} aria-label="Coverage by run">
                <thead>
                  <tr>
                    <th>Run</th>
                    <th>When</th>
                    <th>Commit</th>
                    <th>Measured</th>
                    <th>Coverage</th>
                    <th className={styles.number}>Lines</th>
                    <th className={styles.number}>Tests</th>
                  </tr>
                </thead>
                <tbody>
                  {[...runs].reverse().map((run) => (
                    <tr key={run.run}>
                      <td>
                        <span className="mono">{run.run.slice(0, 8)}</span> {!run.complete && <Badge tone="warn">cut short</Badge>}
                      </td>
                      <td>
                        <Time value={run.time} />
                      </td>
                      <td className="mono">{run.commit?.slice(0, 8) ?? "–"}</td>
                      <td>{seriesOf(run)}</td>
                      <td>
                        <Meter percent={run.percent} />
                      </td>
                      <td className={styles.number}>
                        {run.covered.toLocaleString("en")} / {run.total.toLocaleString("en")}
                      </td>
                      <td className={styles.number}>{run.tests.toLocaleString("en")}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </div>
          </Card>
        )
      }
    </Loaded>
  );
}
