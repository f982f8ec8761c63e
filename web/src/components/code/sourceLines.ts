import { ranges } from "../../api/lineSets";
import type { Output } from "../../api/operations";
import type { CodeLine, LineState } from "./CodeRow";

/** Each line of a file with its state. A line that cannot run has none. */
export function sourceLines(source: Output<"get_source">): CodeLine[] {
  const lines: CodeLine[] = source.lines.map((text, index) => ({ number: index + 1, text }));
  const states: [LineState, string][] = [
    ["stale", source.stale_lines],
    ["uncovered", source.uncovered_lines],
    ["covered", source.covered_lines],
  ];
  for (const [state, set] of states) {
    for (const [first, last] of ranges(set)) {
      for (const line of lines.slice(first - 1, last)) line.state = state;
    }
  }
  return lines;
}
