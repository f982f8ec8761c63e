import type { Output } from "../../api/operations";
import { Time } from "../../components/Time";
import styles from "./Coverage.module.css";
import { Doubts } from "./Doubts";
import { count, percent } from "./figures";

const SOURCES_SHOWN = 3;

export function Totals({ answer }: { answer: Output<"browse_coverage"> }) {
  const { folder, reports, unmatched } = answer;
  return (
    <div className={styles.totals}>
      <strong className={styles.figure}>{percent(folder.percent)}</strong>
      <div className={styles.grow}>
        <div>
          {folder.covered.toLocaleString("en")} of {count(folder.total, "line")} ran, in {count(folder.files, "file")}
          {unmatched > 0 && ` and ${count(unmatched, "unmatched path")}`}
        </div>
        <div className="muted">
          From{" "}
          {reports.slice(0, SOURCES_SHOWN).map((source, index) => (
            <span key={index}>
              {index > 0 && "; "}
              {source.path ?? `run ${source.run?.slice(0, 8)}`}, <Time value={source.time} />
            </span>
          ))}
          {reports.length > SOURCES_SHOWN && `; and ${reports.length - SOURCES_SHOWN} more`}
        </div>
      </div>
      <Doubts entry={folder} />
    </div>
  );
}
