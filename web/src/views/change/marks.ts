import { lineNumbers } from "../../api/lineSets";
import { type ChangedFile, type Check, type Suspect } from "./check";

/** More would mark every line of a small change. */
const MARKED_SUSPECTS = 5;

export type LineState = "covered" | "uncovered" | "stale";

/** A changed file, with all that the answer says about its lines. */
export interface MarkedFile extends ChangedFile {
  states: Map<number, LineState>;
  unmeasured: boolean;
  /** By line. The likeliest of the whole change has rank 1. */
  suspects: Map<number, Suspect & { rank: number }>;
}

/** Files with a suspect come first, likeliest at the top, then those with untested lines. */
export function markedFiles(check: Check): MarkedFile[] {
  const mark = (file: ChangedFile): MarkedFile => ({
    ...file,
    states: new Map(),
    unmeasured: false,
    suspects: new Map(),
  });
  const files = new Map(check.changed.map((file) => [file.path, mark(file)]));
  const urgent = new Set<MarkedFile>();
  check.suspects.slice(0, MARKED_SUSPECTS).forEach((suspect, at) => {
    const file = files.get(suspect.path);
    file?.suspects.set(suspect.line, { ...suspect, rank: at + 1 });
    if (file) urgent.add(file);
  });
  for (const measured of check.coverage?.files ?? []) {
    const file = files.get(measured.path);
    for (const state of ["covered", "uncovered", "stale"] as const) {
      for (const line of lineNumbers(measured[`${state}_lines`])) file?.states.set(line, state);
    }
    if (file && measured.uncovered_lines) urgent.add(file);
  }
  for (const path of check.coverage?.unmeasured ?? []) {
    const file = files.get(path);
    if (file) file.unmeasured = true;
  }
  return [...new Set([...urgent, ...files.values()])];
}
