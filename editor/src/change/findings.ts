import { count } from "../../../web/src/components/figures";
import type { Overview } from "./overview";

type Failure = Overview["failures"][number];

export interface Finding {
  /** Null for a failure that names no file of the project. */
  path: string | null;
  line: number;
  kind: "failure" | "suspect";
  /** It rests only on results from before the latest edits. */
  stale: boolean;
  message: string;
  /** Of its failures that still hold. */
  failureIds: string[];
  related: { path: string; line: number; message: string }[];
}

/** Each open failure, and each line that is the likeliest cause of one. */
export function findings({ failures }: Overview): Finding[] {
  const bySuspect = new Map<string, Failure[]>();
  for (const failure of failures) {
    if (!failure.suspect) continue;
    const place = `${failure.suspect.path}:${failure.suspect.line}`;
    const blaming = bySuspect.get(place) ?? [];
    blaming.push(failure);
    bySuspect.set(place, blaming);
  }
  return [...failures.map(ofFailure), ...[...bySuspect.values()].flatMap(ofSuspect)];
}

function ofFailure(failure: Failure): Finding {
  const { suspect, stale } = failure;
  const label = failure.label ? ` (${failure.label})` : "";
  const [firstLine] = failure.error_message.trim().split(/\r?\n/);
  const error = [failure.error_type, firstLine].filter(Boolean).join(": ");
  const failed = `${failure.test_name}${label} failed${stale ? " before the latest edits" : ""}`;
  return {
    path: failure.file_path,
    line: lineOf(failure),
    failureIds: currentIds([failure]),
    kind: "failure",
    stale,
    message: error ? `${failed}: ${error}` : failed,
    related: suspect ? [{ path: suspect.path, line: suspect.line, message: suspect.proven ? "The proven cause" : "The likeliest cause" }] : [],
  };
}

function ofSuspect(failures: Failure[]): Finding[] {
  const [first] = failures;
  if (!first?.suspect) return [];
  const { path, line, why, proven } = first.suspect;
  const stale = failures.every((failure) => failure.stale);
  const tests = failures.length === 1 ? first.test_name : count(failures.length, "test");
  const related = failures.flatMap((it) =>
    it.file_path ? [{ path: it.file_path, line: lineOf(it), message: `${it.test_name} failed here` }] : [],
  );
  const message = `${proven ? "Proven to break" : "Most likely broke"} ${tests}${stale ? ", before the latest edits" : ""}: ${why}`;
  return [{ path, line, kind: "suspect", stale, message, failureIds: currentIds(failures), related }];
}

function lineOf(failure: Failure): number {
  return failure.line_today ?? failure.line_number ?? 1;
}

function currentIds(failures: Failure[]): string[] {
  return failures.filter((it) => !it.stale).map((it) => it.id);
}
