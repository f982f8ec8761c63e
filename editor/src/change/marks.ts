import { type Overview, type Span, spans } from "./overview";

export type Mark = "uncovered" | "stale" | "unmeasured";
export type Marks = Record<Mark, Span[]>;

/** The changed lines of a file that no test is known to run. */
export function marksOf(overview: Overview | undefined, path: string | undefined): Marks {
  const coverage = overview?.coverage;
  const measured = coverage?.files.find((file) => file.path === path);
  const isUnmeasured = path !== undefined && coverage?.unmeasured.includes(path);
  const unmeasured = isUnmeasured ? overview?.changed.find((file) => file.path === path) : undefined;
  return {
    uncovered: spans(measured?.uncovered_lines ?? ""),
    stale: spans(measured?.stale_lines ?? ""),
    unmeasured: spans(unmeasured?.lines ?? ""),
  };
}
