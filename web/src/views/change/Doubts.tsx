import { Warnings } from "../../components/Warnings";
import { Capped } from "./Capped";
import { type Check, count } from "./check";

/** The verdict and the commands above already say these. */
const TOLD_ELSEWHERE = ["no_results", "no_suite", "selection_widened"];

export function Doubts({ check }: { check: Check }) {
  const changed = new Set(check.changed.map((file) => file.path));
  const isFar = ({ code, path }: Check["warnings"][number]) =>
    code === "unresolved_import" && !changed.has(path ?? "");
  const doubts = check.warnings.filter((it) => !TOLD_ELSEWHERE.includes(it.code));
  const far = doubts.filter(isFar);
  return (
    <>
      <Warnings warnings={doubts.filter((it) => !isFar(it))} />
      {far.length > 0 && (
        <details>
          <summary className="muted">
            {count(far.length, "unresolved import")} in files that did not change
          </summary>
          <Capped items={far} first={10} noun="import">
            {(shown) => (
              <ul>
                {shown.map(({ message }, at) => (
                  <li key={at}>{message}</li>
                ))}
              </ul>
            )}
          </Capped>
        </details>
      )}
    </>
  );
}
