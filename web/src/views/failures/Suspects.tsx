import type { Output } from "../../api/operations";
import { Badge } from "../../components/Badge";
import { Card } from "../../components/Card";
import { Command } from "../../components/Command";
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
              {suspect.proven && <Badge tone="bad">Proven cause</Badge>} <FileLink path={suspect.path} line={suspect.line} />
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
      {!failure.suspects?.some((it) => it.proven) && (
        <>
          <h3 className={styles.caption}>Prove which edit broke it</h3>
          <Command text={`knockon bisect ${failure.id.slice(0, 8)}`} />
        </>
      )}
    </Card>
  );
}
