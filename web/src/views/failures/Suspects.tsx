import type { Output } from "../../api/operations";
import { Card } from "../../components/Card";
import { FileLink } from "../../components/FileLink";
import styles from "./Failure.module.css";

export function Suspects({ failure }: { failure: Output<"get_failure_info"> }) {
  if (failure.verified) return null;
  return (
    <Card title="Suspects">
      {failure.suspects?.length ? (
        <ol className={styles.suspects}>
          {failure.suspects.map((suspect) => (
            <li key={`${suspect.path}:${suspect.line}`}>
              <FileLink path={suspect.path} line={suspect.line} />
              {suspect.function && (
                <>
                  {" "}
                  in <code>{suspect.function}</code>
                </>
              )}
              <div className="muted">{suspect.why}</div>
            </li>
          ))}
        </ol>
      ) : (
        <p className="muted">No line can be named from what was recorded.</p>
      )}
    </Card>
  );
}
