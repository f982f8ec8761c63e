import { Capped } from "../../components/Capped";
import { Warnings } from "../../components/Warnings";
import { count } from "../../components/figures";
import { type Check, LISTS_ALL } from "./check";

/** The verdict and the commands above already say these. */
const TOLD_ELSEWHERE = ["no_results", "no_suite", "selection_widened"];

export function Doubts({ check }: { check: Check }) {
  const { far_imports: far, far_imports_total: total } = check;
  return (
    <>
      <Warnings warnings={check.warnings.filter((it) => !TOLD_ELSEWHERE.includes(it.code))} />
      {far.length > 0 && (
        <details>
          <summary className="muted">
            {count(total, "unresolved import")} in files that did not change
          </summary>
          <Capped items={far} whole={{ total, command: LISTS_ALL }} first={10}>
            {({ message }, at) => <li key={at}>{message}</li>}
          </Capped>
        </details>
      )}
    </>
  );
}
