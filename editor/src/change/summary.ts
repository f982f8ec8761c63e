import { ranges } from "../../../web/src/api/lineSets";
import { count } from "../../../web/src/components/figures";
import type { Overview, Reading } from "./overview";

export interface Summary {
  /** `good` only if the tests have passed and ran every changed line. */
  tone: "good" | "bad" | "doubt";
  /** Holds none of the project's own text. */
  text: string;
  details: string[];
}

const MOST_WARNINGS = 5;

/**
 * The change in a few words. `unsaved` counts the files with edits that the answer has not seen, and
 * `isOutdated` says that something changed after it was asked for.
 */
export function summarize(reading: Reading, unsaved: number, isOutdated = false): Summary {
  if (!reading.overview) return { tone: "doubt", text: "no answer", details: [reading.fault] };
  const { overview } = reading;
  const doubts = [...testDoubts(overview), ...lineDoubts(overview)];
  if (unsaved > 0) doubts.push(count(unsaved, "unsaved file"));
  const details = detailsOf(overview);
  if (doubts.length > 0) return { tone: overview.verdict === "fail" ? "bad" : "doubt", text: doubts.join(", "), details };
  if (isOutdated) return { tone: "doubt", text: "checking", details };
  if (overview.changed.length === 0) return { tone: "good", text: "no changes", details };
  return { tone: "good", text: overview.tests.selected.length > 0 ? "tests pass" : "no tests affected", details };
}

function testDoubts(overview: Overview): string[] {
  if (overview.verdict === "pass") {
    // Outside the selection, a test that failed on earlier content does not count in the verdict.
    return overview.failures.length > 0 ? [count(overview.failures.length, "earlier failure")] : [];
  }
  if (overview.verdict === "fail") return [count(overview.failures.filter((it) => !it.stale).length, "failing test")];
  if (hasWarning(overview, "no_suite")) return ["no test suite"];
  return [overview.tests.selected.some((test) => test.state === "not_run") ? "tests not run" : "tests skipped"];
}

function lineDoubts(overview: Overview): string[] {
  const { coverage } = overview;
  if (!coverage) return hasWarning(overview, "no_coverage") ? ["no coverage recorded"] : [];
  const uncovered = coverage.files
    .flatMap((file) => ranges(file.uncovered_lines))
    .reduce((sum, [first, last]) => sum + last - first + 1, 0);
  const unknown = coverage.total - coverage.covered - uncovered;
  const doubts = [];
  if (uncovered > 0) doubts.push(count(uncovered, "untested line"));
  if (unknown > 0) doubts.push(`${count(unknown, "line")} not measured`);
  else if (hasWarning(overview, "unlisted_lines")) doubts.push("some lines not measured");
  return doubts;
}

function detailsOf({ base, changed, affected_total, tests, coverage, warnings }: Overview): string[] {
  const since = base?.commit ? ` since ${base.ref}` : "";
  const details = [`${count(changed.length, "file")} changed${since}, ${count(affected_total, "other file")} affected`];
  for (const { name, basis, selected, total } of tests.suites) {
    if (selected > 0) details.push(`${name}: ${selected} of ${count(total, basis === "coverage" ? "test" : "file")} selected`);
  }
  if (coverage?.total) details.push(`Tests ran ${coverage.covered} of ${count(coverage.total, "changed line")}`);
  details.push(...warnings.slice(0, MOST_WARNINGS).map((warning) => `Warning: ${warning.message}`));
  if (warnings.length > MOST_WARNINGS) details.push(`The dashboard has ${count(warnings.length - MOST_WARNINGS, "more warning")}`);
  return details;
}

function hasWarning(overview: Overview, code: string): boolean {
  return overview.warnings.some((warning) => warning.code === code);
}
