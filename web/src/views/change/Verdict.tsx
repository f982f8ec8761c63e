import { Badge } from "../../components/Badge";
import { Time } from "../../components/Time";
import { count } from "../../components/figures";
import styles from "./Change.module.css";
import { type Check, warning } from "./check";

const LOOKS = {
  pass: { tone: "good", word: "Pass" },
  fail: { tone: "bad", word: "Fail" },
  unknown: { tone: "warn", word: "Unknown" },
} as const;

export function Verdict({ check }: { check: Check }) {
  const { tone, word } = LOOKS[check.verdict];
  const [run] = check.evidence;
  return (
    <div className={styles.verdict} data-tone={tone}>
      <p role="status" aria-label="Verdict">
        <Badge tone={tone}>{word}</Badge> <strong>{reason(check)}</strong>
      </p>
      <p>
        {since(check)}
        {run && (
          <>
            {" · last run "}
            <Time value={run.time} />
            {!run.complete && " (incomplete)"}
          </>
        )}
      </p>
    </div>
  );
}

function reason(check: Check): string {
  const { selected } = check.tests;
  if (check.verdict === "fail") {
    return count(check.failures.filter((it) => !it.stale).length, "failing test");
  }
  if (check.verdict === "pass") {
    const skipped = selected.filter((test) => test.state === "skipped").length;
    if (skipped > 0) return `${count(skipped, "selected test")} skipped, and the others passed`;
    return selected.length > 0 ? "Every selected test has passed" : "No test depends on this change";
  }
  if (warning(check, "no_suite")) return "No test suite was found";
  return "Not every selected test has passed on the current code";
}

function since({ base }: Check): string {
  if (!base?.commit) return `Every file is new (${base?.source})`;
  const short = base.commit.slice(0, 7);
  return base.commit.startsWith(base.ref) ? `Since ${short}` : `Since ${base.ref} (${short})`;
}
