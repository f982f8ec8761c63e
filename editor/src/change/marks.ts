import { type LineRange, ranges } from "../../../web/src/api/lineSets";
import type { Overview } from "./overview";

export type Mark = "uncovered" | "stale" | "unmeasured";
export type Marks = Record<Mark, LineRange[]>;

/** The changed lines of a file that no test is known to run. */
export function marksOf(overview: Overview | undefined, path: string | undefined): Marks {
  const coverage = overview?.coverage;
  const measured = coverage?.files.find((file) => file.path === path);
  const isUnmeasured = path !== undefined && coverage?.unmeasured.includes(path);
  const unmeasured = isUnmeasured ? overview?.changed.find((file) => file.path === path) : undefined;
  return {
    uncovered: ranges(measured?.uncovered_lines ?? ""),
    stale: ranges(measured?.stale_lines ?? ""),
    unmeasured: ranges(unmeasured?.lines ?? ""),
  };
}
