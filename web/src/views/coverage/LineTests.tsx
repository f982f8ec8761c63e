import { Link } from "wouter";

import { useOperation } from "../../api/operations";
import { Badge } from "../../components/Badge";
import type { LineState } from "../../components/code/Code";
import { Command } from "../../components/Command";
import { Loaded } from "../../components/Loaded";
import { count } from "../../components/figures";
import styles from "./Coverage.module.css";
import { addressOf } from "./places";

const TONES = { passed: "good", failed: "bad", skipped: "neutral" } as const;

export function LineTests({ path, line, state }: { path: string; line: number; state?: LineState }) {
  const query = useOperation("get_line_tests", { path, line });
  return (
    <Loaded query={query}>
      {({ tests, total, traced, shared, stale, partly_traced }) => (
        <div className="stack">
          {!traced && <p>No traced run saw this file. A run of knockon’s is split by test; a report is not.</p>}
          {!traced && path.endsWith(".py") && <Command text="knockon run -- pytest" />}
          {total > 0 && <p>{count(total, "test")} ran it.</p>}
          {shared && <p>It {total > 0 && "also "}ran outside any one test, such as at import.</p>}
          {stale && <p>It was edited since a run, so that run’s tests are not listed.</p>}
          {traced && total === 0 && !shared && !stale && (
            <p>{state === "covered" ? "It ran, but in no traced test." : "No traced test ran it."}</p>
          )}
          {tests.length > 0 && (
            <ul className={styles.tests} aria-label="Tests that ran the line">
              {tests.map(({ id, file, outcome }) => (
                <li key={id}>
                  <div className="mono">
                    <Link href={addressOf({ path: file, is_folder: false })}>{id.replace(`${file}::`, "")}</Link>
                    <div className="muted">{file}</div>
                  </div>
                  {outcome && <Badge tone={TONES[outcome]}>{outcome}</Badge>}
                </li>
              ))}
            </ul>
          )}
          {total > tests.length && <p className="muted">{total - tests.length} more are left out.</p>}
          {partly_traced > 0 && <p className="muted">{count(partly_traced, "other test")} may have run it unseen, such as in a subprocess.</p>}
        </div>
      )}
    </Loaded>
  );
}
