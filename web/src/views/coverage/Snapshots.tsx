import { useAction, useOperation } from "../../api/operations";
import { Card } from "../../components/Card";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { Time } from "../../components/Time";
import { useQueryParam } from "../../shell/address";
import styles from "./Coverage.module.css";
import { Delta } from "./Delta";

export function Snapshots() {
  const list = useOperation("list_coverage_snapshots", { limit: 100 });
  const start = useAction("start_coverage_snapshot");
  const [asked, choose] = useQueryParam("snapshot");
  const button = (
    <button type="button" className="primary" disabled={start.isPending} onClick={() => start.mutate({}, { onSuccess: (it) => choose(it.snapshotId) })}>
      Start a snapshot
    </button>
  );
  return (
    <Loaded query={list}>
      {({ snapshots, omitted }) => {
        const chosen = asked || snapshots[0]?.id;
        return (
          <>
            <Card title="Snapshots" actions={button}>
              {start.error && <Problem error={start.error} />}
              {snapshots.length === 0 && (
                <Empty title="No snapshot yet" command="knockon coverage snapshot start">
                  Start one, edit, and run the tests again to see which lines lost or gained coverage.
                </Empty>
              )}
              <div className={styles.snapshots} role="group" aria-label="Snapshot to compare with">
                {snapshots.map(({ id, time }) => (
                  <label key={id}>
                    <input type="radio" name="snapshot" checked={id === chosen} onChange={() => choose(id)} /> <span className="mono">{id.slice(0, 8)}</span>{" "}
                    <Time value={time} />
                  </label>
                ))}
              </div>
              {omitted?.snapshots && <p className="muted">{omitted.snapshots} earlier ones are left out.</p>}
            </Card>
            {chosen && <Delta key={chosen} id={chosen} />}
          </>
        );
      }}
    </Loaded>
  );
}
