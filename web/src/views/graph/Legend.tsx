import styles from "./Box.module.css";

const TONES = { good: "80% or more", warn: "50% or more, stale or partial", bad: "under 50%", unknown: "not measured", test: "tests" };

export function Legend({ measured }: { measured: boolean }) {
  return (
    <div className={`row muted ${styles.legend}`}>
      <span>An arrow points at what is imported; a dashed one is not a plain import.</span>
      {measured ? (
        Object.entries(TONES).map(([tone, meaning]) => (
          <span key={tone}>
            <i className={styles[tone]} /> {meaning}
          </span>
        ))
      ) : (
        <span>No coverage is known. A run of the tests colours the graph:</span>
      )}
    </div>
  );
}
