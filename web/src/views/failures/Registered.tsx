import type { Schema } from "../../api/operations";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import { Time } from "../../components/Time";
import styles from "./Failure.module.css";
import { Locals } from "./Locals";

export function Registered({ failures }: { failures: Schema<"RegisteredFailure">[] }) {
  return (
    <Card title="Also registered by hand">
      <Capped items={failures} first={3} className={styles.frames}>
        {({ time, place, error_type, error_message, traceback, locals }) => (
          <li key={time} className="stack">
            <div className="muted">
              <Time value={time} />, at <span className="mono">{place}</span>
            </div>
            <pre className={styles.text} tabIndex={0}>
              {[[error_type, error_message].filter(Boolean).join(": "), traceback].filter(Boolean).join("\n\n") || "No message"}
            </pre>
            <Locals locals={locals} />
          </li>
        )}
      </Capped>
    </Card>
  );
}
