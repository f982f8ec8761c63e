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
    line: failure.line_number ?? 1,
    kind: "failure",
    stale,
    message: error ? `${failed}: ${error}` : failed,
    related: suspect ? [{ path: suspect.path, line: suspect.line, message: "The likeliest cause" }] : [],
  };
}

function ofSuspect(failures: Failure[]): Finding[] {
  const [first] = failures;
  if (!first?.suspect) return [];
  const { path, line, why } = first.suspect;
  const stale = failures.every((failure) => failure.stale);
  const tests = failures.length === 1 ? first.test_name : count(failures.length, "test");
  const related = failures.flatMap(({ file_path, line_number, test_name }) =>
    file_path ? [{ path: file_path, line: line_number ?? 1, message: `${test_name} failed here` }] : [],
  );
  const message = `Most likely broke ${tests}${stale ? ", before the latest edits" : ""}: ${why}`;
  return [{ path, line, kind: "suspect", stale, message, related }];
}
