import type { Schema } from "../../api/operations";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { FileLink } from "../../components/FileLink";
import styles from "./Failure.module.css";

const TITLES: Record<Schema<"Since">, string> = {
  last_pass: "Changed since it last passed",
  last_failure: "Changed since it last failed",
  base: "Changed since the base (no pass is recorded)",
};

export function Changes({ changes }: { changes: Schema<"Changes"> }) {
  return (
    <Card title={TITLES[changes.since]}>
      {changes.files.length === 0 && <p className="muted">No file of the project.</p>}
      <Capped items={changes.files} first={10} className={styles.plain}>
        {({ path, status, lines, from }) => (
          <li key={path}>
            {status === "deleted" ? <span className="mono">{path}</span> : <FileLink path={path} />}{" "}
            <span className="muted">
              {status}
              {from && ` from ${from}`}
              {lines && `, ${/[-,]/.test(lines) ? "lines" : "line"} ${lines}`}
            </span>
          </li>
        )}
      </Capped>
    </Card>
  );
}
