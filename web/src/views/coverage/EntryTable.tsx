import { ArrowDown, ArrowUp } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";

import type { Output, Schema } from "../../api/operations";
import { Meter } from "../../components/Meter";
import { useQueryParam } from "../../shell/address";
import styles from "./Coverage.module.css";
import { Doubts } from "./Doubts";
import { addressOf, nameIn } from "./places";

type Entry = Schema<"CoverageEntry">;

const PAGE = 100;
const missed = (entry: Entry) => entry.total - entry.covered;
/** `first` is the direction of the first click. A file that nothing measured sorts as the worst. */
const COLUMNS = [
  { key: "name", label: "Name", first: "", order: (a: Entry, b: Entry) => a.path.localeCompare(b.path) },
  { key: "percent", label: "Coverage", first: "", order: (a: Entry, b: Entry) => share(a) - share(b) },
  { key: "uncovered", label: "Uncovered", first: "-", order: (a: Entry, b: Entry) => missed(a) - missed(b) },
  { key: "lines", label: "Lines", first: "-", order: (a: Entry, b: Entry) => a.total - b.total },
] as const;

export function EntryTable({ answer }: { answer: Output<"browse_coverage"> }) {
  const [asked, setSort] = useQueryParam("sort");
  const [shown, setShown] = useState(PAGE);
  const named = COLUMNS.find(({ key }) => asked === key || asked === `-${key}`);
  const [sorted, isDown] = named ? [named, asked.startsWith("-")] : [COLUMNS[2], true];
  const entries = [...answer.entries].sort((a, b) => (isDown ? sorted.order(b, a) : sorted.order(a, b)));
  if (entries.length === 0) return <p className="muted">No source file here matches.</p>;
  return (
    <>
      <div className={styles.scrolls}>
        <table className={styles.table} aria-label="Coverage by file">
          <thead>
            <tr>
              {COLUMNS.map(({ key, label, first }) => {
                const isSorted = key === sorted.key;
                const next = (isSorted ? (isDown ? "" : "-") : first) + key;
                return (
                  <th key={key} className={first && styles.number} aria-sort={isSorted ? (isDown ? "descending" : "ascending") : undefined}>
                    <button type="button" onClick={() => setSort(next, { replace: true })}>
                      {label}
                      {isSorted && (isDown ? <ArrowDown size={13} /> : <ArrowUp size={13} />)}
                    </button>
                  </th>
                );
              })}
            </tr>
          </thead>
          <tbody>
            {entries.slice(0, shown).map((entry) => (
              <tr key={entry.path}>
                <td className={styles.name}>
                  <Link href={addressOf(entry)} className="mono">
                    {nameIn(answer.folder.path, entry)}
                  </Link>{" "}
                  <Doubts entry={entry} />
                </td>
                <td>{entry.files > 0 && entry.total === 0 ? <span className="muted">nothing to run</span> : <Meter percent={entry.percent ?? null} />}</td>
                <td className={styles.number}>{entry.files > 0 ? missed(entry).toLocaleString("en") : "–"}</td>
                <td className={styles.number}>{entry.files > 0 ? entry.total.toLocaleString("en") : "–"}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {entries.length > shown && (
        <p>
          <button type="button" onClick={() => setShown(shown + PAGE)}>
            Show more ({entries.length - shown} left)
          </button>
        </p>
      )}
      {answer.entries_left_out > 0 && (
        <p className="muted">The {answer.entries_left_out} smallest entries are left out. Narrow the filter to reach them.</p>
      )}
    </>
  );
}

function share(entry: Entry): number {
  return entry.percent ?? (entry.unmeasured_files > 0 ? -1 : 101);
}
