import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Capped } from "./Capped";
import styles from "./Change.module.css";
import { type SelectedTest, TEST_STATES } from "./check";

export function SelectedTests({ tests }: { tests: SelectedTest[] }) {
  return (
    <Card title="Selected tests">
      <Capped items={tests} first={10} noun="selected item">
        {(shown) => (
          <ul className={styles.rows}>
            {shown.map(({ id, suite, state, reason }) => (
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
            ))}
          </ul>
        )}
      </Capped>
    </Card>
  );
}
