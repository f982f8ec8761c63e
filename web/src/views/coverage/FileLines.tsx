import { useMemo } from "react";
import { Link } from "wouter";

import { ranges } from "../../api/lineSets";
import { useOperation } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Code, type LineState } from "../../components/code/Code";
import { SYMBOLS } from "../../components/code/CodeRow";
import { sourceLines } from "../../components/code/sourceLines";
import { Loaded } from "../../components/Loaded";
import { Warnings } from "../../components/Warnings";
import { useQueryParam } from "../../shell/address";
import styles from "./Coverage.module.css";
import { LineTests } from "./LineTests";

const STATES: LineState[] = ["covered", "uncovered", "stale"];

export function FileLines({ path }: { path: string }) {
  const source = useOperation("get_source", { path });
  const [asked, setLine] = useQueryParam("line");
  const lines = useMemo(() => (source.data ? sourceLines(source.data) : []), [source.data]);
  const chosen = lines[Number(asked) - 1];
  const select = (line: number) => setLine(String(line), { replace: true });
  return (
    <Loaded query={source}>
      {(file) => {
        const gaps = ranges(file.uncovered_lines).map(([first]) => first);
        const nextGap = gaps.find((first) => first > (chosen?.number ?? 0)) ?? gaps[0];
        return (
          <>
            <Warnings warnings={file.warnings} />
            <div className={styles.totals}>
              <span className={`${styles.grow} ${styles.states}`}>
                {file.measured ? (
                  STATES.map((state) => (
                    <span key={state}>
                      <b aria-hidden="true" data-state={state}>
                        {SYMBOLS[state]}
                      </b>{" "}
                      {lines.filter((line) => line.state === state).length} {state}
                    </span>
                  ))
                ) : (
                  <Badge tone="neutral">not measured</Badge>
                )}
              </span>
              <Link href={`/graph?${new URLSearchParams({ file: file.path })}`}>Show in the graph</Link>
              {nextGap !== undefined && (
                <button type="button" data-repeats onClick={() => select(nextGap)}>
                  Next uncovered
                </button>
              )}
            </div>
            <div className={styles.beside}>
              {lines.length > 0 ? <Code path={file.path} lines={lines} focus={chosen?.number} onSelect={select} /> : <p className="muted">The file is empty.</p>}
              <Card title={chosen ? `Tests of line ${chosen.number}` : "Tests of a line"}>
                {chosen?.number ? (
                  <LineTests key={chosen.number} path={file.path} line={chosen.number} state={chosen.state} />
                ) : (
                  <p className="muted">Click a line’s number, or use the arrow keys in the source, to see the tests that ran it.</p>
                )}
              </Card>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
