import { Link } from "wouter";
import { Badge } from "../../components/Badge";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { FileLink } from "../../components/FileLink";
import { firstLine } from "../failures/members";
import styles from "./Change.module.css";
import { type Check, place } from "./check";

export function Failing({ check }: { check: Check }) {
  return (
    <div className={styles.pair}>
      <Card title="Failing tests">
        <Capped items={check.failures} first={3} className={styles.rows}>
          {({ id, test_name, error_type, error_message, stale, suspect, candidates, bisect }) => (
            <li key={id}>
              <Badge tone={stale ? "warn" : "bad"}>{stale ? "Stale" : "Failed"}</Badge>
              <div>
                <Link href={`/failures/${id}`} className="mono">
                  {test_name}
                </Link>
                <p className={styles.message}>{firstLine({ error_type, error_message })}</p>
                <p className="muted">
                  {stale && "Failed before the latest edits. "}
                  {suspect && `${suspect.proven ? "Proven cause" : "Suspect"} ${place(suspect)}`}
                  {!suspect && (candidates?.length ? "No line stands out. " : "No suspect found. ")}
                  {!suspect && !stale && bisect && (
                    <>
                      <code>{bisect}</code> proves the cause.
                    </>
                  )}
                </p>
              </div>
            </li>
          )}
        </Capped>
      </Card>
      {check.suspects.length > 0 && (
        <Card title="Suspects">
          <Capped items={check.suspects} first={3} as="ol" className={styles.rows}>
            {(suspect, at) => (
              <li key={place(suspect)}>
                <span className="muted">{at + 1}</span>
                <div>
                  {suspect.proven && <Badge tone="bad">Proven cause</Badge>} <FileLink path={suspect.path} line={suspect.line} />
                  {suspect.function && ` in ${suspect.function}()`}
                  <p className="muted">{suspect.why}</p>
                </div>
              </li>
            )}
          </Capped>
        </Card>
      )}
    </div>
  );
}
