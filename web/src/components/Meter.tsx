import { percent as percentText } from "./figures";
import styles from "./Meter.module.css";

export function Meter({ percent }: { percent: number | null | undefined }) {
  if (percent === null || percent === undefined) return <span className="muted">not measured</span>;
  const colour = percent >= 80 ? "var(--good)" : percent >= 50 ? "var(--warn)" : "var(--bad)";
  return (
    <span className={styles.meter}>
      <span className={styles.track} aria-hidden>
        <span style={{ width: `${percent}%`, background: colour }} />
      </span>
      <span className={styles.figure}>{percentText(percent)}</span>
    </span>
  );
}
