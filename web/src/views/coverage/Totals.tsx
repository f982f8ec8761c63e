import type { Output } from "../../api/operations";
import { Time } from "../../components/Time";
import { count, percent } from "../../components/figures";
import styles from "./Coverage.module.css";
import { Doubts } from "./Doubts";

const SOURCES_SHOWN = 3;

export function Totals({ answer }: { answer: Output<"browse_coverage"> }) {
  const { folder, reports, unmatched } = answer;
  const paths = reports.flatMap(({ path }) => path ?? []);
  const sources = paths.slice(0, SOURCES_SHOWN);
  if (paths.length > SOURCES_SHOWN) sources.push(count(paths.length - SOURCES_SHOWN, "more report"));
  if (reports.length > paths.length) sources.push(count(reports.length - paths.length, "run"));
  const newest = reports.map(({ time }) => time).sort().at(-1);
  return (
    <div className={styles.totals}>
      <strong className={styles.figure}>{percent(folder.percent)}</strong>
      <div className={styles.grow}>
        <div>
          {folder.covered.toLocaleString("en")} of {count(folder.total, "line")} ran, in {count(folder.files, "file")}
          {unmatched > 0 && ` and ${count(unmatched, "unmatched path")}`}
        </div>
        <div className="muted">
          From {sources.join(", ")}
          {newest && <>{reports.length > 1 ? "; the newest of " : ", "}<Time value={newest} /></>}
        </div>
      </div>
      <Doubts entry={folder} />
    </div>
  );
}
