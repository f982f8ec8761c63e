import styles from "./Change.module.css";
import type { Check } from "./check";
import { answers } from "./findings";

export function Answers({ check }: { check: Check }) {
  return (
    <section aria-label="The four answers">
      <dl className={styles.answers}>
        {answers(check).map(({ question, figure, detail, tone }) => (
          <div key={question} data-tone={tone}>
            <dt>{question}</dt>
            <dd className={styles.figure}>{figure}</dd>
            <dd className="muted">{detail}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}
