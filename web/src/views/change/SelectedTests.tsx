import { Badge } from "../../components/Badge";
import { Capped } from "../../components/Capped";
import { Card } from "../../components/Card";
import styles from "./Change.module.css";
import { type SelectedTest, TEST_STATES } from "./check";

export function SelectedTests({ tests }: { tests: SelectedTest[] }) {
  return (
    <Card title="Selected tests">
      <Capped items={tests} first={10} className={styles.rows}>
        {({ id, suite, state, reason }) => (
          <li key={`${suite} ${id}`}>
            <span className={styles.state}>
              <Badge tone={TEST_STATES[state].tone}>{TEST_STATES[state].word}</Badge>
            </span>
            <div>
              <span className="mono">{id}</span>
              <p className="muted">
                {suite} · {reason}
              </p>
            </div>
          </li>
        )}
      </Capped>
    </Card>
  );
}
